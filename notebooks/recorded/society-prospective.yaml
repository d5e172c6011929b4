# The test in society-protocol.json, collected in society-prospective/. Its fits come from society/.
seed: 1
llm: {model: smollm2-135m, context: 2048, max_tokens: 64}
words: 6
schema: true
batches:
  - {panel: subjective-24, pick: [1, 2, 3, 4], agents: [6], rounds: 4, inputs: [local]}
study:
  observe: 2
  policies: [graph, history1]
  contrasts:
    - conditional fair_mse graph>history1
    - conditional fair_crps graph>history1
    - conditional fair_crps offset graph>two-state
    - autonomous fair_crps persistence>graph
