package dose

import (
	"maps"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/widen"
	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

// families holds one set of resamples, so that all statistics are resampled together.
type families struct {
	names     []string
	index     map[string]int
	resamples *boot.Resamples
	level     float64
}

func newFamilies[T any](items []T, family func(T) string, o Options) (f *families, err error) {
	f = &families{index: map[string]int{}, level: o.Level}
	for _, item := range items {
		f.index[family(item)] = 0
	}
	f.names = slices.Sorted(maps.Keys(f.index))
	for i, name := range f.names {
		f.index[name] = i
	}
	f.resamples, err = boot.Resample(len(f.names), boot.Options{Draws: o.Draws, Seed: o.Seed})
	return f, err
}

var unknown = boot.Interval{Lo: math.NaN(), Hi: math.NaN()}

// bootstrap returns a statistic of all the families, and its widened percentile
// interval. Draws in which it is undefined are skipped; one family gives none.
func (f *families) bootstrap(statistic func(drawn []int32) float64) (float64, boot.Interval) {
	all := make([]int32, len(f.names))
	for i := range all {
		all[i] = int32(i)
	}
	value := statistic(all)
	if len(all) < 2 || math.IsNaN(value) {
		return value, unknown
	}
	var draws []float64
	for draw := range f.resamples.Draws() {
		if v := statistic(f.resamples.Units(draw)); !math.IsNaN(v) {
			draws = append(draws, v)
		}
	}
	interval, _ := boot.Percentile(draws, widen.Level(f.level, len(all))) // NaN limits if there are no draws
	return value, interval
}

// term is a rate in a contrast.
type term struct {
	weight   float64
	byFamily []count
	trials   int // how many of them are independent, if not all
}

func (r *Result) term(t *tally, weight float64, m measure) term {
	out := term{weight: weight, byFamily: t.byFamily(m, r.Families)}
	if m == floorKey { // pairs share runs: m runs make only m/2 independent pairs
		out.trials = t.floorRuns / 2
	}
	return out
}

func (t term) pooled(drawn []int32) (sum count) {
	for _, family := range drawn {
		sum = count{sum.n + t.byFamily[family].n, sum.k + t.byFamily[family].k}
	}
	return sum
}

// wilson returns the term's rate and its Wilson interval.
func (t term) wilson(level float64) (float64, boot.Interval) {
	var sum count
	for _, c := range t.byFamily {
		sum = count{sum.n + c.n, sum.k + c.k}
	}
	n := sum.n
	if t.trials > 0 {
		n = t.trials
	}
	interval, _ := boot.Wilson(int(math.Round(sum.rate()*float64(n))), n, level) // NaN limits without trials
	return sum.rate(), interval
}

// contrast estimates Σ weight·rate. Its interval spans the family bootstrap's
// and the one that binomial noise alone gives, which adds the terms' Wilson
// margins in quadrature. See Newcombe (1998) and Zou, Huang and Zhang (2009).
func (f *families) contrast(terms ...term) (float64, boot.Interval) {
	value, clustered := f.bootstrap(func(drawn []int32) (sum float64) {
		for _, t := range terms {
			sum += t.weight * t.pooled(drawn).rate()
		}
		if math.Abs(sum) < 1e-12 { // rates that cancel leave rounding, which must not count as a sign
			return 0
		}
		return sum
	})
	var below, above float64
	for _, t := range terms {
		rate, limits := t.wilson(f.level)
		a, b := t.weight*(limits.Lo-rate), t.weight*(limits.Hi-rate)
		below, above = math.Hypot(below, min(a, b)), math.Hypot(above, max(a, b))
	}
	interval := boot.Interval{Lo: value - below, Hi: value + above}
	if !math.IsNaN(clustered.Lo) {
		interval = boot.Interval{Lo: min(interval.Lo, clustered.Lo), Hi: max(interval.Hi, clustered.Hi)}
	}
	return value, interval
}
