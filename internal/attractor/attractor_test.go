package attractor

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func same(t *testing.T, name string, got []float64, want ...float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-4) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func TestPeriodTwoByHand(t *testing.T) {
	a, b := []float64{2, 0}, []float64{0, 3}
	d := Cosine([][]float64{a, b, a, b, a, b})
	same(t, "lags", d.AtLags(), 1, 0, 1)
	same(t, "recurrence", []float64{d.Recurrence(0.15, 3)}, 2.0/3) // lag 4 twice, lag 5 once
	mean, growth := d.Dispersion()
	final, monotonicity := d.Drift()
	same(t, "dispersion and drift", []float64{mean, growth, final, monotonicity}, 9.0/15, 0, 1, 3.0/5)
	if r := Cosine([][]float64{a, b}).Recurrence(0.15, 3); !math.IsNaN(r) {
		t.Errorf("recurrence of two steps = %v", r)
	}
}

func TestLabelsByHand(t *testing.T) {
	labels := []int{2, 2, 0, 2, 1, 1, 1, 2, 2, 0} // the late window is the last three
	same(t, "basin, dwell, exit-return", []float64{float64(LateBasin(labels)), Dwell(labels), ExitReturn(labels)}, 2, 10.0/6, 2.0/3)
	if LateBasin([]int{5, 5, 5, 5, 5, 5, 5, 3, 1, 2}) != 1 || !math.IsNaN(ExitReturn([]int{1, 1})) {
		t.Error("a tie must go to the lowest label, and no exit has no return rate")
	}
}

func TestSpreadByHand(t *testing.T) {
	cross := func(x, y float64) [][]float64 { return [][]float64{{5 + x, 1}, {5 - x, 1}, {5, 1 + y}, {5, 1 - y}} }
	same(t, "exponents", SpreadExponents(cross(2, 1), cross(2*math.E, math.Exp(-2)), 10), 0.1, -0.2)
	same(t, "sharpness", []float64{Sharpness([]float64{-0.2, 0.1}), Sharpness([]float64{-1}), Sharpness([]float64{1, -0.5})}, 1.5, 0, 2)
}

func clouds() (points [][]float64) {
	for i := range 600 {
		f := float64(i)
		points = append(points, []float64{float64(i%3) + 0.45*math.Sin(f*1.7)*math.Cos(f*0.37), float64(i%3%2)*0.8 + 0.45*math.Cos(f*2.3)*math.Sin(f*0.11)})
	}
	return points
}

// The expected values are from scipy.ndimage and scipy.sparse.csgraph.
func TestPotentialAgainstSciPy(t *testing.T) {
	v := Potential(clouds(), Bounds(clouds()), 96)
	centres := v.Centres()
	if want := []Cell{{47, 68}, {16, 26}, {77, 28}, {47, 58}}; !slices.Equal(centres, want) {
		t.Errorf("centres %v, want %v", centres, want)
	}
	vStar, saddle := v.Barriers(centres)
	same(t, "sum of V, V*, saddle", []float64{floats.Sum(slices.Concat(v...)) - 41406, vStar, saddle}, 0.10676, 2.982635, 2.923195)
}

// The expected values are from scikit-learn's LogisticRegression.
func TestSoftmaxAgainstScikitLearn(t *testing.T) {
	var examples []Example
	for i, p := range clouds() {
		if i%7 == 0 {
			i++
		}
		examples = append(examples, Example{Point: p, Class: i % 3})
	}
	slices.SortFunc(examples, func(a, b Example) int { return a.Class - b.Class })
	m, err := fitSoftmax(examples)
	want := []float64{-1.23729, -2.47497, 1.98461, -0.68927, 2.61647, 0.12163, 1.92656, -0.14149, -2.10624}
	if err != nil || !floats.EqualApprox(m.theta, want, 2e-3) {
		t.Errorf("got %v, %v; want %v", m.theta, err, want)
	}
}

func TestGroupedFoldsShowLeakage(t *testing.T) {
	var examples []Example
	for i := range 60 { // the class is the family, so a held-out family cannot be guessed
		point := make([]float64, 3)
		point[i%3] = 1
		examples = append(examples, Example{point, i % 3, fmt.Sprint(i % 3)})
	}
	a, err := Predictability(append(examples, Example{[]float64{1, 1, 1}, 9, "0"}))
	if err != nil {
		t.Fatal(err)
	}
	same(t, "accuracy", []float64{a.Stratified, a.Grouped, a.Majority}, 1, 0, 1.0/3)
}

func ExampleDwell() {
	fmt.Println(Dwell([]int{4, 4, 4, 7, 4, 4}))
	// Output: 2
}
