"""The lab behind the Makefile. Only modules that run notebooks import Jupyter."""
