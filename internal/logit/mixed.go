package logit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Mixed is logistic regression with nested random intercepts. The rows of unit
// i in group g have the logit
//
//	w·x + α_g + a_gi,  α_g ~ N(0, GroupSD²),  a_gi ~ N(0, UnitSD²)
//
// A UnitSD of 0 leaves a_gi out.
type Mixed struct {
	W               []float64
	GroupSD, UnitSD float64
}

// Posterior is Laplace's approximation for one group's intercepts. With
// independent standard normals z and z_i, a draw of unit i's whole shift is
//
//	Group + Units[i] + Loadings[i]·z + UnitSDs[i]·z_i
type Posterior struct {
	Group, GroupSD           float64
	Units, Loadings, UnitSDs []float64

	gradients, hessians [][]float64 // of each unit's summed loss, at the mode
}

func newPosterior(units int) *Posterior {
	return &Posterior{
		Units: make([]float64, units), Loadings: make([]float64, units), UnitSDs: make([]float64, units),
		gradients: make([][]float64, units), hessians: make([][]float64, units),
	}
}

func (p *Posterior) weights(w []float64, unit int) []float64 {
	w = slices.Clone(w)
	w[0] += p.Group + p.Units[unit]
	return w
}

// objective is minus the log posterior, up to a constant.
func (m *Mixed) objective(units []Design, p *Posterior) float64 {
	sum := p.Group * p.Group / (2 * m.GroupSD * m.GroupSD)
	for i, d := range units {
		sum += d.Losses(p.weights(m.W, i))[0]
		if m.UnitSD > 0 {
			sum += p.Units[i] * p.Units[i] / (2 * m.UnitSD * m.UnitSD)
		}
	}
	return sum
}

// arrow is the Newton system of one group, with the units' intercepts eliminated.
type arrow struct {
	curvature, gradient float64   // of α
	variance, pull      []float64 // of each a_i given α: its variance, and its gradient
}

// linearise takes the derivatives at p, and sets p's spreads.
func (m *Mixed) linearise(units []Design, p *Posterior) arrow {
	n, prior := len(m.W), m.UnitSD*m.UnitSD
	a := arrow{1 / (m.GroupSD * m.GroupSD), p.Group / (m.GroupSD * m.GroupSD), make([]float64, len(units)), make([]float64, len(units))}
	for i, d := range units {
		if p.gradients[i] == nil {
			p.gradients[i], p.hessians[i] = make([]float64, n), make([]float64, n*n)
		}
		d.derivatives(p.weights(m.W, i), 1, p.gradients[i], p.hessians[i])
		r, v := p.gradients[i][0], p.hessians[i][0]
		if prior > 0 {
			a.variance[i], a.pull[i] = prior/(1+prior*v), r+p.Units[i]/prior
		}
		a.curvature += v - v*v*a.variance[i]
		a.gradient += r - v*a.variance[i]*a.pull[i]
	}
	p.GroupSD = 1 / math.Sqrt(a.curvature)
	for i, variance := range a.variance {
		p.Loadings[i], p.UnitSDs[i] = (1-p.hessians[i][0]*variance)*p.GroupSD, math.Sqrt(variance)
	}
	return a
}

// step returns the Newton step of α and then of each a_i, given the step of w.
func (a arrow) step(p *Posterior, dw []float64) []float64 {
	step, gradient := make([]float64, 1+len(a.pull)), a.gradient
	for i, h := range p.hessians {
		step[1+i] = floats.Dot(h[:len(dw)], dw)
		gradient += (1 - h[0]*a.variance[i]) * step[1+i]
	}
	step[0] = -gradient / a.curvature
	for i, h := range p.hessians {
		step[1+i] = -a.variance[i] * (a.pull[i] + h[0]*step[0] + step[1+i])
	}
	return step
}

func (p *Posterior) move(step []float64, length float64) {
	p.Group += length * step[0]
	floats.AddScaled(p.Units, length, step[1:])
}

// descend moves by the whole of a step, or by as many halves as make objective fall.
// A Newton step that changes no intercept or weight by much is safe unchecked:
// the curvature of the log loss changes by at most e^δ when a logit moves by δ.
func descend(size float64, objective func() float64, move func(length float64)) {
	if size < 0.25 {
		move(1)
		return
	}
	before := objective()
	move(1)
	for length := 0.5; length > 1e-9 && !(objective() <= before+1e-9); length /= 2 {
		move(-length)
	}
}

// Posterior returns the intercepts of a new group, given its rows by unit.
func (m *Mixed) Posterior(units []Design) *Posterior {
	p, still := newPosterior(len(units)), make([]float64, len(m.W))
	for range maxSteps {
		step := m.linearise(units, p).step(p, still)
		size := floats.Norm(step, math.Inf(1))
		if size < 1e-7 {
			break
		}
		descend(2*size, func() float64 { return m.objective(units, p) }, func(length float64) { p.move(step, length) })
	}
	return p
}

// FitMixed fits the weights, the intercepts' modes and the two spreads to rows
// by group and unit. ridge is the penalty on ‖w[1:]‖²/2 beside the summed loss,
// and groupColumns is how many columns, the constant included, do not vary
// within a group. The rows must hold both classes.
//
// It alternates a Newton step on everything else with MacKay's (1992) update of
// each variance: the sum of squared modes over their effective number. One
// pseudo-observation of a standard normal keeps both defined with little data.
func FitMixed(groups [][]Design, ridge float64, groupColumns int) (*Mixed, error) {
	m := &Mixed{W: make([]float64, groups[0][0].Cols), GroupSD: 1, UnitSD: 1}
	modes := make([]*Posterior, len(groups))
	for g, units := range groups {
		modes[g] = newPosterior(len(units))
	}
	for round := range maxSteps {
		largest, ok := m.newton(groups, modes, ridge)
		if !ok {
			break
		}
		if round > 1 {
			if largest = max(largest, m.updateSpreads(modes, groupColumns)); largest < 5e-3 {
				return m, nil
			}
		}
	}
	return nil, ErrStuck
}

// newton takes one step, and returns the largest change that it asked of a weight.
func (m *Mixed) newton(groups [][]Design, modes []*Posterior, ridge float64) (float64, bool) {
	n := len(m.W)
	reduced, arrows := &Solver{gradient: make([]float64, n), hessian: make([]float64, n*n)}, make([]arrow, len(groups))
	for g, units := range groups {
		arrows[g] = m.linearise(units, modes[g])
		arrows[g].eliminate(modes[g], reduced.gradient, reduced.hessian)
	}
	dw, ok := reduced.direction(reduced.penalised(reduced.gradient, m.W, ridge), ridge)
	if !ok {
		return 0, false
	}
	steps, size := make([][]float64, len(groups)), floats.Norm(dw, 1)
	for g, a := range arrows {
		steps[g] = a.step(modes[g], dw)
		size = max(size, floats.Norm(steps[g], math.Inf(1)))
	}
	descend(size, func() float64 {
		sum := ridge * floats.Dot(m.W[1:], m.W[1:]) / 2
		for g, units := range groups {
			sum += m.objective(units, modes[g])
		}
		return sum
	}, func(length float64) {
		floats.AddScaled(m.W, length, dw)
		for g, p := range modes {
			p.move(steps[g], length)
		}
	})
	return floats.Norm(dw, math.Inf(1)), true
}

// eliminate adds one group to the Newton system of w alone: its Schur complement.
func (a arrow) eliminate(p *Posterior, gradient, hessian []float64) {
	n := len(gradient)
	remove := func(coupling []float64, pull, variance float64) {
		floats.AddScaled(gradient, -pull*variance, coupling)
		for j, c := range coupling {
			floats.AddScaled(hessian[j*n:][:n], -c*variance, coupling)
		}
	}
	withGroup := make([]float64, n)
	for i, h := range p.hessians {
		floats.Add(gradient, p.gradients[i])
		floats.Add(hessian, h)
		remove(h[:n], a.pull[i], a.variance[i])
		floats.AddScaled(withGroup, 1-h[0]*a.variance[i], h[:n])
	}
	remove(withGroup, a.gradient, 1/a.curvature)
}

// updateSpreads returns the larger relative change.
func (m *Mixed) updateSpreads(modes []*Posterior, groupColumns int) float64 {
	var groupSquares, groupCount, unitSquares, unitCount float64
	for _, p := range modes {
		groupSquares += p.Group * p.Group
		groupCount += 1 - p.GroupSD*p.GroupSD/(m.GroupSD*m.GroupSD)
		unitSquares += floats.Dot(p.Units, p.Units)
		unitCount += float64(len(p.Units)) - floats.Dot(p.UnitSDs, p.UnitSDs)/(m.UnitSD*m.UnitSD)
	}
	was := *m
	m.GroupSD = math.Sqrt((groupSquares + 1) / (max(groupCount-float64(groupColumns), 0) + 1))
	m.UnitSD = math.Sqrt((unitSquares + 1) / (unitCount + 1))
	return max(math.Abs(m.GroupSD/was.GroupSD-1), math.Abs(m.UnitSD/was.UnitSD-1))
}
