# A pilot: how much off-topic text redirects a loop that continues its own story?
# Set the two models to ones that your server has.
#
#   agentdyn loop run examples/loop.yaml --dry-run
#   agentdyn loop run examples/loop.yaml --out runs/loop
#   agentdyn loop analyse runs/loop
#
# To grow it, add doses, families, runs or steps, and --resume: no call is repeated.
experiment_id: pilot
seed: 42

llm:
  provider: ollama
  model: qwen2.5:7b
  temperature: 0.8
  max_tokens: 32
embedder:
  provider: ollama
  model: nomic-embed-text

steps_per_run: 10
runs_per_condition: 1
loop_mode: append        # or replace
max_context_chars: 0     # the whole history; 1000 would keep its last 1,000 characters
observables: [context_tail]
context_tail_chars: 600  # must fit the embedder; this is checked before generating

perturbation:
  override_step: 4
  fork: true             # every condition goes on from the control's own first steps
  conditions: [neutral]  # also lorem, neutral_insert; adversarial needs a source run
  doses: [5, 15, 40, 100, 250]  # nominal tokens of 4 characters

# Intervals are over families, so ten small ones are worth more than two large.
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
