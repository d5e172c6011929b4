# New questions: source-frozen against topic-calibrated fits, on the same test episodes of 20 new statements.
# Those figures are the paper's. The other numbers, the prompts and the statements are ours.
# Name your own model, and see the cost with --dry-run.
llm: {provider: ollama, model: llama3.2, temperature: 0.7, max_tokens: 128}
batches:
  - {name: source-train, part: train, panel: mixed-8, agents: [16], rounds: 6, graphs: 2}
  - {name: source-validation, part: validation, panel: mixed-8, agents: [16], rounds: 6}
  - {name: topic-train, part: train, panel: subjective-20, agents: [16], rounds: 6, graphs: 2}
  - {name: topic-validation, part: validation, panel: subjective-20, agents: [16], rounds: 6}
  - {part: test, panel: subjective-20, agents: [16], rounds: 6, replicas: 2}
study: {kind: questions, policies: [global, graph, history2]}
# For the source-only controls on the same episodes, change kind to controls and run
#   agentdyn society analyse DIR --config THIS_FILE --out DIR/controls
