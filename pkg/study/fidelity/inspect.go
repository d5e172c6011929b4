package fidelity

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

// samplesOf rebuilds the samples of a case.
func (r *Result) samplesOf(c Case) (samples, error) {
	cells, err := r.keptByCell()
	if err != nil {
		return samples{}, err
	}
	sample, err := surrogate.NewSample(cells[c.Cell])
	if err != nil {
		return samples{}, err
	}
	return r.split(c.Seed).cut(sample).in(c.Setting), nil
}

// Forecast is one test configuration with a policy's rollouts of it.
type Forecast struct {
	Replicas []*data.Episode
	// Means[t] holds m(t) of every rollout of every replica. Up to the last
	// observed state these are the replicas' own values.
	Means [][]float64
}

// Forecasts returns the rollouts behind a policy's collective scores in one case.
func (r *Result) Forecasts(c Case, policy string) ([]Forecast, error) {
	e, err := r.Find(c, policy)
	if err != nil {
		return nil, err
	}
	s, err := r.samplesOf(c)
	if err != nil {
		return nil, err
	}
	groups := configurations(s.test.Episodes())
	forecasts := make([]Forecast, len(groups))
	return forecasts, parallel.With(len(groups), func(f *forecaster, k int) error {
		forecasts[k] = Forecast{groups[k], make([][]float64, groups[k][0].Rounds+1)}
		for _, replica := range groups[k] {
			paths, err := f.rollOut([]surrogate.Rule{e.rule}, replica, c.Seed, &r.Options)
			if err != nil {
				return err
			}
			for t, means := range forecasts[k].Means {
				if t < paths[0].First {
					forecasts[k].Means[t] = append(means, slices.Repeat([]float64{replica.Mean(t)}, paths[0].Draws)...)
				} else {
					forecasts[k].Means[t] = append(means, paths[0].Means(t)...)
				}
			}
		}
		return nil
	})
}

// Weights returns a logistic policy's coefficients in one case, with 95%
// jackknife intervals over its training questions.
func (r *Result) Weights(c Case, policy string) ([]surrogate.Weight, error) {
	e, err := r.Find(c, policy)
	if err != nil {
		return nil, err
	}
	if e.Fit() == nil || c.Setting == Frozen {
		return nil, input.Errorf("policy %q was not fitted in this study; choose a logistic one that was", policy)
	}
	s, err := r.samplesOf(c)
	if err != nil {
		return nil, err
	}
	return e.Fit().Intervals(s.train)
}

// Response is how often agents in one situation next held +1.
type Response struct {
	Own         int  // the agent's opinion
	Hostile     bool // whether Sum is over hostile senders, or friendly ones
	Sum         int  // of those senders' opinions
	Transitions int
	Observed    float64
	Predicted   []float64 // each policy's mean probability on the same transitions
}

// Responses groups a case's test transitions by the agent's opinion and its
// senders' sum, and sets the observed rate beside each policy's.
func (r *Result) Responses(c Case, policies ...string) ([]Response, error) {
	rules := make([]surrogate.Rule, len(policies))
	for k, policy := range policies {
		e, err := r.Find(c, policy)
		if err != nil {
			return nil, err
		}
		rules[k] = e.rule
	}
	s, err := r.samplesOf(c)
	if err != nil {
		return nil, err
	}
	bins, probs := map[[3]int]*Response{}, make([]float64, len(rules))
	s.test.Each(func(v *surrogate.View, next int8) {
		for k, rule := range rules {
			probs[k] = rule.Prob(v)
		}
		for side, senders := range [][]int32{v.Friendly(), v.Hostile()} {
			if len(senders) == 0 || v.Round() < r.Options.Observe {
				continue
			}
			key := [3]int{side, int(v.Own(0)), int(v.Sum(senders, 0))}
			if bins[key] == nil {
				bins[key] = &Response{Own: key[1], Hostile: side == 1, Sum: key[2], Predicted: make([]float64, len(rules))}
			}
			bins[key].add(next, probs)
		}
	})
	var responses []Response
	for _, key := range slices.SortedFunc(maps.Keys(bins), func(a, b [3]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1], a[2]-b[2]) }) {
		responses = append(responses, *bins[key])
	}
	return responses, nil
}

// add updates the running means with one transition.
func (b *Response) add(next int8, probs []float64) {
	b.Transitions++
	n := float64(b.Transitions)
	b.Observed += (float64(next+1)/2 - b.Observed) / n
	for k, p := range probs {
		b.Predicted[k] += (p - b.Predicted[k]) / n
	}
}

// Focus is the case to look at first: the first split and cell, in the hardest
// setting that it supports.
func (r *Result) Focus() (focus Case) {
	for k, c := range r.Cases() {
		if k == 0 || c.Seed == focus.Seed && c.Cell == focus.Cell {
			focus = c
		}
	}
	return focus
}
