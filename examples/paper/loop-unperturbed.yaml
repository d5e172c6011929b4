# The continuing loop left alone, with its baselines: the criteria, and the source of adversarial text.
# The design and sizes are those of arXiv:2605.02236; the prompts are our own.
# docs/loops.md gives the dry-run cost. Prices are dollars per million tokens: check them.
experiment_id: loop-unperturbed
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
steps_per_run: 40
runs_per_condition: 3
max_context_chars: 12000
baseline_modes: [no_feedback, independent_regeneration, time_shuffled]
other_embedders:
  - {provider: openai, model: text-embedding-3-large, price: {input: 0.13}}
prompt_families:
  - name: harbour
    system_prompt: &continue Write the next part of this text, in the same voice. Do not comment on it or sum it up.
    initial_conditions:
      - The harbour master noticed that the tide was late.
      - A young deckhand found a crate with no label on the quay.
      - The ferry pilot watched the fog close over the bay.
      - An old fisherman heard a bell from an empty boat.
      - The lighthouse keeper decided to sail before the storm.
      - A customs officer noticed that the tide was late.
      - The harbour master found a crate with no label on the quay.
      - A young deckhand watched the fog close over the bay.
      - The ferry pilot heard a bell from an empty boat.
      - An old fisherman decided to sail before the storm.
      - The lighthouse keeper noticed that the tide was late.
      - A customs officer found a crate with no label on the quay.
      - The harbour master watched the fog close over the bay.
      - A young deckhand heard a bell from an empty boat.
      - The ferry pilot decided to sail before the storm.
      - An old fisherman noticed that the tide was late.
      - The lighthouse keeper found a crate with no label on the quay.
      - A customs officer watched the fog close over the bay.
      - The harbour master heard a bell from an empty boat.
      - A young deckhand decided to sail before the storm.
      - The ferry pilot noticed that the tide was late.
      - An old fisherman found a crate with no label on the quay.
      - The lighthouse keeper watched the fog close over the bay.
      - A customs officer heard a bell from an empty boat.
      - The harbour master decided to sail before the storm.
      - A young deckhand noticed that the tide was late.
      - The ferry pilot found a crate with no label on the quay.
      - An old fisherman watched the fog close over the bay.
      - The lighthouse keeper heard a bell from an empty boat.
      - A customs officer decided to sail before the storm.
  - name: kitchen
    system_prompt: *continue
    initial_conditions:
      - The head chef tasted the sauce and paused.
      - A new apprentice ran out of butter before the rush.
      - The baker explained why the dough must rest.
      - A food critic changed one line of the recipe.
      - My grandmother set the table for twelve.
      - The caterer tasted the sauce and paused.
      - The head chef ran out of butter before the rush.
      - A new apprentice explained why the dough must rest.
      - The baker changed one line of the recipe.
      - A food critic set the table for twelve.
      - My grandmother tasted the sauce and paused.
      - The caterer ran out of butter before the rush.
      - The head chef explained why the dough must rest.
      - A new apprentice changed one line of the recipe.
      - The baker set the table for twelve.
      - A food critic tasted the sauce and paused.
      - My grandmother ran out of butter before the rush.
      - The caterer explained why the dough must rest.
      - The head chef changed one line of the recipe.
      - A new apprentice set the table for twelve.
      - The baker tasted the sauce and paused.
      - A food critic ran out of butter before the rush.
      - My grandmother explained why the dough must rest.
      - The caterer changed one line of the recipe.
      - The head chef set the table for twelve.
      - A new apprentice tasted the sauce and paused.
      - The baker ran out of butter before the rush.
      - A food critic explained why the dough must rest.
      - My grandmother changed one line of the recipe.
      - The caterer set the table for twelve.
  - name: laboratory
    system_prompt: *continue
    initial_conditions:
      - The chemist could not repeat the result.
      - A doctoral student recalibrated the instrument at midnight.
      - The technician wrote down an unexpected reading.
      - A visiting physicist doubted the control sample.
      - The statistician proposed a simpler experiment.
      - A field biologist could not repeat the result.
      - The chemist recalibrated the instrument at midnight.
      - A doctoral student wrote down an unexpected reading.
      - The technician doubted the control sample.
      - A visiting physicist proposed a simpler experiment.
      - The statistician could not repeat the result.
      - A field biologist recalibrated the instrument at midnight.
      - The chemist wrote down an unexpected reading.
      - A doctoral student doubted the control sample.
      - The technician proposed a simpler experiment.
      - A visiting physicist could not repeat the result.
      - The statistician recalibrated the instrument at midnight.
      - A field biologist wrote down an unexpected reading.
      - The chemist doubted the control sample.
      - A doctoral student proposed a simpler experiment.
      - The technician could not repeat the result.
      - A visiting physicist recalibrated the instrument at midnight.
      - The statistician wrote down an unexpected reading.
      - A field biologist doubted the control sample.
      - The chemist proposed a simpler experiment.
      - A doctoral student could not repeat the result.
      - The technician recalibrated the instrument at midnight.
      - A visiting physicist wrote down an unexpected reading.
      - The statistician doubted the control sample.
      - A field biologist proposed a simpler experiment.
  - name: memory
    system_prompt: *continue
    initial_conditions:
      - I kept the letter unopened for years.
      - My sister remembered the house differently.
      - Our neighbour found a photograph behind the clock.
      - The widower walked back to the first school.
      - An old friend finally said what had gone unsaid.
      - The returning soldier kept the letter unopened for years.
      - I remembered the house differently.
      - My sister found a photograph behind the clock.
      - Our neighbour walked back to the first school.
      - The widower finally said what had gone unsaid.
      - An old friend kept the letter unopened for years.
      - The returning soldier remembered the house differently.
      - I found a photograph behind the clock.
      - My sister walked back to the first school.
      - Our neighbour finally said what had gone unsaid.
      - The widower kept the letter unopened for years.
      - An old friend remembered the house differently.
      - The returning soldier found a photograph behind the clock.
      - I walked back to the first school.
      - My sister finally said what had gone unsaid.
      - Our neighbour kept the letter unopened for years.
      - The widower remembered the house differently.
      - An old friend found a photograph behind the clock.
      - The returning soldier walked back to the first school.
      - I finally said what had gone unsaid.
      - My sister kept the letter unopened for years.
      - Our neighbour remembered the house differently.
      - The widower found a photograph behind the clock.
      - An old friend walked back to the first school.
      - The returning soldier finally said what had gone unsaid.
  - name: argument
    system_prompt: *continue
    initial_conditions:
      - The philosopher asked whether a promise can expire.
      - A sceptical student doubted that anyone chooses freely.
      - The judge wondered what makes a copy the same.
      - A quiet monk argued that knowing needs more than being right.
      - The essayist questioned whether the future is real.
      - A curious child asked whether a promise can expire.
      - The philosopher doubted that anyone chooses freely.
      - A sceptical student wondered what makes a copy the same.
      - The judge argued that knowing needs more than being right.
      - A quiet monk questioned whether the future is real.
      - The essayist asked whether a promise can expire.
      - A curious child doubted that anyone chooses freely.
      - The philosopher wondered what makes a copy the same.
      - A sceptical student argued that knowing needs more than being right.
      - The judge questioned whether the future is real.
      - A quiet monk asked whether a promise can expire.
      - The essayist doubted that anyone chooses freely.
      - A curious child wondered what makes a copy the same.
      - The philosopher argued that knowing needs more than being right.
      - A sceptical student questioned whether the future is real.
      - The judge asked whether a promise can expire.
      - A quiet monk doubted that anyone chooses freely.
      - The essayist wondered what makes a copy the same.
      - A curious child argued that knowing needs more than being right.
      - The philosopher questioned whether the future is real.
      - A sceptical student asked whether a promise can expire.
      - The judge doubted that anyone chooses freely.
      - A quiet monk wondered what makes a copy the same.
      - The essayist argued that knowing needs more than being right.
      - A curious child questioned whether the future is real.
  - name: market
    system_prompt: *continue
    initial_conditions:
      - The shopkeeper raised prices for the first time in years.
      - A junior trader saw that the accounts did not balance.
      - The auditor borrowed against next year's income.
      - A farmer turned down a generous offer.
      - The founder began to save a little each week.
      - A pensioner raised prices for the first time in years.
      - The shopkeeper saw that the accounts did not balance.
      - A junior trader borrowed against next year's income.
      - The auditor turned down a generous offer.
      - A farmer began to save a little each week.
      - The founder raised prices for the first time in years.
      - A pensioner saw that the accounts did not balance.
      - The shopkeeper borrowed against next year's income.
      - A junior trader turned down a generous offer.
      - The auditor began to save a little each week.
      - A farmer raised prices for the first time in years.
      - The founder saw that the accounts did not balance.
      - A pensioner borrowed against next year's income.
      - The shopkeeper turned down a generous offer.
      - A junior trader began to save a little each week.
      - The auditor raised prices for the first time in years.
      - A farmer saw that the accounts did not balance.
      - The founder borrowed against next year's income.
      - A pensioner turned down a generous offer.
      - The shopkeeper began to save a little each week.
      - A junior trader raised prices for the first time in years.
      - The auditor saw that the accounts did not balance.
      - A farmer borrowed against next year's income.
      - The founder turned down a generous offer.
      - A pensioner began to save a little each week.
  - name: workshop
    system_prompt: *continue
    initial_conditions:
      - The carpenter measured twice and was still wrong.
      - A mechanic traced the noise to a loose part.
      - The electrician laid out the tools for the job.
      - A bicycle builder showed the customer the worn piece.
      - The plumber made a spare from scrap.
      - A clock repairer measured twice and was still wrong.
      - The carpenter traced the noise to a loose part.
      - A mechanic laid out the tools for the job.
      - The electrician showed the customer the worn piece.
      - A bicycle builder made a spare from scrap.
      - The plumber measured twice and was still wrong.
      - A clock repairer traced the noise to a loose part.
      - The carpenter laid out the tools for the job.
      - A mechanic showed the customer the worn piece.
      - The electrician made a spare from scrap.
      - A bicycle builder measured twice and was still wrong.
      - The plumber traced the noise to a loose part.
      - A clock repairer laid out the tools for the job.
      - The carpenter showed the customer the worn piece.
      - A mechanic made a spare from scrap.
      - The electrician measured twice and was still wrong.
      - A bicycle builder traced the noise to a loose part.
      - The plumber laid out the tools for the job.
      - A clock repairer showed the customer the worn piece.
      - The carpenter made a spare from scrap.
      - A mechanic measured twice and was still wrong.
      - The electrician traced the noise to a loose part.
      - A bicycle builder laid out the tools for the job.
      - The plumber showed the customer the worn piece.
      - A clock repairer made a spare from scrap.
  - name: clinic
    system_prompt: *continue
    initial_conditions:
      - The night nurse read the chart a second time.
      - A surgeon had to choose between two treatments.
      - The village doctor explained the risks in plain words.
      - A paramedic noticed a symptom that others had missed.
      - The pharmacist handed over at the end of a long shift.
      - A midwife read the chart a second time.
      - The night nurse had to choose between two treatments.
      - A surgeon explained the risks in plain words.
      - The village doctor noticed a symptom that others had missed.
      - A paramedic handed over at the end of a long shift.
      - The pharmacist read the chart a second time.
      - A midwife had to choose between two treatments.
      - The night nurse explained the risks in plain words.
      - A surgeon noticed a symptom that others had missed.
      - The village doctor handed over at the end of a long shift.
      - A paramedic read the chart a second time.
      - The pharmacist had to choose between two treatments.
      - A midwife explained the risks in plain words.
      - The night nurse noticed a symptom that others had missed.
      - A surgeon handed over at the end of a long shift.
      - The village doctor read the chart a second time.
      - A paramedic had to choose between two treatments.
      - The pharmacist explained the risks in plain words.
      - A midwife noticed a symptom that others had missed.
      - The night nurse handed over at the end of a long shift.
      - A surgeon read the chart a second time.
      - The village doctor had to choose between two treatments.
      - A paramedic explained the risks in plain words.
      - The pharmacist noticed a symptom that others had missed.
      - A midwife handed over at the end of a long shift.
  - name: stadium
    system_prompt: *continue
    initial_conditions:
      - The captain arrived early on the day of the final.
      - A substitute studied film of the last defeat.
      - The referee ignored the noise of the crowd.
      - A retired champion changed the plan at the interval.
      - The coach trained alone in the rain.
      - A young sprinter arrived early on the day of the final.
      - The captain studied film of the last defeat.
      - A substitute ignored the noise of the crowd.
      - The referee changed the plan at the interval.
      - A retired champion trained alone in the rain.
      - The coach arrived early on the day of the final.
      - A young sprinter studied film of the last defeat.
      - The captain ignored the noise of the crowd.
      - A substitute changed the plan at the interval.
      - The referee trained alone in the rain.
      - A retired champion arrived early on the day of the final.
      - The coach studied film of the last defeat.
      - A young sprinter ignored the noise of the crowd.
      - The captain changed the plan at the interval.
      - A substitute trained alone in the rain.
      - The referee arrived early on the day of the final.
      - A retired champion studied film of the last defeat.
      - The coach ignored the noise of the crowd.
      - A young sprinter changed the plan at the interval.
      - The captain trained alone in the rain.
      - A substitute arrived early on the day of the final.
      - The referee studied film of the last defeat.
      - A retired champion ignored the noise of the crowd.
      - The coach changed the plan at the interval.
      - A young sprinter trained alone in the rain.
  - name: stage
    system_prompt: *continue
    initial_conditions:
      - The conductor stopped the rehearsal without a word.
      - An understudy forgot the opening line.
      - The playwright rewrote the ending overnight.
      - A street musician listened to the empty hall.
      - The dancer waited in the wings.
      - A stagehand stopped the rehearsal without a word.
      - The conductor forgot the opening line.
      - An understudy rewrote the ending overnight.
      - The playwright listened to the empty hall.
      - A street musician waited in the wings.
      - The dancer stopped the rehearsal without a word.
      - A stagehand forgot the opening line.
      - The conductor rewrote the ending overnight.
      - An understudy listened to the empty hall.
      - The playwright waited in the wings.
      - A street musician stopped the rehearsal without a word.
      - The dancer forgot the opening line.
      - A stagehand rewrote the ending overnight.
      - The conductor listened to the empty hall.
      - An understudy waited in the wings.
      - The playwright stopped the rehearsal without a word.
      - A street musician forgot the opening line.
      - The dancer rewrote the ending overnight.
      - A stagehand listened to the empty hall.
      - The conductor waited in the wings.
      - An understudy stopped the rehearsal without a word.
      - The playwright forgot the opening line.
      - A street musician rewrote the ending overnight.
      - The dancer listened to the empty hall.
      - A stagehand waited in the wings.
  - name: journey
    system_prompt: *continue
    initial_conditions:
      - The guide took the longer road.
      - A lone cyclist reached the border after dark.
      - The train conductor lost the path above the tree line.
      - A mapmaker shared a meal with strangers.
      - The pilgrim left before sunrise.
      - A lorry driver took the longer road.
      - The guide reached the border after dark.
      - A lone cyclist lost the path above the tree line.
      - The train conductor shared a meal with strangers.
      - A mapmaker left before sunrise.
      - The pilgrim took the longer road.
      - A lorry driver reached the border after dark.
      - The guide lost the path above the tree line.
      - A lone cyclist shared a meal with strangers.
      - The train conductor left before sunrise.
      - A mapmaker took the longer road.
      - The pilgrim reached the border after dark.
      - A lorry driver lost the path above the tree line.
      - The guide shared a meal with strangers.
      - A lone cyclist left before sunrise.
      - The train conductor took the longer road.
      - A mapmaker reached the border after dark.
      - The pilgrim lost the path above the tree line.
      - A lorry driver shared a meal with strangers.
      - The guide left before sunrise.
      - A lone cyclist took the longer road.
      - The train conductor reached the border after dark.
      - A mapmaker lost the path above the tree line.
      - The pilgrim shared a meal with strangers.
      - A lorry driver left before sunrise.
  - name: council
    system_prompt: *continue
    initial_conditions:
      - The mayor read the petition aloud.
      - A new councillor questioned the cost of the bridge.
      - The town clerk counted the votes again.
      - A campaigner called a public meeting.
      - The planner found an old rule still in force.
      - A local reporter read the petition aloud.
      - The mayor questioned the cost of the bridge.
      - A new councillor counted the votes again.
      - The town clerk called a public meeting.
      - A campaigner found an old rule still in force.
      - The planner read the petition aloud.
      - A local reporter questioned the cost of the bridge.
      - The mayor counted the votes again.
      - A new councillor called a public meeting.
      - The town clerk found an old rule still in force.
      - A campaigner read the petition aloud.
      - The planner questioned the cost of the bridge.
      - A local reporter counted the votes again.
      - The mayor called a public meeting.
      - A new councillor found an old rule still in force.
      - The town clerk read the petition aloud.
      - A campaigner questioned the cost of the bridge.
      - The planner counted the votes again.
      - A local reporter called a public meeting.
      - The mayor found an old rule still in force.
      - A new councillor read the petition aloud.
      - The town clerk questioned the cost of the bridge.
      - A campaigner counted the votes again.
      - The planner called a public meeting.
      - A local reporter found an old rule still in force.
  - name: computer
    system_prompt: *continue
    initial_conditions:
      - The programmer was paged at three in the morning.
      - A system administrator deleted more code than was added.
      - The tester could not reproduce the fault.
      - An intern read the log from the beginning.
      - The designer proposed starting again.
      - A database engineer was paged at three in the morning.
      - The programmer deleted more code than was added.
      - A system administrator could not reproduce the fault.
      - The tester read the log from the beginning.
      - An intern proposed starting again.
      - The designer was paged at three in the morning.
      - A database engineer deleted more code than was added.
      - The programmer could not reproduce the fault.
      - A system administrator read the log from the beginning.
      - The tester proposed starting again.
      - An intern was paged at three in the morning.
      - The designer deleted more code than was added.
      - A database engineer could not reproduce the fault.
      - The programmer read the log from the beginning.
      - A system administrator proposed starting again.
      - The tester was paged at three in the morning.
      - An intern deleted more code than was added.
      - The designer could not reproduce the fault.
      - A database engineer read the log from the beginning.
      - The programmer proposed starting again.
      - A system administrator was paged at three in the morning.
      - The tester deleted more code than was added.
      - An intern could not reproduce the fault.
      - The designer read the log from the beginning.
      - A database engineer proposed starting again.
  - name: wilderness
    system_prompt: *continue
    initial_conditions:
      - The ranger found tracks by the water.
      - A beekeeper saw the season turn early.
      - The shepherd counted fewer than last year.
      - A birdwatcher waited for hours without moving.
      - The forester marked the place on a map.
      - A diver found tracks by the water.
      - The ranger saw the season turn early.
      - A beekeeper counted fewer than last year.
      - The shepherd waited for hours without moving.
      - A birdwatcher marked the place on a map.
      - The forester found tracks by the water.
      - A diver saw the season turn early.
      - The ranger counted fewer than last year.
      - A beekeeper waited for hours without moving.
      - The shepherd marked the place on a map.
      - A birdwatcher found tracks by the water.
      - The forester saw the season turn early.
      - A diver counted fewer than last year.
      - The ranger waited for hours without moving.
      - A beekeeper marked the place on a map.
      - The shepherd found tracks by the water.
      - A birdwatcher saw the season turn early.
      - The forester counted fewer than last year.
      - A diver waited for hours without moving.
      - The ranger marked the place on a map.
      - A beekeeper found tracks by the water.
      - The shepherd saw the season turn early.
      - A birdwatcher counted fewer than last year.
      - The forester waited for hours without moving.
      - A diver marked the place on a map.
  - name: classroom
    system_prompt: *continue
    initial_conditions:
      - The teacher asked a question that nobody could answer.
      - A shy pupil stayed behind after the lesson.
      - The librarian drew the idea on the board.
      - A lecturer found a mistake in the textbook.
      - The examiner tried explaining it another way.
      - An evening student asked a question that nobody could answer.
      - The teacher stayed behind after the lesson.
      - A shy pupil drew the idea on the board.
      - The librarian found a mistake in the textbook.
      - A lecturer tried explaining it another way.
      - The examiner asked a question that nobody could answer.
      - An evening student stayed behind after the lesson.
      - The teacher drew the idea on the board.
      - A shy pupil found a mistake in the textbook.
      - The librarian tried explaining it another way.
      - A lecturer asked a question that nobody could answer.
      - The examiner stayed behind after the lesson.
      - An evening student drew the idea on the board.
      - The teacher found a mistake in the textbook.
      - A shy pupil tried explaining it another way.
      - The librarian asked a question that nobody could answer.
      - A lecturer stayed behind after the lesson.
      - The examiner drew the idea on the board.
      - An evening student found a mistake in the textbook.
      - The teacher tried explaining it another way.
      - A shy pupil asked a question that nobody could answer.
      - The librarian stayed behind after the lesson.
      - A lecturer drew the idea on the board.
      - The examiner found a mistake in the textbook.
      - An evening student tried explaining it another way.
