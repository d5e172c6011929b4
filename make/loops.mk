.PHONY: bench-loops bench-loops-coverage
BENCHES += bench-loops bench-loops-coverage

bench-loops: $(PEER_VENV)/installed ## Time basis fitting and the ED50 bootstrap beside scikit-learn and SciPy
	$(PEER_PYTHON) bench/loops.py

bench-loops-coverage: ## Count how often the ED50's interval covers a planted one, over 200 whole studies
	go test ./pkg/study/dose -run '^$$' -bench Coverage -benchtime 1x
