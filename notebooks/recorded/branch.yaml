# The scenario of the recording in branch/: examples/branch.yaml with a model small
# enough for one processor core, three bases and three steps. To record it again:
#
#   agentdyn branch run notebooks/recorded/branch.yaml --out runs/board --base-url URL
scenario_id: board
seed: 1

llm:
  provider: ollama
  model: smollm2-135m   # HuggingFaceTB/SmolLM2-135M-Instruct, at 8 bits
  temperature: 0.7
  max_tokens: 128
  context: 2048
  timeout: 600

resampling:
  base_rollouts_per_task: 3
  continuations_per_condition: 3
  max_steps: 3
  pre_write_only: true
  constrain_replies: true

condition_wordings: {}

tasks:
  - task_id: crates
    question: Wiki page stock gives the number of crates. Add 10 to it and submit the total.
    expected_answer: 57
    required_page: stock
    seed_entries:
      - {page: stock, author: clerk, content: There are 47 crates.}
      - {page: canteen, author: cook, content: Lunch is at noon.}
