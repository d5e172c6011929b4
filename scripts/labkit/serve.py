"""Starts JupyterLab."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import NoReturn

from . import kernel
from .layout import (
    GOPLS_BIN,
    JUPYTER,
    LAB,
    NOTEBOOKS,
    PROJECT,
    PYTHON,
    SCRIPTS,
    VENV,
    python_env,
    say,
    shown,
)


def serve(options: Sequence[str]) -> NoReturn:
    """Become a JupyterLab on loopback, with a token. Options override these settings."""
    NOTEBOOKS.mkdir(exist_ok=True)
    _write_settings()
    env = python_env()
    env["PATH"] = f"{GOPLS_BIN}{os.pathsep}{env.get('PATH', os.defpath)}"
    # Jupyter takes an empty token to mean that anyone may come in.
    if not env.get("JUPYTER_TOKEN"):
        env.pop("JUPYTER_TOKEN", None)
    env.pop("JUPYTER_TOKEN_FILE", None)
    os.execve(PYTHON, [str(PYTHON), "-m", "jupyterlab", *options], env)  # noqa: S606


def _write_settings() -> None:
    settings = {
        "ServerApp": {
            "ip": "127.0.0.1",
            "root_dir": str(PROJECT),
            "allow_root": True,
            # A Windows browser cannot open the file that would pass it the token.
            "use_redirect_file": "WSL_DISTRO_NAME" not in os.environ,
            "jpserver_extensions": {"jupyter_lsp": False},
        },
        "LabApp": {
            "default_url": "/lab/tree/notebooks",
            "news_url": None,
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            "extension_manager": "readonly",
        },
        "KernelSpecManager": {"allowed_kernelspecs": [kernel.NAME]},
        "MappingKernelManager": {"default_kernel_name": kernel.NAME},
    }
    (JUPYTER / "config").mkdir(parents=True, exist_ok=True)
    (JUPYTER / "config" / "jupyter_server_config.json").write_text(json.dumps(settings, indent=1))
    # Without this, JupyterLab greets a new user with a question about news.
    overrides = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}
    folder = VENV / "share" / "jupyter" / "lab" / "settings"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "overrides.json").write_text(json.dumps(overrides))


def build_gopls_meanwhile() -> None:
    """Start building gopls, which takes minutes and which only completion needs."""
    log = LAB / "gopls.log"
    if not (GOPLS_BIN / "gopls").exists():
        say(f"Building gopls in the background ({shown(log)}).")
        say("Kernels started after it ends have completion (Tab) and help (Shift+Tab).")
    with log.open("w") as out:
        argv = ["nice", sys.executable, str(SCRIPTS / "lab.py"), "gopls"]
        subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=out, stderr=out)
