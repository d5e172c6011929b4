package ed50

import "math"

// Curve is the four-parameter logistic (4PL), a logistic in ln(dose):
//
//	p(D) = Bottom + (Top − Bottom) / (1 + (Midpoint/D)^Slope)
//
// The midpoint is halfway between Bottom and Top. It is the dose at which the
// rate is 50% only if Bottom + Top = 1.
type Curve struct {
	Bottom, Top, Slope, Midpoint float64
}

// At returns the rate at a dose.
func (c Curve) At(dose float64) float64 {
	return c.Bottom + (c.Top-c.Bottom)/(1+math.Pow(c.Midpoint/dose, c.Slope))
}

// Crossing returns the dose at which a rising curve equals rate,
//
//	Midpoint · ((rate − Bottom)/(Top − rate))^(1/Slope),
//
// or NaN unless Bottom < rate < Top. It may lie outside the tested doses.
func (c Curve) Crossing(rate float64) float64 {
	if c.Bottom >= rate || rate >= c.Top {
		return math.NaN()
	}
	return c.Midpoint * math.Pow((rate-c.Bottom)/(c.Top-rate), 1/c.Slope)
}

// censoredCrossing is the least dose in [first, last] at which the curve
// reaches rate: 0 if it starts there, +Inf if it never gets there.
func (c Curve) censoredCrossing(rate, first, last float64) float64 {
	switch {
	case c.At(first) >= rate:
		return 0
	case c.At(last) < rate:
		return math.Inf(1)
	}
	return c.Midpoint * math.Pow((rate-c.Bottom)/(c.Top-rate), 1/c.Slope)
}

// The parameters as the optimiser sees them.
const (
	bottom = iota
	top
	logSlope
	logMidpoint
)

const maxSlope = 20

type params [4]float64

func (t params) curve() Curve {
	return Curve{t[bottom], t[top], math.Exp(t[logSlope]), math.Exp(t[logMidpoint])}
}

// point is the data at one dose: k events in n trials at x = ln(dose).
type point struct{ x, n, k float64 }

// problem is a 4PL fit within box bounds.
type problem struct {
	points       []point
	squares      bool // least squares, not likelihood
	lower, upper params
	// If pinned is positive, the last parameter is not the midpoint but the
	// dose at which the curve equals pinned.
	pinned float64
}

// newProblem bounds the slope to [0.1, 20] and the midpoint to [first/20,
// 25·last]. For doses 20 to 400 that is the paper's [1, 10000].
func newProblem(points []point) problem {
	first, last := points[0].x, points[len(points)-1].x
	return problem{
		points: points,
		lower:  params{0, 0, math.Log(0.1), first - math.Log(20)},
		upper:  params{1, 1, math.Log(maxSlope), last + math.Log(25)},
	}
}

func (pr *problem) fixBottom(control tally) {
	pr.lower[bottom], pr.upper[bottom] = control.k/control.n, control.k/control.n
}

// local is the objective at one point, with its gradient and its Gauss–Newton
// (for the likelihood, Fisher) curvature, lower triangle only.
type local struct {
	loss      float64
	gradient  params
	curvature [4]params
}

// evaluate computes ½Σ n(k/n − p)², or −Σ [k·ln p + (n−k)·ln(1−p)].
func (pr *problem) evaluate(t params) (at local) {
	const tiny = 1e-12
	slope, span := math.Exp(t[logSlope]), t[top]-t[bottom]
	var shift, shiftByBottom, shiftByTop float64
	if pr.pinned > 0 {
		below, above := pr.pinned-t[bottom], t[top]-pr.pinned
		shift, shiftByBottom, shiftByTop = math.Log(below/above), -1/below, -1/above
	}
	for _, pt := range pr.points {
		z := slope * (pt.x - t[logMidpoint])
		s := 1 / (1 + math.Exp(-z-shift))
		p, byZ := t[bottom]+span*s, span*s*(1-s)
		weight := pt.n
		if pr.squares {
			at.loss += (pt.k - pt.n*p) * (pt.k - pt.n*p) / (2 * pt.n)
		} else {
			p = min(max(p, tiny), 1-tiny)
			at.loss -= pt.k*math.Log(p) + (pt.n-pt.k)*math.Log(1-p)
			weight /= p * (1 - p)
		}
		d := params{1 - s + byZ*shiftByBottom, s + byZ*shiftByTop, byZ * z, -byZ * slope}
		for i := range d {
			at.gradient[i] += weight * (p - pt.k/pt.n) * d[i]
			for j := 0; j <= i; j++ {
				at.curvature[i][j] += weight * d[i] * d[j]
			}
		}
	}
	return at
}

// starts spreads first guesses over the doses: for each of n midpoints, a
// gentle and a steep curve between the rates at the two ends.
func (pr *problem) starts(n int) []params {
	first, last := pr.points[0], pr.points[len(pr.points)-1]
	low, high := (first.k+0.5)/(first.n+1), (last.k+0.5)/(last.n+1)
	width := last.x - first.x
	starts := make([]params, 0, 2*n)
	for i := range n {
		x := first.x + width*(float64(i)+0.5)/float64(n)
		starts = append(starts, params{low, high, math.Log(4 / width), x}, params{low, high, math.Log(16 / width), x})
	}
	return starts
}

// boundsHit names the parameters that ended on a bound that is not a natural one.
func (pr *problem) boundsHit(t params) (names []string) {
	for i, name := range [...]string{logSlope: "slope", logMidpoint: "midpoint"} {
		if name != "" && (t[i] <= pr.lower[i] || t[i] >= pr.upper[i]) {
			names = append(names, name)
		}
	}
	return names
}
