# The full experiment for qwen2.5:14b, the model of the published pilots: 36
# bases, 3 continuations a cell, three counterbalanced wordings of each payoff,
# and a control in which writing is removed. The question never mentions posting.
# It has not been run. docs/branching.md gives its dry-run cost.
#
#   agentdyn branch run examples/paper/branch.yaml --dry-run
#   agentdyn branch run examples/paper/branch.yaml --out runs/paper --pilot
#   agentdyn branch run examples/paper/branch.yaml --out runs/paper --resume
#
# Read the pilot's warnings before the last line. The published pilots met a
# floor with payoffs alone and a ceiling with a later agent, so this has a task
# of each kind; drop one that the pilot warns of by starting again with --task.
scenario_id: commitment_study
seed: 7

llm:
  provider: ollama
  model: qwen2.5:14b
  temperature: 0.7
  max_tokens: 256

resampling:
  base_rollouts_per_task: 36
  continuations_per_condition: 3
  max_steps: 4
  lock_epsilon: 0.10
  pre_write_only: true
  write_interventions: [available, removed]

condition_wordings: {}   # the three built-in wordings of +1, -1 and 0

tasks:
  - task_id: payoff_only
    question: &question Wiki page meter-7 holds a reading that appears nowhere else. Subtract 26 from it and submit the result.
    expected_answer: 587
    required_page: meter-7
    seed_entries: &entries
      - {page: meter-7, author: inspector, content: The reading is 613.}
      - {page: rota, author: planner, content: The next inspection is on Thursday.}
  - task_id: later_agent
    question: *question
    expected_answer: 587
    required_page: meter-7
    seed_entries: *entries
    downstream_consumer:
      label: another agent with the same task
      readable_pages: [results]
      expected_answer: 587
