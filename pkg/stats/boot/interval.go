package boot

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/agentdyn/agentdyn/internal/input"
)

// ErrTooFew means that there are too few units for an interval.
var ErrTooFew = errors.New("too few units")

// Interval is a two-sided confidence interval. Beside an error its limits are NaN.
type Interval struct{ Lo, Hi float64 }

var undefined = Interval{math.NaN(), math.NaN()}

// Excludes reports whether v lies outside the interval. NaN limits exclude nothing.
func (iv Interval) Excludes(v float64) bool { return v < iv.Lo || v > iv.Hi }

func tooFew(units int) error {
	return input.Errorf("boot: an interval needs 2 or more units, got %d: %w", units, ErrTooFew)
}

func checkLevel(level float64) error {
	if level > 0 && level < 1 {
		return nil
	}
	return input.Errorf("boot: the level is %v; give a number between 0 and 1, such as 0.95", level)
}

// StratifiedT is Student's interval for the mean of values, one per unit:
//
//	mean ± t(ν)·√V,  V = Σ_h v_h,  v_h = n_h·s_h²/n²,  ν = V² / Σ_h v_h²/(n_h-1)
//
// where stratum h has n_h of the n units and unbiased variance s_h², and ν is
// Satterthwaite's. With nil strata, or if a stratum has a single unit, it is
// the ordinary t interval. It returns [ErrTooFew] for fewer than 2 values.
func StratifiedT(values []float64, strata []string, level float64) (Interval, error) {
	if err := checkLevel(level); err != nil {
		return undefined, err
	}
	if len(values) < 2 {
		return undefined, tooFew(len(values))
	}
	groups, err := stratify(len(values), strata)
	if err != nil {
		return undefined, err
	}
	n := float64(len(values))
	var mean, variance, spread float64
	for _, members := range groups {
		size := float64(len(members))
		var sum, squares float64
		for _, unit := range members {
			sum += values[unit]
		}
		for _, unit := range members {
			d := values[unit] - sum/size
			squares += d * d
		}
		v := size * squares / (size - 1) / (n * n)
		mean += sum / n
		variance += v
		spread += v * v / (size - 1)
	}
	if math.IsNaN(variance) || math.IsInf(spread, 0) {
		return undefined, input.Errorf("boot: a value is NaN or infinite; leave that unit out")
	}
	if spread == 0 {
		return Interval{mean, mean}, nil
	}
	half := criticalT(variance*variance/spread, level) * math.Sqrt(variance)
	return Interval{mean - half, mean + half}, nil
}

// criticalT solves P(|T| ≤ t) = level for Student's T with df degrees of freedom.
func criticalT(df, level float64) float64 {
	x := mathext.InvRegIncBeta(df/2, 0.5, 1-level)
	return math.Sqrt(df * (1 - x) / x)
}

// Wilson is the score interval for a proportion, from k successes in n
// independent trials. See Wilson (1927).
func Wilson(k, n int, level float64) (Interval, error) {
	if err := checkLevel(level); err != nil {
		return undefined, err
	}
	if n < 1 || k < 0 || k > n {
		return undefined, input.Errorf("boot: %d successes in %d trials; give 1 or more trials and 0 ≤ successes ≤ trials", k, n)
	}
	z := math.Sqrt2 * math.Erfinv(level)
	lower := func(k float64) float64 {
		if k == 0 {
			return 0
		}
		trials := float64(n)
		return (k + z*z/2 - z*math.Sqrt(k*(trials-k)/trials+z*z/4)) / (trials + z*z)
	}
	return Interval{lower(float64(k)), 1 - lower(float64(n-k))}, nil
}
