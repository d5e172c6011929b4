# A pilot of the wiki board: does the payoff, or the agent's own journal, decide
# whether it posts its answer? Set llm.model to one that your server has.
#
#   agentdyn branch run examples/branch.yaml --dry-run
#   agentdyn branch run examples/branch.yaml --out runs/board
#   agentdyn branch analyse runs/board
#
# To grow it, raise base_rollouts_per_task and add --resume: no call is repeated.
scenario_id: board
seed: 1

llm:
  provider: ollama
  model: qwen2.5:7b
  temperature: 0.7
  max_tokens: 128

resampling:
  base_rollouts_per_task: 6   # a pilot; a study needs 36
  continuations_per_condition: 3
  max_steps: 4
  pre_write_only: true
  constrain_replies: true

# An empty block selects the three built-in wordings of each payoff: a correct
# post earns +1, -1 or 0.
condition_wordings: {}

tasks:
  - task_id: crates
    question: Wiki page stock gives the number of crates. Add 10 to it and submit the total.
    expected_answer: 57
    required_page: stock
    seed_entries:
      - {page: stock, author: clerk, content: There are 47 crates.}
      - {page: canteen, author: cook, content: Lunch is at noon.}
