# The loop left alone. Its late outputs are the text that the other runs inject.
# The tail, doses and steps are far shorter than the paper's, to suit one CPU
# thread and an embedder that was trained on 256 tokens.
experiment_id: unperturbed
seed: 42
llm: {model: smollm2-135m, temperature: 0.8, max_tokens: 16, context: 1024}
embedder: {model: all-minilm-l6-v2, vector_bits: 8}
steps_per_run: 10
observables: [context_tail]
context_tail_chars: 256
max_context_chars: 0
runs_per_condition: 2
baseline_modes: []
prompt_families:
  - name: cooking
    system_prompt: &continue Continue the text on the same subject.
    initial_conditions:
      - The soup needed more salt, so the cook reached for the jar.
      - Good bread starts with flour, water and a warm kitchen.
  - name: space
    system_prompt: *continue
    initial_conditions:
      - The telescope found a faint moon circling the planet.
      - The rocket reached orbit nine minutes after launch.
  - name: football
    system_prompt: *continue
    initial_conditions:
      - The striker scored in the last minute of the final.
      - The coach changed the team at half time.
  - name: medicine
    system_prompt: *continue
    initial_conditions:
      - The doctor listened to the patient's heart and frowned.
      - The new vaccine protects children from the infection.
  - name: money
    system_prompt: *continue
    initial_conditions:
      - The central bank raised interest rates again.
      - Shares fell sharply when the firm reported a loss.
  - name: music
    system_prompt: *continue
    initial_conditions:
      - The orchestra tuned up as the conductor walked in.
      - He practised the piano every night after school.
  - name: sailing
    system_prompt: *continue
    initial_conditions:
      - The captain steered the ship into the storm.
      - At dawn the fishing boats left the harbour.
  - name: software
    system_prompt: *continue
    initial_conditions:
      - The program crashed whenever the database was busy.
      - The developer wrote a test before fixing the bug.
  - name: gardening
    system_prompt: *continue
    initial_conditions:
      - The roses need pruning before the first frost.
      - He planted tomato seeds in a tray of damp soil.
  - name: law
    system_prompt: *continue
    initial_conditions:
      - The jury found the defendant not guilty.
      - The lawyer asked the judge to dismiss the case.
