# A prospective test on 24 new statements: rounds 4 to 6, from state 0 and from states 0 to 3.
# Those figures are the paper's. The other numbers, the prompts and the statements are ours.
# Name your own model, and see the cost with --dry-run.
#
#   agentdyn society freeze THIS_FILE --source runs/horizon --out protocol.json
#   agentdyn society run THIS_FILE --protocol protocol.json --out runs/prospective
#   agentdyn society evaluate protocol.json runs/prospective
llm: {provider: ollama, model: llama3.2, temperature: 0.7, max_tokens: 128}
batches:
  - {part: test, panel: subjective-24, agents: [16, 32], rounds: 6}
study:
  observe: 3
  draws: 1000
  policies: [graph, history2]
  contrasts:
    - conditional fair_mse graph>history2
    - conditional fair_crps graph>history2
    - difference fair_mse graph>history2
    - difference fair_crps graph>history2
    - conditional fair_mse offset graph>two-state
    - conditional fair_crps offset graph>two-state
