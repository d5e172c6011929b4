package tipping

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

const level = 0.95

// Estimate is a number with its 95% interval over questions. The limits are NaN
// with a single question.
type Estimate struct {
	Value float64
	boot.Interval
}

// String gives the value and its interval to two decimals.
func (e Estimate) String() string {
	switch {
	case math.IsNaN(e.Value):
		return "not available"
	case math.IsNaN(e.Lo):
		return fmt.Sprintf("%.2f (no interval)", e.Value)
	}
	return fmt.Sprintf("%.2f (95%% interval %.2f to %.2f)", e.Value, e.Lo, e.Hi)
}

func (e Estimate) within(lo, hi float64) Estimate {
	clip := func(v float64) float64 { return min(max(v, lo), hi) }
	return Estimate{clip(e.Value), boot.Interval{Lo: clip(e.Lo), Hi: clip(e.Hi)}}
}

// replicates is one statistic: first from all questions, and then with each fold
// left out of both the fit and the starts.
type replicates []float64

// replicates is their number. A single fold cannot be left out.
func (p *panel) replicates() int {
	if p.folds < 2 {
		return 1
	}
	return 1 + p.folds
}

// mean averages value over the starts of a question, and then over questions.
func (p *panel) mean(value func(start, rule int) float64) replicates {
	r := make(replicates, p.replicates())
	for rule := range r {
		var sum, weight float64
		for k, s := range p.starts {
			if rule != 1+s.fold {
				sum, weight = sum+s.weight*value(k, rule), weight+s.weight
			}
		}
		r[rule] = sum / weight
	}
	return r
}

// estimate gives the delete-a-group jackknife interval over G folds:
//
//	θ ± t(G−1)·√((G−1)/G · Σ_g (θ_g − mean θ_g)²)
func (r replicates) estimate() Estimate {
	pseudo := make([]float64, len(r)-1) // Tukey's pseudo-values, but for a constant and a sign
	for g := range pseudo {
		pseudo[g] = float64(len(pseudo)-1) * r[1+g]
	}
	iv, _ := boot.StratifiedT(pseudo, nil, level) // NaN limits say that there is no interval
	half := (iv.Hi - iv.Lo) / 2
	return Estimate{r[0], boot.Interval{Lo: r[0] - half, Hi: r[0] + half}}
}

// share is estimate for a proportion. Where every question gives 0, or every one
// gives 1, the jackknife sees no doubt, and Wilson's interval over questions stands in.
func (p *panel) share(r replicates) Estimate {
	e := r.estimate().within(0, 1)
	if all := math.Round(e.Value); p.folds > 1 && math.Abs(e.Value-all) < 1e-12 {
		e.Value = all
		e.Interval, _ = boot.Wilson(int(all)*p.questions, p.questions, level) // the counts are valid
	}
	return e
}

// gap estimates an observed rate less its prediction. A few episodes can agree by
// luck, so the interval is at least that of independent outcomes with the
// predicted chances p: ±1.96·√Σ w²·p(1−p), where the starts' weights w sum to 1.
func (p *panel) gap(observed func(start int) float64, predicted func(start, rule int) float64) Estimate {
	e := p.mean(func(k, rule int) float64 { return observed(k) - predicted(k, rule) }).estimate()
	variance := 0.0
	for k, s := range p.starts {
		w, chance := s.weight/float64(p.questions), predicted(k, 0)
		variance += w * w * max(0, chance*(1-chance))
	}
	half := max(e.Hi-e.Value, distuv.UnitNormal.Quantile((1+level)/2)*math.Sqrt(variance), 1e-9) // never rounding alone
	return Estimate{e.Value, boot.Interval{Lo: e.Value - half, Hi: e.Value + half}}.within(-1, 1)
}
