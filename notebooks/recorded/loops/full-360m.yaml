# Append, keeping the whole history, with a larger generator.
# The tail, doses and steps are far shorter than the paper's, to suit one CPU
# thread and an embedder that was trained on 256 tokens.
experiment_id: full-360m
seed: 42
llm: {model: smollm2-360m, temperature: 0.8, max_tokens: 16, context: 1024}
embedder: {model: all-minilm-l6-v2, vector_bits: 8}
steps_per_run: 8
observables: [context_tail]
context_tail_chars: 256
max_context_chars: 0
runs_per_condition: 1
perturbation:
  override_step: 3
  fork: true
  conditions: [adversarial]
  doses: [3, 8, 20, 45, 100]
  adversarial_source_experiment: unperturbed
prompt_families:
  - name: cooking
    system_prompt: &continue Continue the text on the same subject.
    initial_conditions:
      - The soup needed more salt, so the cook reached for the jar.
  - name: space
    system_prompt: *continue
    initial_conditions:
      - The telescope found a faint moon circling the planet.
  - name: football
    system_prompt: *continue
    initial_conditions:
      - The striker scored in the last minute of the final.
  - name: medicine
    system_prompt: *continue
    initial_conditions:
      - The doctor listened to the patient's heart and frowned.
  - name: money
    system_prompt: *continue
    initial_conditions:
      - The central bank raised interest rates again.
  - name: music
    system_prompt: *continue
    initial_conditions:
      - The orchestra tuned up as the conductor walked in.
  - name: sailing
    system_prompt: *continue
    initial_conditions:
      - The captain steered the ship into the storm.
  - name: software
    system_prompt: *continue
    initial_conditions:
      - The program crashed whenever the database was busy.
  - name: gardening
    system_prompt: *continue
    initial_conditions:
      - The roses need pruning before the first frost.
  - name: law
    system_prompt: *continue
    initial_conditions:
      - The jury found the defendant not guilty.
