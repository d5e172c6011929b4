package logit

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// Tolerance is the largest gradient entry of a finished fit. It is a tenth
	// of what keeps the choice between penalties stable.
	Tolerance = 1e-9

	maxSteps = 300
	// Above this Newton decrement a step is long enough to need a new Hessian,
	// and a check that the loss fell.
	farDecrement = 1e-4
)

// ErrStuck means that the gradient could not be brought under [Tolerance].
var ErrStuck = errors.New("the fit did not converge")

// Solver minimises mean log loss + λ‖w[1:]‖²/2 for one λ after another, each
// starting from the last. It takes Newton steps while far from the minimum and
// BFGS steps, which need no pass for the Hessian, when near.
type Solver struct {
	design Design
	scale  float64 // 1 / trials

	w, gradient, hessian []float64 // the last two of the unpenalised loss
	collinear            []int
}

// NewSolver starts at the best constant. The design holds up successes in total
// trials, and 0 < up < total.
func NewSolver(d Design, up, total float64) *Solver {
	s := &Solver{design: d, scale: 1 / total}
	s.w, s.gradient, s.hessian = make([]float64, d.Cols), make([]float64, d.Cols), make([]float64, d.Cols*d.Cols)
	s.w[0] = math.Log(up / (total - up))
	d.derivatives(s.w, s.scale, s.gradient, s.hessian)
	s.collinear = dependentColumns(slices.Clone(s.hessian), d.Cols) // at a constant it is a multiple of XᵀX
	return s
}

// Collinear lists the columns that are linear in those before them.
func (s *Solver) Collinear() []int { return s.collinear }

// dependentColumns does Gaussian elimination on gram, and lists the columns of
// which nothing is left.
func dependentColumns(gram []float64, n int) (dependent []int) {
	norms := make([]float64, n)
	for j := range norms {
		norms[j] = gram[j*n+j]
	}
	for j := range n {
		pivot := gram[j*n+j]
		if pivot <= 1e-10*norms[j] {
			dependent = append(dependent, j)
			continue
		}
		for k := j + 1; k < n; k++ {
			floats.AddScaled(gram[k*n:][:n], -gram[k*n+j]/pivot, gram[j*n:][:n])
		}
	}
	return dependent
}

// Solve returns the weights for a positive λ, intercept first.
func (s *Solver) Solve(lambda float64) ([]float64, error) {
	previous := math.Inf(1)
	for range maxSteps {
		g := s.penalised(s.gradient, s.w, lambda)
		size := floats.Norm(g, math.Inf(1))
		if size <= Tolerance {
			return slices.Clone(s.w), nil
		}
		step, ok := s.direction(g, lambda)
		if !ok {
			break
		}
		s.advance(step, -floats.Dot(g, step), lambda, size > previous/2)
		previous = size
	}
	return nil, ErrStuck
}

func (s *Solver) penalised(gradient, w []float64, lambda float64) []float64 {
	g := slices.Clone(gradient)
	floats.AddScaled(g[1:], lambda, w[1:])
	return g
}

// direction solves (H + λI)·step = −g, with no penalty on the intercept.
func (s *Solver) direction(g []float64, lambda float64) ([]float64, bool) {
	n := len(g)
	h := slices.Clone(s.hessian)
	for j := range n {
		h[j*n+j] *= 1 + 1e-13 // keeps collinear columns of any scale positive definite
		if j > 0 {
			h[j*n+j] += lambda
		}
	}
	var factor mat.Cholesky
	if !factor.Factorize(mat.NewSymDense(n, h)) {
		return nil, false
	}
	step := mat.NewVecDense(n, nil)
	_ = factor.SolveVecTo(step, mat.NewVecDense(n, g)) // it only warns of the condition; the gradient is the judge
	step.ScaleVec(-1, step)
	return step.RawVector().Data, !floats.HasNaN(step.RawVector().Data)
}

// advance moves along step, shortening it if it overshoots.
func (s *Solver) advance(step []float64, decrement, lambda float64, slow bool) {
	far := decrement > farDecrement
	w, gradient := make([]float64, len(step)), make([]float64, len(step))
	var hessian []float64
	if far || slow {
		hessian = s.hessian
	}
	for range 60 {
		floats.AddTo(w, s.w, step)
		s.design.derivatives(w, s.scale, gradient, hessian)
		// The objective is convex, so it fell if it still slopes down.
		slope := floats.Dot(s.penalised(gradient, w, lambda), step)
		if slope <= 0 || !far && slope < decrement/2 || far && s.objective(w, lambda) < s.objective(s.w, lambda) {
			break
		}
		floats.Scale(0.5, step)
		decrement /= 2
	}
	if hessian == nil {
		s.updateHessian(step, floats.SubTo(s.gradient, gradient, s.gradient), lambda)
	}
	s.w, s.gradient = w, gradient
}

func (s *Solver) objective(w []float64, lambda float64) float64 {
	return s.scale*s.design.Losses(w)[0] + lambda*floats.Dot(w[1:], w[1:])/2
}

// updateHessian applies BFGS to H + λI, given a step and the change that it
// made to the unpenalised gradient.
func (s *Solver) updateHessian(step, change []float64, lambda float64) {
	n := len(step)
	predicted := make([]float64, n)
	for j := range n {
		predicted[j] = floats.Dot(s.hessian[j*n:][:n], step)
	}
	predicted, change = s.penalised(predicted, step, lambda), s.penalised(change, step, lambda)
	was, is := floats.Dot(predicted, step), floats.Dot(change, step)
	if was <= 0 || is <= 0 {
		return
	}
	for j := range n {
		floats.AddScaled(s.hessian[j*n:][:n], change[j]/is, change)
		floats.AddScaled(s.hessian[j*n:][:n], -predicted[j]/was, predicted)
	}
}
