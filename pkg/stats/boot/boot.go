// Package boot gives intervals over independent units: a cluster bootstrap, a
// stratified t interval and Wilson's interval.
//
// A unit is whatever was sampled independently: a question, a family of
// prompts, a base trajectory. Reduce the data to one value per unit first.
package boot

import (
	"math"
	"slices"
	"sync"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/kernel"
	"github.com/agentdyn/agentdyn/internal/seed"
)

// maxPicks bounds units × draws, and so the memory of a [Resamples], to 1 GiB.
const maxPicks = 1 << 28

// Options configure [Resample].
type Options struct {
	Draws  int      // 0 means 10,000
	Seed   int64    // with the strata, it fixes the draws
	Strata []string // one label per unit, or nil; units are drawn within their stratum, if each has two or more
}

// Resamples are draws of whole units with replacement. One set can serve many
// statistics, which are then resampled together.
type Resamples struct {
	units  int
	picks  []int32
	counts func() []float64 // see countMatrix
}

// Resample draws units out of units, o.Draws times.
func Resample(units int, o Options) (*Resamples, error) {
	if o.Draws == 0 {
		o.Draws = 10_000
	}
	if units < 1 || o.Draws < 1 || units > maxPicks/o.Draws {
		return nil, input.Errorf("boot: cannot resample %d units %d times; both must be positive and their product at most %d", units, o.Draws, maxPicks)
	}
	strata, err := stratify(units, o.Strata)
	if err != nil {
		return nil, err
	}
	rng := seed.Rand(o.Seed, "bootstrap")
	picks := make([]int32, 0, units*o.Draws)
	for range o.Draws {
		for _, members := range strata {
			for range members {
				picks = append(picks, members[rng.IntN(len(members))])
			}
		}
	}
	r := &Resamples{units: units, picks: picks}
	r.counts = sync.OnceValue(r.countMatrix)
	return r, nil
}

// countMatrix holds how often each draw picks each unit, so that means are one
// product on the vector kernel. It is nil where it would be large.
func (r *Resamples) countMatrix() []float64 {
	if len(r.picks) > 1<<22 {
		return nil
	}
	counts := make([]float64, len(r.picks)+kernel.Block*r.units)
	for draw := range r.Draws() {
		for _, unit := range r.Units(draw) {
			counts[kernel.Index(draw, int(unit), r.units)]++
		}
	}
	return counts
}

// stratify lists each stratum's units, in order of first appearance. A stratum
// of one unit would hide its variance, so then all units form one stratum.
func stratify(units int, labels []string) ([][]int32, error) {
	if labels == nil {
		labels = make([]string, units)
	}
	if len(labels) != units {
		return nil, input.Errorf("boot: %d strata labels for %d units; give one per unit, or none", len(labels), units)
	}
	var strata [][]int32
	index := map[string]int{}
	for unit, label := range labels {
		k, seen := index[label]
		if !seen {
			k, index[label] = len(strata), len(strata)
			strata = append(strata, nil)
		}
		strata[k] = append(strata[k], int32(unit))
	}
	if len(strata) > 1 && slices.ContainsFunc(strata, func(members []int32) bool { return len(members) < 2 }) {
		return stratify(units, nil)
	}
	return strata, nil
}

// Draws returns the number of resamples.
func (r *Resamples) Draws() int { return len(r.picks) / r.units }

// Units returns the units of one resample, repeats included. Do not change the slice.
func (r *Resamples) Units(draw int) []int32 { return r.picks[draw*r.units : (draw+1)*r.units] }

// Means returns the mean of values, one per unit, in each resample.
func (r *Resamples) Means(values []float64) ([]float64, error) {
	if len(values) != r.units {
		return nil, input.Errorf("boot: %d values for %d units; give one per unit", len(values), r.units)
	}
	means := make([]float64, (r.Draws()+kernel.Block-1)/kernel.Block*kernel.Block)
	if counts := r.counts(); counts != nil && !slices.ContainsFunc(values, func(v float64) bool { return math.IsInf(v, 0) || math.IsNaN(v) }) {
		kernel.Linear(means, counts, values)
	} else {
		for k, unit := range r.picks {
			means[k/r.units] += values[unit]
		}
	}
	means = means[:r.Draws()]
	for draw := range means {
		means[draw] /= float64(r.units)
	}
	return means, nil
}

// MeanInterval is the [Percentile] interval of [Resamples.Means]. It is too
// narrow with few units: a 95% interval over 6 covers about 86%. It returns
// [ErrTooFew] for a single unit.
func (r *Resamples) MeanInterval(values []float64, level float64) (Interval, error) {
	if r.units < 2 {
		return undefined, tooFew(r.units)
	}
	means, err := r.Means(values)
	if err != nil {
		return undefined, err
	}
	return percentileInPlace(means, level)
}
