# Horizon: a fit on 3 rounds, frozen, against a refit on 12, tested at 3, 6 and 12 rounds.
# Those figures are the paper's. The other numbers, the prompts and the statements are ours.
# Name your own model, and see the cost with --dry-run.
llm: {provider: ollama, model: llama3.2, temperature: 0.7, max_tokens: 128}
batches:
  - {part: train, panel: mixed-8, agents: [16], rounds: 12, graphs: 2}
  - {part: validation, panel: mixed-8, agents: [16], rounds: 12}
  - {part: test, panel: mixed-8, agents: [16], rounds: 12, replicas: 2}
study: {kind: horizon, horizons: [3, 6, 12], policies: [global, graph, history2]}
