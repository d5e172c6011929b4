# The Python peers get an environment of their own.
PEER_VENV = .lab/peer
PEER_PYTHON = $(PEER_VENV)/bin/python

$(PEER_VENV)/installed: bench/requirements.txt
	"$(PYTHON)" -m venv $(PEER_VENV)
	$(PEER_PYTHON) -m pip install --quiet -r bench/requirements.txt
	touch $@

.PHONY: bench-society
BENCHES += bench-society
bench-society: build $(PEER_VENV)/installed ## Time the society study beside its NumPy peer (needs ../shared)
	$(PEER_PYTHON) bench/society.py --shared ../shared --lab-python "$(PYTHON)" $(ARGS)
