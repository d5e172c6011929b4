.PHONY: test-live bench-journal

test-live: ## Test both model clients against a real Ollama (installs it and two small models)
	scripts/live.sh $(HERMETIC) sh -c 'AGENTDYN_TEST_URL=$$LIVE_URL go test -count=1 -v -tags live -run Real ./pkg/llm/live'

BENCHES += bench-journal
bench-journal: ## Journalled calls a second through each client, and memory over 100,000 calls
	$(HERMETIC) go test -run '^$$' -bench 'Journalled/openai' -benchtime 100000x ./pkg/llm/live
	$(HERMETIC) go test -run '^$$' -bench 'Journalled/ollama' -benchtime 5000x ./pkg/llm/live
