package fidelity

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

// heldOut returns a policy's score on each question of one cell, averaged over
// the splits that held it out, in the order of the statements.
func heldOut(r *Result, policy string, m Metric) []float64 {
	means := map[string]*mean{}
	for _, e := range r.Only(policy).Evaluations {
		for _, q := range e.Questions {
			if means[q.Statement] == nil {
				means[q.Statement] = &mean{}
			}
			means[q.Statement].add(q.Get(m))
		}
	}
	var scores []float64
	for _, q := range slices.Sorted(maps.Keys(means)) {
		scores = append(scores, means[q].value())
	}
	return scores
}

// halfWidth is that of the 'level' t interval for the mean of values, or NaN.
func halfWidth(values []float64, level float64) float64 {
	iv, _ := boot.StratifiedT(values, nil, level) // NaN limits say that there are too few
	return (iv.Hi - iv.Lo) / 2
}

// find weighs the evidence of one cell's evaluations.
func (c Claim) find(r *Result, level float64) Finding {
	name := c.Policy.Name()
	errors := heldOut(r, name, c.Target)
	f := Finding{
		Ruling: Unresolved, Error: Spread(errors).Mean(), Questions: len(errors), Spread: r.Spread(c.Setting, name, c.Target),
		LogLoss: Spread(heldOut(r, name, LogLoss)).Mean(),
	}
	var coverage, floor mean
	for _, e := range r.Only(name).Evaluations {
		coverage.add(e.Coverage)
		floor.add(e.NoiseFloor)
	}
	f.Coverage, f.NoiseFloor = coverage.value(), floor.value()
	for _, p := range c.policies()[1:] {
		if theirs := heldOut(r, p.Name(), c.Target); len(theirs) == len(errors) {
			b := Baseline{Policy: p.Name(), Error: Spread(theirs).Mean(), LogLoss: Spread(heldOut(r, p.Name(), LogLoss)).Mean()}
			for k := range theirs {
				theirs[k] -= errors[k]
			}
			b.Gain, _ = boot.StratifiedT(theirs, nil, 0.95) // NaN limits say that there are too few
			f.Baselines = append(f.Baselines, b)
		}
	}

	// Over J splits the variance of the mean is s²(1/J + test/rest), and not s²/J.
	const testToRest = 3.0 / 7
	half := halfWidth(errors, level)
	if overSplits := halfWidth(f.Spread, level) * math.Sqrt(1+float64(len(f.Spread))*testToRest); overSplits > half {
		half = overSplits
	}
	f.Lo, f.Hi = f.Error-half, f.Error+half
	if c.Target != FairMSE {
		f.Lo = max(f.Lo, 0)
	}
	c.decide(&f, half)
	return f
}

// noisy reports whether the replicas' own noise exceeds the tolerance.
func (c Claim) noisy(f *Finding) bool { return c.Target == MAE && f.NoiseFloor > c.Tolerance }

func (c Claim) decide(f *Finding, half float64) {
	beyond := c.Tolerance
	if c.noisy(f) {
		beyond += f.NoiseFloor
	}
	switch enough := f.Questions >= fewestQuestions; {
	case enough && f.Hi <= c.Tolerance:
		f.Ruling = Fit
	case enough && f.Lo > beyond:
		f.Ruling = NotFit
	default:
		// The half-width shrinks with the square root of the number of questions.
		gap := max(c.Tolerance-f.Error, f.Error-beyond)
		if needed := float64(f.Questions) * half * half / (gap * gap); gap > 0 && needed < 1e5 {
			f.Needed = max(int(math.Ceil(needed)), fewestQuestions, f.Questions+1)
		}
	}
}

// advice says what to collect or try next.
func (c Claim) advice(f Finding) (steps []string) {
	add := func(when bool, format string, args ...any) {
		if when {
			steps = append(steps, fmt.Sprintf(format, args...))
		}
	}
	open := f.Ruling == Unresolved
	add(open && f.Needed > 0, "Collect more questions: about %d in all would settle it, if the error stays as it is (%d were tested).", f.Needed, f.Questions)
	add(open && f.Needed == 0 && f.Questions < fewestQuestions, "Collect more questions: a ruling needs %d, and %d were tested.", fewestQuestions, f.Questions)
	add(open && f.Needed == 0 && f.Questions >= fewestQuestions && !c.noisy(&f), "The error is too near the tolerance for more questions to settle it.")
	add(c.noisy(&f), "Collect more replicas: their own noise, %.3f, is beyond the tolerance. About %.0f times as many would bring it to half the tolerance.",
		f.NoiseFloor, math.Ceil(4*f.NoiseFloor*f.NoiseFloor/(c.Tolerance*c.Tolerance)))
	add(f.Questions > 0 && math.IsNaN(f.NoiseFloor), "Collect two or more replicas of each question and graph: with one, the surrogate's error cannot be told from noise.")
	for _, b := range f.Baselines {
		add(b.Gain.Hi < 0, "The simpler policy %s forecasts better (%.3f against %.3f).", b.Policy, b.Error, f.Error)
	}
	add(f.Ruling != Fit && c.Observe == 0, "Try paying for one round of each episode, and forecasting the rest with the policy latent (--observe 1 --policy latent).")
	add(f.Coverage < 0.8, "Do not quote its bands: the 90%% band holds %.0f%% of the observed values.", 100*f.Coverage)
	add(f.Ruling == Fit, "This holds for new questions like these, at the sizes, graphs and horizon tested. Test again before changing any of them.")
	return steps
}
