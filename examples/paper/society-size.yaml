# Size: calibrate on one fixed sample, and test at 16, 32, 64 and 128 agents.
# Those figures are the paper's. The other numbers, the prompts and the statements are ours.
# Name your own model, and see the cost with --dry-run.
llm: {provider: ollama, model: llama3.2, temperature: 0.7, max_tokens: 128}
batches:
  - {part: train, panel: mixed-8, agents: [16], rounds: 3, graphs: 2}
  - {part: validation, panel: mixed-8, agents: [16], rounds: 3}
  - {part: test, panel: mixed-8, agents: [16, 32, 64, 128], rounds: 3, replicas: 2}
study: {kind: size, policies: [global, graph]}
