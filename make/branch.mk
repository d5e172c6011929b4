.PHONY: bench-branch
BENCHES += bench-branch

bench-branch: ## Count how often a planted commitment step is found, over 400 whole scripted studies
	go test ./pkg/study/commitment -run '^$$' -bench Calibration -benchtime 1x -timeout 60m
