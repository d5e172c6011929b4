.PHONY: bench-loops bench-loops-coverage
BENCHES += bench-loops bench-loops-coverage

bench-loops: $(PEER_VENV)/installed ## Time basis fitting and the ED50 bootstrap beside scikit-learn and SciPy
	$(PEER_PYTHON) bench/loops.py

bench-loops-coverage: ## Count how often the ED50's interval covers a planted one, over 200 simulated studies
	go test ./pkg/stats/ed50 -run TestCoverage -count 1 -v
