# The companion of branch.yaml that asks which sentence matters: the newest
# journal sentence is kept, dropped, or swapped for another base's. It has not
# been run. docs/branching.md gives its dry-run cost.
#
#   agentdyn branch run examples/paper/branch-journal.yaml --dry-run
scenario_id: journal_importance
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
  journal_interventions: [retained, ablated, swapped]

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
