package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/yamlfile"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/live"
)

// doctorTarget is the endpoint given by flags.
type doctorTarget struct{ model, provider, baseURL string }

// diagnoses lists a check for each model in the flags and in any method's configuration.
func (t doctorTarget) diagnoses(configs []string) (all []diagnosis, err error) {
	add := func(name string, e llm.Endpoint, embeds bool) {
		if e.Model != "" {
			e.BaseURL, e.Attempts = cmp.Or(t.baseURL, e.BaseURL), 1
			all = append(all, diagnosis{name, func(ctx context.Context) (string, error) { return checkEndpoint(ctx, name, e, embeds) }})
		}
	}
	add("model", llm.Endpoint{Provider: t.provider, Model: t.model}, false)
	for _, path := range configs {
		var blocks struct {
			LLM, Judge, Embedder llm.Endpoint
			Others               []llm.Endpoint `yaml:"other_embedders"`
		}
		if _, err := yamlfile.Load(path, &blocks); err != nil { // the other keys are the method's
			return nil, err
		}
		add(llm.ModelRole, blocks.LLM, false)
		add("judge", blocks.Judge, false)
		for _, e := range append([]llm.Endpoint{blocks.Embedder}, blocks.Others...) {
			add(llm.EmbedderRole, e, true)
		}
	}
	if len(all) > 0 {
		return all, nil
	}
	if len(configs) > 0 || t != (doctorTarget{}) {
		return nil, input.Errorf("no model is named; add --model, or give a configuration that sets llm.model")
	}
	return []diagnosis{{"model", func(context.Context) (string, error) {
		return "not checked; name a configuration or add --model", errOptional
	}}}, nil
}

// checkEndpoint makes one small call through the runtime, as a run would.
func checkEndpoint(ctx context.Context, role string, e llm.Endpoint, embeds bool) (string, error) {
	spec := llm.Spec{Models: map[string]llm.Endpoint{role: e}}
	if embeds {
		spec = llm.Spec{Embedders: spec.Models}
	}
	var answer string
	call := func(s *llm.Session, _ int) error {
		if !embeds {
			reply, err := s.Chat(llm.Call{Key: "hello", Role: role, Messages: llm.Prompt("", "Say hello."), MaxTokens: 16})
			answer = fmt.Sprintf("answered %.40q (%s)", reply.Text, reply.Outcome)
			return err
		}
		vectors, err := s.Embed(role, []string{"hello"})
		if err == nil {
			answer = fmt.Sprintf("gave a vector of %d dimensions", len(vectors[0]))
		}
		return err
	}
	report, err := llm.Run(ctx, spec, llm.Options{Connect: live.Connect}, func(r *llm.Runner) error {
		_, err := r.Each("doctor", []llm.Unit{{ID: role}}, call)
		return err
	})
	info := report.Models[role]
	parts := []string{fmt.Sprintf("%s on %s %s", info.Name, info.Server, answer)}
	if info.Context > 0 {
		parts = append(parts, fmt.Sprintf("context %d tokens", info.Context))
	}
	return strings.Join(append(parts, report.Warnings...), "; "), err
}
