package tipping

import (
	"slices"

	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

// stubborn is [surrogate.Persistence] as a logistic rule, which stays on the vector
// kernels when agents are held. No variate is large enough to move it.
var stubborn = &surrogate.Fit{Policy: "persistence", Columns: []surrogate.Column{surrogate.Own}, Weights: []float64{50}}

// fit fits the policy to every question, and then without each fold.
func (p *panel) fit(policy surrogate.Policy) error {
	all, err := surrogate.NewSample(p.kept)
	if err != nil {
		return err
	}
	without := map[string]int{} // the rule that does not see each question
	for _, s := range p.starts {
		without[s.Question] = 1 + s.fold
	}
	p.rules = make([]surrogate.Rule, p.replicates())
	err = parallel.For(len(p.rules), func(k int) (err error) {
		train := all.Where(func(e *data.Episode) bool { return k == 0 || without[e.Question] != k })
		p.rules[k], err = policy.Fit(parts(train, policy))
		if _, still := p.rules[k].(surrogate.Persistence); still {
			p.rules[k] = stubborn
		}
		return err
	})
	if err != nil {
		return err
	}
	if _, given := policy.(*surrogate.Fit); given {
		p.warn("The rule was given and not fitted here, so the intervals leave out the error in its weights.")
	}
	if fit, logistic := p.rules[0].(*surrogate.Fit); logistic {
		for _, note := range fit.Notes {
			p.warn("Policy %s: %s.", policy.Name(), note)
		}
	}
	return nil
}

// parts divides a sample for a policy. A plain logistic one is validated on its own
// training episodes, so it takes its weakest penalty and no split adds its luck.
// Any other is validated on about a fifth of the episodes, if there are enough.
func parts(all *surrogate.Sample, policy surrogate.Policy) (train, validation *surrogate.Sample) {
	if _, plain := policy.(*surrogate.Features); plain {
		return all, all
	}
	validates := func(e *data.Episode) bool { return seed.Derive(0, "validation", e.ID)%5 == 0 }
	train, validation = all.Where(func(e *data.Episode) bool { return !validates(e) }), all.Where(validates)
	if len(train.Episodes()) == 0 || len(validation.Episodes()) == 0 {
		return all, all
	}
	return train, validation
}

// adapted returns the rules of each chosen episode, once they have seen all the
// episodes of its question up to a state. Only adaptive rules change.
func (p *panel) adapted(state int) (map[*data.Episode][]surrogate.Rule, error) {
	given := make([][]surrogate.Rule, len(p.rules))
	err := parallel.For(len(given), func(k int) (err error) {
		given[k], err = surrogate.Adapt(p.rules[k], p.kept, state)
		return err
	})
	if err != nil {
		return nil, err
	}
	rules := map[*data.Episode][]surrogate.Rule{}
	for _, e := range slices.Concat(p.chosen...) {
		rules[e] = make([]surrogate.Rule, len(given))
	}
	for at, e := range p.kept {
		for k := range rules[e] {
			rules[e][k] = given[k][at]
		}
	}
	return rules, nil
}
