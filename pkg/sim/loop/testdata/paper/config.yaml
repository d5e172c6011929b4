experiment_id: toy
generation_model: toy-model
embedding_model: toy-embedder
steps_per_run: 4
runs_per_condition: 1
max_output_tokens: 4
temperature: 0.8
top_p: 1.0
nudge: append
max_context_chars: 24
initial_conditions_per_family: 1
prompt_families:
  - {name: sea, system_prompt: Go on., initial_conditions: [The sea., Unused.]}
  - {name: sky, system_prompt: Go on., initial_conditions: [The sky.]}
perturbation: {enabled: true, override_step: 2, conditions: [control, neutral_dose2, neutral_insert_dose2]}
observables: [output, context_tail]
pca_dims: [2, 3]
clustering: {method: kmeans, kmeans: {n_clusters: 4}, dbscan: {eps: 0.5, min_samples: 5}}
recurrence: {metric: cosine, epsilon: 0.2, tau: 1}
bootstrap: {enabled: true, n_resamples: 500, confidence: 0.9}
generation_provider: {name: toy, base_url: "http://127.0.0.1:1/v1", api_key_env: TOY_KEY, api: chat_completions, requests_per_minute: 60}
parallel_trajectories: 3
tsne: {enabled: false}
use_evals: false
