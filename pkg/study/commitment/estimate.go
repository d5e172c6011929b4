package commitment

import (
	"fmt"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

// alpha is the error rate of every interval, and of each task's search for steps.
const alpha = 0.05

// Estimate is a value with its interval. What cannot be computed is NaN.
type Estimate struct {
	Value, Lo, Hi float64
	N             int // the independent units: bases, or in a [Cell] branches
}

// String gives a form such as "0.42 [0.31, 0.53]".
func (e Estimate) String() string {
	switch {
	case math.IsNaN(e.Value):
		return "n/a"
	case math.IsNaN(e.Lo):
		return fmt.Sprintf("%.2f", e.Value)
	}
	return fmt.Sprintf("%.2f [%.2f, %.2f]", e.Value, e.Lo, e.Hi)
}

func missing() Estimate { return Estimate{Value: math.NaN(), Lo: math.NaN(), Hi: math.NaN()} }

// bounds are the least and greatest values that a measure can take.
type bounds struct{ lo, hi float64 }

var (
	rate       = bounds{0, 1}
	difference = bounds{-1, 1}
)

// unseen is q = 1 - α^(1/B): the largest share of bases of some other kind that
// B draws would all miss with probability α.
func unseen(bases int, alpha float64) float64 { return 1 - math.Pow(alpha, 1/float64(bases)) }

// estimator keeps one set of resamples per number of bases.
type estimator struct {
	options   boot.Options
	resamples map[int]*boot.Resamples
	err       error // the first failure
}

// mean averages one value per base, skipping NaN. Its interval at level 1-α is
// the percentile bootstrap of whole bases, widened to contain
//
//	[v - q(v - lo), v + q(hi - v)]
//
// with q from [unseen], since a bootstrap of equal values has no width.
func (e *estimator) mean(values []float64, limits bounds, alpha float64) Estimate {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(values) == 0 {
		return missing()
	}
	slices.Sort(values) // so that the order of rows in a file changes nothing
	v, q := average(values), unseen(len(values), alpha)
	estimate := Estimate{Value: v, Lo: v - q*(v-limits.lo), Hi: v + q*(limits.hi-v), N: len(values)}
	if values[0] == values[len(values)-1] {
		return estimate
	}
	interval, err := e.bootstrap(values, 1-alpha)
	if err != nil && e.err == nil {
		e.err = err
	}
	estimate.Lo, estimate.Hi = min(estimate.Lo, interval.Lo), max(estimate.Hi, interval.Hi)
	return estimate
}

func (e *estimator) bootstrap(values []float64, level float64) (boot.Interval, error) {
	resamples := e.resamples[len(values)]
	if resamples == nil {
		var err error
		if resamples, err = boot.Resample(len(values), e.options); err != nil {
			return boot.Interval{}, err
		}
		e.resamples[len(values)] = resamples
	}
	return resamples.MeanInterval(values, level)
}

// average is the mean of the values that are not NaN, rounded to 12 decimals so
// that thirds which cancel give 0.
func average(values []float64) float64 {
	sum, n := 0.0, 0.0
	for _, v := range values {
		if !math.IsNaN(v) {
			sum, n = sum+v, n+1
		}
	}
	return math.Round(sum/n*1e12)/1e12 + 0
}

func each[T any](items []T, value func(T) float64) []float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}
