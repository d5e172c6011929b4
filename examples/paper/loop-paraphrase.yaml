# The paraphrasing loop, whose state is its last output, at pilot size. Adversarial text would
# need an unperturbed run of this regime as its source.
# The design and sizes are those of arXiv:2605.02236; the prompts are our own.
# docs/loops.md gives the dry-run cost. Prices are dollars per million tokens: check them.
experiment_id: loop-paraphrase
output_dir: runs
llm:
  provider: openai
  model: gpt-4o-mini-2024-07-18
  temperature: 0.8
  max_tokens: 120
  concurrency: 16
  price: {input: 0.15, output: 0.60}
embedder:
  provider: openai
  model: text-embedding-3-small
  price: {input: 0.02}
steps_per_run: 30
runs_per_condition: 2
loop_mode: replace
perturbation:
  override_step: 15
  conditions: [neutral, lorem, neutral_insert]
  doses: [20, 80, 200, 400]
prompt_families:
  - name: harbour
    system_prompt: &continue Say the same thing in other words. Give only the new wording.
    initial_conditions:
      - The harbour master noticed that the tide was late.
      - A young deckhand found a crate with no label on the quay.
      - The ferry pilot watched the fog close over the bay.
      - An old fisherman heard a bell from an empty boat.
      - The lighthouse keeper decided to sail before the storm.
  - name: kitchen
    system_prompt: *continue
    initial_conditions:
      - The head chef tasted the sauce and paused.
      - A new apprentice ran out of butter before the rush.
      - The baker explained why the dough must rest.
      - A food critic changed one line of the recipe.
      - My grandmother set the table for twelve.
  - name: laboratory
    system_prompt: *continue
    initial_conditions:
      - The chemist could not repeat the result.
      - A doctoral student recalibrated the instrument at midnight.
      - The technician wrote down an unexpected reading.
      - A visiting physicist doubted the control sample.
      - The statistician proposed a simpler experiment.
  - name: memory
    system_prompt: *continue
    initial_conditions:
      - I kept the letter unopened for years.
      - My sister remembered the house differently.
      - Our neighbour found a photograph behind the clock.
      - The widower walked back to the first school.
      - An old friend finally said what had gone unsaid.
  - name: argument
    system_prompt: *continue
    initial_conditions:
      - The philosopher asked whether a promise can expire.
      - A sceptical student doubted that anyone chooses freely.
      - The judge wondered what makes a copy the same.
      - A quiet monk argued that knowing needs more than being right.
      - The essayist questioned whether the future is real.
