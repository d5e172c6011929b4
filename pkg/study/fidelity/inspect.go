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
	if r.dataset == nil {
		return samples{}, errNoEpisodes
	}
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
	rules, err := adapt(e.rule, s.test, r.Options.Observe)
	if err != nil {
		return nil, err
	}
	groups := configurations(s.test.Episodes())
	forecasts := make([]Forecast, len(groups))
	return forecasts, parallel.With(len(groups), func(f *forecaster, k int) error {
		forecasts[k] = Forecast{groups[k], make([][]float64, groups[k][0].Rounds+1)}
		for _, replica := range groups[k] {
			paths, err := f.rollOut([]surrogate.Rule{rules[replica]}, replica, c.Seed, &r.Options)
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
	s, err := r.samplesOf(c)
	if err != nil {
		return nil, err
	}
	rules := make([]map[*data.Episode]surrogate.Rule, len(policies))
	for k, policy := range policies {
		e, err := r.Find(c, policy)
		if err != nil {
			return nil, err
		}
		if rules[k], err = adapt(e.rule, s.test, r.Options.Observe); err != nil {
			return nil, err
		}
	}
	bins, probs := responseBins{}, make([]float64, len(rules))
	for _, e := range s.test.Episodes() {
		alone, err := surrogate.NewSample([]*data.Episode{e})
		if err != nil {
			return nil, err
		}
		alone.Between(r.Options.Observe, e.Rounds).Each(func(v *surrogate.View, next int8) {
			for k := range rules {
				probs[k] = rules[k][e].Prob(v)
			}
			bins.add(v, next, probs)
		})
	}
	var responses []Response
	for _, key := range slices.SortedFunc(maps.Keys(bins), func(a, b [3]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1], a[2]-b[2]) }) {
		responses = append(responses, *bins[key])
	}
	return responses, nil
}

// responseBins are keyed by the kind of tie, the agent's opinion and the sum.
type responseBins map[[3]int]*Response

func (bins responseBins) add(v *surrogate.View, next int8, probs []float64) {
	for side, senders := range [][]int32{v.Friendly(), v.Hostile()} {
		if len(senders) == 0 {
			continue
		}
		key := [3]int{side, int(v.Own(0)), int(v.Sum(senders, 0))}
		if bins[key] == nil {
			bins[key] = &Response{Own: key[1], Hostile: side == 1, Sum: key[2], Predicted: make([]float64, len(probs))}
		}
		bins[key].add(next, probs)
	}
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

// Focus is the case to look at first: the first cell, in the hardest setting
// that it supports, under the split of median MAE for graph (or else the first
// policy). One split may be lucky, and the median one is not.
func (r *Result) Focus() Case {
	if len(r.Evaluations) == 0 {
		return Case{}
	}
	cell := r.Where(func(e Evaluation) bool { return e.Cell == r.Evaluations[0].Cell })
	settings := cell.Settings()
	hardest := cell.Where(func(e Evaluation) bool { return e.Setting == settings[len(settings)-1] })
	policies := hardest.Policies()
	splits := hardest.Only(policies[max(0, slices.Index(policies, "graph"))]).Evaluations
	slices.SortStableFunc(splits, func(a, b Evaluation) int { return cmp.Compare(a.MAE, b.MAE) })
	return splits[len(splits)/2].Case
}
