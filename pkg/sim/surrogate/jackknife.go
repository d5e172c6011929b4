package surrogate

import (
	"math"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

// Weight is one coefficient with its 95% interval.
type Weight struct {
	Column string
	Value  float64
	boot.Interval
}

// Intervals gives the intercept and each weight a 95% jackknife interval over
// the G questions of train, the sample that f was fitted on. It refits without
// each question at the same λ, and takes
//
//	w ± t(G−1)·√((G−1)/G · Σ_g (w_g − mean w_g)²)
//
// The intervals are for the penalised weights. With one question they are NaN.
func (f *Fit) Intervals(train *Sample) ([]Weight, error) {
	if err := f.usableOn(train); err != nil {
		return nil, err
	}
	if f.Lambda <= 0 || f.Leans != nil {
		return nil, input.Errorf("fit %q has no intervals; they are for plain logistic policies that were fitted here", f.Policy)
	}
	questions := train.Questions()
	if len(questions) < 2 {
		questions = nil
	}
	without := make([][]float64, len(questions))
	err := parallel.For(len(questions), func(k int) error {
		refit := *f
		path, err := refit.solve(train.Where(func(e *data.Episode) bool { return e.Question != questions[k] }), []float64{f.Lambda})
		if err == nil {
			without[k] = path[0]
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	weights := make([]Weight, 1+len(f.Columns))
	for j, w := range f.coefficients() {
		pseudo := make([]float64, len(without)) // Tukey's pseudo-values, but for a constant
		for k := range pseudo {
			pseudo[k] = float64(len(without)-1) * without[k][j]
		}
		iv, _ := boot.StratifiedT(pseudo, nil, 0.95) // NaN limits say that there are too few
		half := math.Abs(iv.Hi-iv.Lo) / 2
		weights[j] = Weight{"intercept", w, boot.Interval{Lo: w - half, Hi: w + half}}
		if j > 0 {
			weights[j].Column = f.Columns[j-1].String()
		}
	}
	return weights, nil
}
