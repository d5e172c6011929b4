# Backends: a local model and one behind an API, at 16 agents. Each is forecast by its own fits and by the other's.
# Those figures are the paper's. The other numbers, the prompts and the statements are ours.
# Name your own model, and see the cost with --dry-run.
llm: {provider: ollama, model: llama3.2, temperature: 0.7, max_tokens: 128}
backends:
  api:
    provider: openai
    model: gpt-4o-mini
    api_key_env: OPENAI_API_KEY
    # price: {input: 0, output: 0} # per million tokens; fill in for a dry run to give money
batches:
  - {part: train, panel: mixed-8, backends: [llm, api], agents: [16], rounds: 3, graphs: 2}
  - {part: validation, panel: mixed-8, backends: [llm, api], agents: [16], rounds: 3}
  - {part: test, panel: mixed-8, backends: [llm, api], agents: [16], rounds: 3, replicas: 2}
study: {kind: backends, policies: [global, graph]}
