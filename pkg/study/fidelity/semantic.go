package fidelity

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

const components = 3

// Semantic repeats the study with the same static columns added to every
// logistic policy: 3 principal components of the question's embedding, 3 of the
// persona's, and their 9 products. Columns that are not available for every
// episode are left out and named in the warnings; with none, only the first
// variant is there.
func (r *Result) Semantic(embeddings *data.Embeddings) (*Sensitivity, error) {
	s, err := r.sensitivity("Semantic", "no semantic columns")
	if err != nil {
		return nil, err
	}
	if embeddings == nil {
		embeddings = &data.Embeddings{}
	}
	questions, personas := questionComponents(r.dataset, embeddings), personaComponents(r.dataset, embeddings)
	columns, missing := semanticColumns(questions, personas)
	if len(missing) > 0 {
		s.Warnings = []string{"Left out, as the embeddings do not cover every episode: " + strings.Join(missing, ", ") + "."}
	}
	if len(columns) == 0 {
		return s, nil
	}
	return s, s.vary(fmt.Sprintf("%d semantic columns", len(columns)), r.dataset, func(o *Options) {
		o.Policies = extended(o.Policies, columns)
		o.static = staticColumns{columns, sha256.Sum256(fmt.Appendf(nil, "%#v %#v", questions, personas))}
	})
}

func semanticColumns(questions map[string][]float64, personas map[string][][]float64) (columns []surrogate.Column, missing []string) {
	for k := range components {
		if questions != nil {
			columns = append(columns, surrogate.Static(fmt.Sprintf("question pc%d", k+1), func(a surrogate.Agent) float64 { return questions[a.Question][k] }))
		}
		if personas != nil {
			columns = append(columns, surrogate.Static(fmt.Sprintf("persona pc%d", k+1), func(a surrogate.Agent) float64 { return personas[a.Mode][a.Index][k] }))
		}
		for j := 0; j < components && questions != nil && personas != nil; j++ {
			columns = append(columns, surrogate.Static(fmt.Sprintf("question pc%d × persona pc%d", k+1, j+1), func(a surrogate.Agent) float64 {
				return questions[a.Question][k] * personas[a.Mode][a.Index][j]
			}))
		}
	}
	if questions == nil {
		missing = append(missing, "the 3 question components")
	}
	if personas == nil {
		missing = append(missing, "the 3 persona components")
	}
	if missing != nil {
		missing = append(missing, "the 9 products")
	}
	return columns, missing
}

// extended adds columns to the logistic policies, keeping shared candidates shared.
func extended(policies []surrogate.Policy, columns []surrogate.Column) []surrogate.Policy {
	made := map[*surrogate.Features]*surrogate.Features{}
	extend := func(p *surrogate.Features) *surrogate.Features {
		if made[p] == nil {
			made[p] = p.With(p.Name(), columns...)
		}
		return made[p]
	}
	policies = slices.Clone(policies)
	for k, policy := range policies {
		switch p := policy.(type) {
		case *surrogate.Features:
			policies[k] = extend(p)
		case *surrogate.Choice:
			candidates := p.Candidates()
			for j, c := range candidates {
				candidates[j] = extend(c)
			}
			policies[k] = surrogate.Best(p.Name(), candidates...)
		}
	}
	return policies
}

// questionComponents is nil if a question has too few.
func questionComponents(dataset *data.Dataset, embeddings *data.Embeddings) map[string][]float64 {
	if slices.ContainsFunc(dataset.Episodes, func(e data.Episode) bool { return tooShort(embeddings.Questions[e.Question]) }) {
		return nil
	}
	return embeddings.Questions
}

// personaComponents is nil if an agent has too few.
func personaComponents(dataset *data.Dataset, embeddings *data.Embeddings) map[string][][]float64 {
	byMode := map[string][][]float64{}
	for k := range dataset.Episodes {
		e := &dataset.Episodes[k]
		vectors := embeddings.Personas[e.Mode]
		if vectors == nil {
			vectors = embeddings.Personas[""]
		}
		if len(vectors) < e.Agents || slices.ContainsFunc(vectors[:e.Agents], tooShort) {
			return nil
		}
		byMode[e.Mode] = vectors
	}
	return byMode
}

func tooShort(vector []float64) bool { return len(vector) < components }
