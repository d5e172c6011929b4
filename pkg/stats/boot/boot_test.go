package boot_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

func ExampleStratifiedT() {
	gains := []float64{0.1, 0.4, -0.2, 0.3, 0.25, 0.05} // one per question
	iv, err := boot.StratifiedT(gains, nil, 0.95)
	fmt.Printf("%.3f to %.3f, resolved: %v, %v\n", iv.Lo, iv.Hi, iv.Excludes(0), err)
	// Output: -0.075 to 0.375, resolved: false, <nil>
}

// Expected values: SciPy's ttest_1samp, Welch's ttest_ind(a, -b) halved,
// binomtest().proportion_ci("wilson"), and numpy.percentile.
func TestIntervalsMatchSciPy(t *testing.T) {
	want := func(lo, hi float64) func(boot.Interval, error) {
		return func(got boot.Interval, err error) {
			t.Helper()
			if err != nil || !(math.Abs(got.Lo-lo) < 1e-9 && math.Abs(got.Hi-hi) < 1e-9) {
				t.Errorf("got %v, %v; want %v to %v", got, err, lo, hi)
			}
		}
	}
	six := []float64{.1, .4, -.2, .3, .25, .05}
	want(-0.20305243799194764, 0.5030524379919477)(boot.StratifiedT(six, nil, 0.99))
	want(-0.07507886943260386, 0.3750788694326038)(boot.StratifiedT(six, []string{"a", "a", "a", "a", "a", "lone"}, 0.95))
	want(0.33264598950807106, 0.9673540104919289)(boot.StratifiedT([]float64{.1, 1.3, .4, 1.25, -.2, 1.05}, []string{"a", "b", "a", "b", "a", "b"}, 0.95))
	want(0.30967100533189873, 0.38561324964563615)(boot.Wilson(208, 600, 0.95))
	want(0, 0.27753279986288926)(boot.Wilson(0, 10, 0.95))
	want(1, 6.9)(boot.Percentile([]float64{3, 1, 4, 1, 5, 9, 2, 6}, 0.8))
}

func TestPercentileAgreesWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		x := make([]float64, 1+rng.IntN(5000))
		distinct := 1 + rng.IntN(1<<rng.IntN(20))
		for k := range x {
			x[k] = float64(rng.IntN(distinct))
		}
		before, sorted, level := slices.Clone(x), slices.Sorted(slices.Values(x)), 0.001+0.998*rng.Float64()
		at := func(p float64) float64 {
			k, share := math.Modf(p * float64(len(x)-1))
			return sorted[int(k)]*(1-share) + sorted[min(int(k)+1, len(x)-1)]*share
		}
		got, err := boot.Percentile(x, level)
		if err != nil || math.Abs(got.Lo-at((1-level)/2))+math.Abs(got.Hi-at((1+level)/2)) > 1e-6 || !slices.Equal(x, before) {
			t.Fatalf("%d draws at level %v: got %v, %v", len(x), level, got, err)
		}
	}
}

func TestCensoredDrawsGiveAnOpenInterval(t *testing.T) {
	got, err := boot.Percentile([]float64{1, 1, 2, math.Inf(1), math.Inf(1)}, 0.9)
	if err != nil || got.Lo != 1 || !math.IsInf(got.Hi, 1) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestUnitsStayInTheirStratum(t *testing.T) {
	r, err := boot.Resample(5, boot.Options{Draws: 200, Strata: []string{"a", "b", "a", "b", "a"}})
	if err != nil {
		t.Fatal(err)
	}
	means, err := r.Means([]float64{0, 30, 0, 30, 0})
	if err != nil || slices.Min(means) != 12 || slices.Max(means) != 12 {
		t.Errorf("means from %v to %v, %v; want 12", slices.Min(means), slices.Max(means), err)
	}
}

func TestALoneUnitIsResampledToo(t *testing.T) {
	r, err := boot.Resample(3, boot.Options{Strata: []string{"a", "b", "a"}})
	if err != nil {
		t.Fatal(err)
	}
	if iv, err := r.MeanInterval([]float64{0, 3, 0}, 0.95); err != nil || iv != (boot.Interval{Lo: 0, Hi: 3}) {
		t.Errorf("got %v, %v; each end has a chance of 1/27 or more", iv, err)
	}
}

// With normal units the t interval is exact, and the percentile interval is
// close to mean ± 1.96·s·√((n-1)/n)/√n, which covers 86.6% at n = 6.
func TestCoverage(t *testing.T) {
	const studies = 3000
	for _, c := range []struct {
		strata    []string
		bootstrap float64
	}{
		{slices.Repeat([]string{"a"}, 6), 0.866},
		{slices.Repeat([]string{"a", "b", "b"}, 6), 0.917},
	} {
		rng := rand.New(rand.NewPCG(2, 2))
		r, err := boot.Resample(len(c.strata), boot.Options{Draws: 1000, Strata: c.strata})
		if err != nil {
			t.Fatal(err)
		}
		var student, bootstrap float64
		for range studies {
			values := make([]float64, len(c.strata))
			for k := range values {
				values[k] = rng.NormFloat64()
			}
			if iv, err := boot.StratifiedT(values, c.strata, 0.95); err == nil && !iv.Excludes(0) {
				student += 1.0 / studies
			}
			if iv, err := r.MeanInterval(values, 0.95); err == nil && !iv.Excludes(0) {
				bootstrap += 1.0 / studies
			}
		}
		t.Logf("%d units: t covers %.3f, the bootstrap %.3f", len(c.strata), student, bootstrap)
		if math.Abs(student-0.95) > 0.015 || math.Abs(bootstrap-c.bootstrap) > 0.025 {
			t.Errorf("want 0.95 and %v", c.bootstrap)
		}
	}
}

func TestBadInputIsAnError(t *testing.T) {
	if iv, err := boot.StratifiedT([]float64{1}, nil, 0.95); !errors.Is(err, boot.ErrTooFew) || iv.Excludes(0) {
		t.Errorf("one unit: %v, %v", iv, err)
	}
	second := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"level":    second(boot.Wilson(1, 2, 95)),
		"count":    second(boot.Wilson(3, 2, 0.95)),
		"NaN draw": second(boot.Percentile([]float64{1, math.NaN()}, 0.95)),
		"Inf unit": second(boot.StratifiedT([]float64{1, math.Inf(1)}, nil, 0.95)),
		"strata":   second(boot.Resample(2, boot.Options{Strata: []string{"a"}})),
		"no units": second(boot.Resample(0, boot.Options{})),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
