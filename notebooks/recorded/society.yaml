# The campaign in society/. It is small: enough to show the method, and too little to settle anything.
seed: 0
llm: {model: smollm2-135m, context: 2048, max_tokens: 64}
backends: # only the message intervention asks this one
  smollm2-360m: {model: smollm2-360m, context: 2048}
words: 6
schema: true
batches:
  - {part: train, panel: mixed-8, pick: [1, 5, 6], agents: [6], rounds: 4}
  - {part: validation, panel: mixed-8, pick: [2], agents: [6], rounds: 4}
  - {part: test, panel: mixed-8, pick: [3, 7, 8], agents: [6], rounds: 4, inputs: [local]}
