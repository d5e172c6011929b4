package fidelity

import (
	"fmt"
	"math"
	"slices"
)

// Spread is one quantity under each split. The splits overlap, so they are not
// replications: the spread shows how much a single split is luck, and is not a
// confidence interval.
type Spread []float64

// Mean returns the mean over splits, or NaN if there is none.
func (s Spread) Mean() float64 {
	var m mean
	for _, v := range s {
		m.add(v)
	}
	return m.value()
}

// Min returns the least value, or NaN if there is none.
func (s Spread) Min() float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return slices.Min(s)
}

// Max returns the greatest value, or NaN if there is none.
func (s Spread) Max() float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return slices.Max(s)
}

// String gives the mean and, over several splits, the range.
func (s Spread) String() string {
	if len(s) < 2 {
		return fmt.Sprintf("%.3f", s.Mean())
	}
	return fmt.Sprintf("%.3f (from %.3f to %.3f over %d splits)", s.Mean(), s.Min(), s.Max(), len(s))
}

// Positive counts the splits with a value above 0.
func (s Spread) Positive() (n int) {
	for _, v := range s {
		if v > 0 {
			n++
		}
	}
	return n
}

// Spread returns a policy's score in one setting under each split. Over several
// cells it averages the models within a question, and then the questions.
func (r *Result) Spread(s Setting, policy string, m Metric) Spread {
	return overSplits(r.pooled(s, policy), func(sc scope) float64 {
		return sc.byQuestion([]string{policy}, func(e []*Evaluation, k int) float64 { return e[0].Questions[k].Get(m) }).mean()
	})
}

// Reductions returns a pair's pooled reduction in one setting under each split.
func (r *Result) Reductions(s Setting, pair Pair, m Metric) Spread {
	return overSplits(r.pooled(s, pair.A, pair.B), func(sc scope) float64 { return sc.contrast(pair, m).Reduction })
}

// Best returns the policy with the least mean score over splits in one setting,
// or "" if none has the score. It is chosen on the test episodes, so its own
// score flatters it.
func (r *Result) Best(s Setting, m Metric) (best string) {
	least := math.Inf(1)
	for _, policy := range r.Policies() {
		if score := r.Spread(s, policy, m).Mean(); score < least {
			best, least = policy, score
		}
	}
	return best
}

// NoiseFloor returns [Evaluation.NoiseFloor] in one setting under each split,
// pooled like [Result.Spread].
func (r *Result) NoiseFloor(s Setting) Spread {
	if len(r.Evaluations) == 0 {
		return nil
	}
	return r.pooledBy(s, r.Evaluations[0].Policy, func(e *Evaluation) float64 { return e.NoiseFloor })
}

// Coverage returns a policy's [Evaluation.Coverage] in one setting under each
// split, pooled like [Result.Spread].
func (r *Result) Coverage(s Setting, policy string) Spread {
	return r.pooledBy(s, policy, func(e *Evaluation) float64 { return e.Coverage })
}

func (r *Result) pooledBy(s Setting, policy string, value func(*Evaluation) float64) Spread {
	return overSplits(r.pooled(s, policy), func(sc scope) float64 {
		return sc.byQuestion([]string{policy}, func(e []*Evaluation, _ int) float64 { return value(e[0]) }).mean()
	})
}

func overSplits(scopes []scope, value func(scope) float64) (spread Spread) {
	for _, sc := range scopes {
		if v := value(sc); !math.IsNaN(v) {
			spread = append(spread, v)
		}
	}
	return spread
}

// Reversals counts the cells and splits of a setting in which the pair's second
// policy has the lower log loss, and among those, the higher MAE.
func (r *Result) Reversals(s Setting, pair Pair) (betterLocally, worseCollectively, of int) {
	local, collective := r.Gains(s, pair)
	for k := range local {
		if local[k] > 0 && collective[k] < 0 {
			worseCollectively++
		}
	}
	return Spread(local).Positive(), worseCollectively, len(local)
}

// Gains returns a pair's reductions in log loss and in MAE, for each cell and
// split of a setting in which both policies were evaluated.
func (r *Result) Gains(s Setting, pair Pair) (local, collective []float64) {
	for _, sc := range r.scopes() {
		if a, b := sc.cells[0].of(pair.A), sc.cells[0].of(pair.B); sc.Cell != Pooled && sc.Setting == s && a != nil && b != nil {
			local, collective = append(local, a.LogLoss-b.LogLoss), append(collective, a.MAE-b.MAE)
		}
	}
	return local, collective
}
