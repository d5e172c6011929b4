package transfer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/study/internal/ledger"
)

// Feedback asks through which columns a rollout's own errors come back to it.
// It reads recorded states that no forecast could, so it is not a forecast.
//
// Let e(c, l) be the simulated less the observed m, as a mean over draws and
// rounds, when the current columns c and the lagged columns l are each computed
// from generated (g) or observed (o) states. For each fit it gives
//
//	one-step  e(o,o)
//	current   ½[e(g,o) − e(o,o)] + ½[e(g,g) − e(o,g)]
//	lagged    ½[e(o,g) − e(o,o)] + ½[e(g,g) − e(g,o)]
//	total     e(g,g), which is the sum of those three
//
// Of the options it uses Draws and Seed.
func Feedback(fits []*surrogate.Fit, test *data.Dataset, o Options) (*Diagnostic, error) {
	o, err := o.withDefaults(collectiveDraws)
	if err != nil {
		return nil, err
	}
	if len(fits) == 0 || test == nil || slices.ContainsFunc(fits, func(f *surrogate.Fit) bool { return f == nil || f.Leans != nil }) {
		return nil, input.Errorf("feedback allocation needs test episodes, and one or more fits with no offset or latent intercept")
	}
	if err := test.Validate(); err != nil {
		return nil, err
	}
	episodes := test.Where((*data.Episode).Passes).Episodes
	if len(episodes) == 0 {
		return nil, input.Errorf("no test episode passes the audit; see 'agentdyn data audit'")
	}
	d := &Diagnostic{Title: "Signed error of m, by channel of feedback", Source: test.Source}
	for _, fit := range fits {
		all := make([]observation, len(episodes))
		err := parallel.For(len(all), func(k int) (err error) {
			all[k].question = ledger.Question{Mode: episodes[k].Mode, Statement: episodes[k].Question}
			all[k].values, err = allocate(fit, &episodes[k], surrogate.Rollout{Rounds: episodes[k].Rounds, Draws: o.Draws, Seed: o.Seed})
			return err
		})
		if err == nil {
			err = d.add(fit.Policy, []string{"one-step", "current", "lagged", "total"}, all)
		}
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

// allocate returns one episode's one-step, current, lagged and total errors.
func allocate(fit *surrogate.Fit, e *data.Episode, o surrogate.Rollout) ([]float64, error) {
	sample, errSample := surrogate.NewSample([]*data.Episode{e})
	start, errStart := surrogate.Observe(e, 0)
	_, errFit := fit.Fit(nil, nil)
	if err := cmp.Or(errSample, errStart, errFit); err != nil {
		return nil, err
	}
	lagged := func(c surrogate.Column) bool { return c.Builtin() && strings.Contains(c.String(), " lag ") }
	rules := []surrogate.Rule{
		fit,
		observing(fit, sample, lagged),
		observing(fit, sample, func(c surrogate.Column) bool { return !lagged(c) }),
		observing(fit, sample, func(surrogate.Column) bool { return true }),
	}
	forecasts, err := ledger.Predict(rules, start, 0, o) // all four meet the same luck
	if err != nil {
		return nil, err
	}
	var miss [4]float64
	for k, f := range forecasts {
		for t, draws := range f {
			miss[k] += (stat.Mean(draws, nil) - e.Mean(t+1)) / float64(len(f))
		}
	}
	gg, gO, oG, oo := miss[0], miss[1], miss[2], miss[3]
	return []float64{oo, (gO - oo + gg - oG) / 2, (oG - oo + gg - gO) / 2, gg}, nil
}

// observing returns the fit with some columns computed from the sample's one
// episode: their part of the logit becomes a column that looks it up.
func observing(fit *surrogate.Fit, sample *surrogate.Sample, observed func(surrogate.Column) bool) *surrogate.Fit {
	const scale = 1024 // keeps the probability far from 0 and 1, so that its logit is accurate
	recorded := &surrogate.Fit{Horizon: fit.Horizon, CapClock: fit.CapClock}
	mixed := &surrogate.Fit{Policy: fit.Policy, Horizon: fit.Horizon, CapClock: fit.CapClock, Intercept: fit.Intercept}
	for j, c := range fit.Columns {
		if observed(c) {
			recorded.Columns, recorded.Weights = append(recorded.Columns, c), append(recorded.Weights, fit.Weights[j]/scale)
		} else {
			mixed.Columns, mixed.Weights = append(mixed.Columns, c), append(mixed.Weights, fit.Weights[j])
		}
	}
	if len(recorded.Columns) == 0 {
		return fit
	}
	var logits []float64 // by round and agent
	sample.Each(func(v *surrogate.View, _ int8) {
		p := recorded.Prob(v)
		logits = append(logits, scale*math.Log(p/(1-p)))
	})
	lookUp := surrogate.Custom("observed", func(v *surrogate.View) float64 { return logits[v.Round()*v.Agents()+v.Index] })
	mixed.Columns, mixed.Weights = append(mixed.Columns, lookUp), append(mixed.Weights, 1)
	return mixed
}
