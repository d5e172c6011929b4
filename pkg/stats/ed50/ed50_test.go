package ed50

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/seed"
)

var paperDoses = []float64{20, 50, 80, 120, 160, 200, 300, 400}

// series puts events, each out of n, at the paper's first doses.
func series(n int, events ...int) (counts []Count) {
	for i, k := range events {
		counts = append(counts, Count{Dose: paperDoses[i], N: n, Events: k})
	}
	return counts
}

// published is raw switching in arXiv:2605.02236.
func published() []Count { return series(200, 83, 102, 115, 126, 121, 124, 131, 134) }

func mustFit(t testing.TB, counts []Count, o Options) *Estimate {
	t.Helper()
	e, err := Fit(counts, o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v ± %v", name, got, want, tolerance)
	}
}

func nearCurve(t *testing.T, got, want Curve) {
	t.Helper()
	near(t, "bottom", got.Bottom, want.Bottom, 5e-4)
	near(t, "top", got.Top, want.Top, 5e-4)
	near(t, "slope", got.Slope, want.Slope, 2e-3)
	near(t, "midpoint", got.Midpoint, want.Midpoint, 0.1)
}

// The expected values are from independent SciPy fits.
func TestPublishedCounts(t *testing.T) {
	e := mustFit(t, published(), Options{})
	nearCurve(t, e.Curve, Curve{0.25603, 0.68947, 1.09141, 33.405})
	near(t, "crossing", e.Crossing, 42.11, 0.005)
	near(t, "loss", e.Loss, 1065.7924, 1e-4)
	near(t, "profile lo", e.Lo, 26.807, 0.01)
	near(t, "profile hi", e.Hi, 65.795, 0.01)

	e = mustFit(t, published(), Options{Method: LeastSquares})
	nearCurve(t, e.Curve, Curve{0.27588, 0.68565, 1.15556, 36.036})
	near(t, "crossing", e.Crossing, 42.41, 0.005)
	near(t, "squared error", e.Loss/200, 0.00146955, 1e-8)

	withFloor := append(published(), Count{N: 600, Events: 208})
	if e = mustFit(t, withFloor, Options{Net: true}); e.Status != NotReached || !math.IsNaN(e.Crossing) {
		t.Errorf("net: %v", e)
	}
	near(t, "crossing beside controls", mustFit(t, withFloor, Options{}).Crossing, 42.11, 0.005)

	e = mustFit(t, withFloor, Options{BottomFromControl: true})
	nearCurve(t, e.Curve, Curve{0.34667, 0.67147, 1.49803, 47.640})
	near(t, "crossing, bottom fixed", e.Crossing, 44.21, 0.005)
}

func TestShapesGiveNoFalseCrossing(t *testing.T) {
	for _, c := range []struct {
		want   Status
		counts []Count
	}{
		{Flat, series(100, 48, 52, 49, 51, 50, 53)},
		{Flat, series(100, 0, 0, 0, 0)},
		{Flat, series(100, 100, 100, 100, 100)},
		{Flat, series(2, 0, 1, 1, 2)},
		{Falling, series(100, 90, 70, 50, 30, 10)},
		{NonMonotone, series(100, 10, 40, 80, 85, 40, 10)},
		{NonMonotone, series(100, 80, 20, 10, 30, 90)},
		{NonMonotone, series(200, 10, 60, 120, 180, 190, 130)},
		{Step, series(100, 0, 0, 0, 100, 100, 100)},
		{Step, series(100, 10, 8, 13, 90, 88, 92)},
		{Step, series(10, 0, 0, 0, 7, 7)},
		{Step, []Count{{Dose: 3, N: 10}, {Dose: 8, N: 10}, {Dose: 20, N: 10}, {Dose: 45, N: 10, Events: 2}, {Dose: 100, N: 10, Events: 8}}},
		{NotReached, series(200, 7, 14, 7, 18, 23, 26, 28, 32)},
		{AlreadyAbove, series(200, 130, 160, 180, 190, 195)},
		{TooFewDoses, series(100, 10, 50, 90)},
		{TooFewDoses, series(100, 50)},
	} {
		e := mustFit(t, c.counts, Options{})
		if e.Status != c.want || !math.IsNaN(e.Crossing) || e.Localised {
			t.Errorf("%v: got %s with crossing %v, want %s", c.counts, e.Status, e.Crossing, c.want)
		}
		if i := slices.IndexFunc(c.counts, func(c Count) bool { return 2*c.Events > c.N }); c.want == Step && (e.Lo > c.counts[i-1].Dose || e.Hi < c.counts[i].Dose) {
			t.Errorf("the step before dose %v is given as %v to %v", c.counts[i].Dose, e.Lo, e.Hi)
		}
		var out map[string]any
		if text, err := json.Marshal(e); err != nil || json.Unmarshal(text, &out) != nil || out["crossing"] != nil || out["status"] != string(c.want) {
			t.Errorf("JSON %s, error %v", text, err)
		}
	}
}

func binomial(rng *rand.Rand, n int, p float64) (k int) {
	for range n {
		k += one(rng.Float64() < p)
	}
	return k
}

func TestNoiseAroundOneHalfIsRarelyAnED50(t *testing.T) {
	rng, found := seed.Rand(1), 0
	for range 2000 {
		counts := series(50, 0, 0, 0, 0, 0, 0)
		for i := range counts {
			counts[i].Events = binomial(rng, 50, 0.5)
		}
		found += one(mustFit(t, counts, Options{}).Status == Estimated)
	}
	if found > 35 { // the test of a rise is at 1%: 20 are expected
		t.Errorf("%d of 2000 flat studies gave an ED50", found)
	}
}

// plantedStudy draws families whose midpoints are log-normal about 100 with σ =
// 0.5. Each curve runs from 0.1 to 0.9, so by symmetry their mean crosses at 100.
func plantedStudy(rng *rand.Rand, families int) (counts []Count) {
	for f := range families {
		curve := Curve{0.1, 0.9, 2, 100 * math.Exp(0.5*rng.NormFloat64())}
		for _, dose := range paperDoses {
			counts = append(counts, Count{Dose: dose, N: 40, Events: binomial(rng, 40, curve.At(dose)), Family: fmt.Sprint(f)})
		}
	}
	return counts
}

func TestCoverage(t *testing.T) {
	const studies = 200
	for _, families := range []int{5, 20} {
		rng := seed.Rand(2026, fmt.Sprint(families))
		var covered, localised, plain, binomialOnly int
		for range studies {
			counts := plantedStudy(rng, families)
			e := mustFit(t, counts, Options{})
			covered += one(e.Lo <= 100 && 100 <= e.Hi)
			localised += one(e.Localised)
			plain += one(!e.Bootstrap.Crossing.Excludes(100))
			for i := range counts {
				counts[i].Family = ""
			}
			e = mustFit(t, counts, Options{})
			binomialOnly += one(e.Lo <= 100 && 100 <= e.Hi)
		}
		t.Logf("%d families, %d studies: %d cover, %d localised; plain percentiles cover %d, ignoring families %d",
			families, studies, covered, localised, plain, binomialOnly)
		if families == 20 && (covered < 180 || localised < 180) || covered < plain || binomialOnly >= covered {
			t.Errorf("%d families: coverage is too low", families)
		}
	}
}

func TestOrderAndUnitsChangeNothing(t *testing.T) {
	counts := plantedStudy(seed.Rand(3), 6)
	want := mustFit(t, counts, Options{})
	slices.Reverse(counts)
	if got := mustFit(t, counts, Options{}); !reflect.DeepEqual(got, want) {
		t.Errorf("reversed rows give %v, not %v", got, want)
	}
	for i := range counts {
		counts[i].Dose *= 1e-6
	}
	got := mustFit(t, counts, Options{})
	near(t, "rescaled crossing", got.Crossing*1e6, want.Crossing, 1e-3)
	near(t, "rescaled limit", got.Hi*1e6, want.Hi, 0.1)
}

func TestDrawsThatNeverCrossAreCensored(t *testing.T) {
	var counts []Count
	for f, top := range []int{95, 90, 20, 25, 60} {
		for _, c := range series(100, top/10, top/3, 2*top/3, top-3, top) {
			c.Family = fmt.Sprint(f)
			counts = append(counts, c)
		}
	}
	e := mustFit(t, counts, Options{})
	if e.Status != Estimated || !math.IsInf(e.Hi, 1) || e.Localised || e.Bootstrap.NeverCrossed < 100 {
		t.Errorf("%v, bootstrap %+v", e, e.Bootstrap)
	}
}

func TestIdenticalFamiliesKeepBinomialNoise(t *testing.T) {
	var counts []Count
	for f := range 4 {
		for _, c := range series(20, 2, 6, 10, 14, 17, 18) {
			c.Family = fmt.Sprint(f)
			counts = append(counts, c)
		}
	}
	if e := mustFit(t, counts, Options{}); e.Hi/e.Lo < 1.2 {
		t.Errorf("the interval collapsed: %v", e)
	}
}

func TestNetResamplesItsFloor(t *testing.T) {
	// The curve crosses 0.5 + 0.2 at 100·((0.7−0.2)/(1−0.7))^(1/2).
	curve, want := Curve{0.2, 1, 2, 100}, 100*math.Sqrt(5.0/3)
	var counts []Count
	for f, floor := range []int{1000, 3000, 1500, 2500} {
		counts = append(counts, Count{N: 10_000, Events: floor, Family: fmt.Sprint(f)})
		for _, dose := range paperDoses {
			counts = append(counts, Count{Dose: dose, N: 10_000, Events: int(math.Round(10_000 * curve.At(dose))), Family: fmt.Sprint(f)})
		}
	}
	e := mustFit(t, counts, Options{Net: true})
	near(t, "net crossing", e.Crossing, want, 0.05)
	if e.Hi/e.Lo < 1.3 { // only the floor differs between families
		t.Errorf("the floor's spread is missing from %v", e)
	}
}

func TestRandomTablesKeepTheInvariants(t *testing.T) {
	rng := seed.Rand(4)
	for range 300 {
		var counts []Count
		curve := Curve{rng.Float64() / 2, 0.4 + 0.6*rng.Float64(), math.Exp(3 * rng.Float64()), 400 * rng.Float64()}
		for f := range 1 + rng.IntN(4) {
			for _, dose := range paperDoses {
				n := rng.IntN(30)
				counts = append(counts, Count{Dose: dose, N: n, Events: binomial(rng, n, curve.At(dose)), Family: fmt.Sprint(f)})
			}
		}
		e := mustFit(t, counts, Options{Draws: 100})
		if e.Status == Estimated != !math.IsNaN(e.Crossing) {
			t.Fatalf("%s with crossing %v", e.Status, e.Crossing)
		}
		if e.Status == Estimated {
			near(t, "rate at the crossing", e.Curve.At(e.Crossing), 0.5, 1e-9)
			if e.Crossing < max(20, e.Lo) || e.Crossing > min(400, e.Hi) {
				t.Errorf("out of range: %v", e)
			}
		}
		if !math.IsNaN(e.Loss) { // no curve, the planted one included, is likelier
			g, _ := newGrid(counts)
			points, _ := g.pool(nil)
			pr := newProblem(points)
			if best := pr.best(pr.starts(60), tightTol); e.Loss > best.loss+0.05 {
				t.Errorf("loss %v, but 120 starts reach %v", e.Loss, best.loss)
			}
		}
		if _, err := json.Marshal(e); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBadInput(t *testing.T) {
	for _, counts := range [][]Count{
		nil, {{Dose: -1, N: 1}}, {{Dose: math.NaN(), N: 1}}, {{Dose: math.Inf(1), N: 1}}, {{Dose: 1, N: 1, Events: 2}},
		{{N: 5}}, {{Dose: 1}}, {{Dose: 1, N: 1, Family: "a"}, {Dose: 2, N: 1}},
	} {
		if _, err := Fit(counts, Options{}); !input.IsBad(err) {
			t.Errorf("%v: error %v", counts, err)
		}
	}
	for _, o := range []Options{{Net: true}, {BottomFromControl: true}, {Method: "probit"}, {Level: 95}, {Draws: 3}} {
		if _, err := Fit(published(), o); !input.IsBad(err) {
			t.Errorf("%+v: error %v", o, err)
		}
	}
}

func TestMixedWithoutFamiliesIsLogisticRegression(t *testing.T) {
	m, err := Mixed(published())
	if err != nil {
		t.Fatal(err)
	}
	near(t, "intercept", m.Intercept, -1.29457, 1e-4)
	near(t, "slope", m.Slope, 0.79439, 1e-4)
	near(t, "crossing", m.Crossing, 42.62, 0.01)
}

// The expected values are from a dense-matrix Laplace fit in NumPy and SciPy.
// On the same table statsmodels' variational Bayes, with its priors, crosses at 62.0.
func TestMixedNested(t *testing.T) {
	var counts []Count
	for f, u := range []float64{-1.2, -0.5, 0, 0.2, 0.6, 1.1} {
		for i := range 4 {
			for _, dose := range []float64{10, 30, 100, 300} {
				z := -4 + 2.2*math.Log10(dose) + u + 0.5*(float64((f*3+i*5)%4)-1.5)
				counts = append(counts, Count{dose, 8, int(math.Round(8 / (1 + math.Exp(-z)))), fmt.Sprint(f), fmt.Sprint(i)})
			}
		}
	}
	m, err := Mixed(counts)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "intercept", m.Intercept, -3.90187, 1e-3)
	near(t, "slope", m.Slope, 2.13231, 1e-3)
	near(t, "family SD", m.FamilySD, 0.64625, 1e-3)
	near(t, "item SD", m.ItemSD, 0.49801, 1e-3)
	near(t, "loss", m.Loss, 418.34386, 1e-4)
	near(t, "crossing", m.Crossing, 67.590, 0.02)
}

func TestMixedCoversAndRefuses(t *testing.T) {
	rng, covered := seed.Rand(5), 0
	for range 100 {
		m, err := Mixed(plantedStudy(rng, 8))
		if err != nil {
			t.Fatal(err)
		}
		covered += one(m.Lo <= 100 && 100 <= m.Hi)
	}
	if covered < 87 {
		t.Errorf("%d of 100 intervals cover", covered)
	}
	for want, counts := range map[Status][]Count{Step: series(50, 0, 0, 20, 50), Falling: series(50, 45, 30, 20, 5), NotReached: series(200, 2, 10, 20, 40)} {
		if m, err := Mixed(counts); err != nil || m.Status != want || !math.IsNaN(m.Crossing) {
			t.Errorf("got %v, %v; want %s", m, err, want)
		}
	}
}

func ExampleFit() {
	e, _ := Fit([]Count{
		{Dose: 10, N: 100, Events: 10}, {Dose: 30, N: 100, Events: 25}, {Dose: 90, N: 100, Events: 50},
		{Dose: 270, N: 100, Events: 75}, {Dose: 810, N: 100, Events: 90},
	}, Options{})
	fmt.Printf("%s at %.1f\n", e.Status, e.Crossing) // the odds are dose/90
	// Output: estimated at 90.0
}
