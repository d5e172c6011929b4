package fidelity

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/agentdyn/agentdyn/internal/distinct"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

// trial is one policy in one case, from its fit to its scores.
type trial struct {
	Case
	samples
	policy surrogate.Policy

	rule       surrogate.Rule                   // nil if skipped
	adapted    map[*data.Episode]surrogate.Rule // by test episode
	local      surrogate.Local
	collective map[string]*questionMean
}

// evaluate adds the evaluations of one cell under one split.
func (r *Result) evaluate(cell Cell, sample *surrogate.Sample, s split) error {
	began := time.Now()
	all := s.cut(sample)
	var trials []*trial
	for _, setting := range s.settings {
		c := Case{s.seed, cell, setting}
		if reason := all.unsupported(setting); reason != "" {
			r.doubts = append(r.doubts, doubt{Case: c, Text: reason})
			continue
		}
		narrowed := all.in(setting)
		for _, policy := range fitted(r.Options.Policies) {
			trials = append(trials, &trial{Case: c, samples: narrowed, policy: policy})
		}
	}
	// The widest policies go first: they take longest, and narrower ones reuse their rows.
	order := slices.Clone(trials)
	slices.SortStableFunc(order, func(a, b *trial) int { return width(b.policy) - width(a.policy) })
	if err := parallel.For(len(order), func(k int) error { return r.fit(order[k]) }); err != nil {
		return err
	}
	r.Elapsed["fits"] += time.Since(began)

	ready := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.rule == nil })
	if err := r.forecast(ready, all.test, s.seed); err != nil {
		return err
	}
	for _, c := range distinct.Of(trials, func(t *trial) Case { return t.Case }) {
		for _, policy := range r.Options.Policies {
			r.report(c, policy, ready)
		}
	}
	return nil
}

// parts returns the candidates of a choice, or else the policy itself.
func parts(p surrogate.Policy) []surrogate.Policy {
	choice, ok := p.(*surrogate.Choice)
	if !ok || len(choice.Candidates()) == 0 {
		return []surrogate.Policy{p}
	}
	var candidates []surrogate.Policy
	for _, c := range choice.Candidates() {
		candidates = append(candidates, c)
	}
	return candidates
}

// samePolicy avoids ==, which panics on a user's type that holds a function.
func samePolicy(a, b surrogate.Policy) bool {
	x, _ := a.(*surrogate.Features)
	y, _ := b.(*surrogate.Features)
	return x == y && a.Name() == b.Name()
}

// fitted lists what must be fitted, so that a choice shares its candidates' work.
func fitted(policies []surrogate.Policy) (needed []surrogate.Policy) {
	for _, policy := range policies {
		for _, p := range parts(policy) {
			if !slices.ContainsFunc(needed, func(q surrogate.Policy) bool { return samePolicy(p, q) }) {
				needed = append(needed, p)
			}
		}
	}
	return needed
}

func width(p surrogate.Policy) int {
	if f, ok := p.(*surrogate.Features); ok {
		return len(f.Columns())
	}
	return 0
}

// fit sets the trial's rule and local scores.
func (r *Result) fit(t *trial) error {
	rule, err := t.policy.Fit(t.train, t.validation)
	t.local.BalancedAccuracy = math.NaN()
	if _, forecastOnly := rule.(surrogate.Persistence); err == nil && !forecastOnly {
		t.local, err = t.test.Score(rule, r.Options.Observe)
	}
	if errors.Is(err, surrogate.ErrNoGraph) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("policy %q (%s): %w", t.policy.Name(), t.Case, err)
	}
	if fit, ok := rule.(*surrogate.Fit); ok && fit.Setting == "" && t.Setting != Frozen {
		rule = r.label(t.Case, *fit)
	}
	t.rule = rule
	t.adapted, err = adapt(rule, t.test, r.Options.Observe)
	return err
}

// adapt returns the rule of each test episode, once the prefixes have been observed.
func adapt(rule surrogate.Rule, test *surrogate.Sample, observe int) (map[*data.Episode]surrogate.Rule, error) {
	episodes := test.Episodes()
	rules, err := surrogate.Adapt(rule, episodes, observe)
	adapted := make(map[*data.Episode]surrogate.Rule, len(rules))
	for k, rule := range rules {
		adapted[episodes[k]] = rule
	}
	return adapted, err
}

// label returns the fit with a record of where it was made.
func (r *Result) label(c Case, fit surrogate.Fit) *surrogate.Fit {
	fit.Model, fit.Mode, fit.Setting, fit.Seed, fit.Source = c.Model, c.Mode, string(c.Setting), c.Seed, r.Source
	return &fit
}

// report adds the policy's evaluation in a case: for a choice, its winner's.
func (r *Result) report(c Case, policy surrogate.Policy, ready []*trial) {
	var best *trial
	for _, p := range parts(policy) {
		k := slices.IndexFunc(ready, func(t *trial) bool { return t.Case == c && samePolicy(t.policy, p) })
		if k >= 0 && (best == nil || validationLoss(ready[k]) < validationLoss(best)) {
			best = ready[k]
		}
	}
	if best == nil {
		r.doubts = append(r.doubts, doubt{c, policy.Name(), "skipped: the policy needs graphs, and some episodes have none"})
		return
	}
	e := best.evaluation(policy.Name())
	if fit := e.Fit(); fit != nil && !r.Options.WithinQuestion && slices.ContainsFunc(best.test.Questions(), fit.Saw) {
		r.doubts = append(r.doubts, doubt{c, e.Policy, "not a held-out test: the fit was trained or validated on some of these questions"})
	}
	if math.IsInf(e.LogLoss, 1) {
		r.doubts = append(r.doubts, doubt{c, e.Policy, "infinite log loss: the rule gave probability 0 to something that happened"})
	}
	r.Evaluations = append(r.Evaluations, e)
}

func validationLoss(t *trial) float64 {
	return Evaluation{rule: t.rule}.Fit().ValidationLoss
}

func (t *trial) evaluation(name string) Evaluation {
	e := Evaluation{Case: t.Case, Policy: name, BalancedAccuracy: t.local.BalancedAccuracy, Outside: t.local.Outside, rule: t.rule}
	var floor, coverage mean
	questions := t.test.Questions()
	slices.Sort(questions)
	for _, q := range questions {
		scores := t.collective[q].scores()
		if scores.LogLoss = t.local.LogLoss[q]; t.local.LogLoss == nil {
			scores.LogLoss = math.NaN()
		}
		e.Questions = append(e.Questions, Question{q, scores})
		e.add(scores, 1/float64(len(questions)))
		floor.add(t.collective[q].floor.value())
		coverage.add(t.collective[q].coverage.value())
	}
	e.NoiseFloor, e.Coverage = floor.value(), coverage.value()
	return e
}

// mean is a running mean that passes over NaN.
type mean struct{ sum, n float64 }

func (m *mean) add(v float64) {
	if !math.IsNaN(v) {
		m.sum, m.n = m.sum+v, m.n+1
	}
}

func (m *mean) value() float64 { return m.sum / m.n }

// questionMean averages the configurations of one question.
type questionMean struct {
	sum             Scores
	configurations  float64
	floor, coverage mean
}

func (q *questionMean) scores() (s Scores) {
	s.add(q.sum, 1/q.configurations)
	return s
}
