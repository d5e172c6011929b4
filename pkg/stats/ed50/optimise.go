package ed50

import "math"

// gonum/optimize has no box bounds, and here the optimum is often on one.

const (
	maxIterations = 400
	tightTol      = 1e-13 // relative fall in loss that ends a fit which is reported
	looseTol      = 1e-8  // the same for bootstrap draws and profiles
)

type solution struct {
	at        params
	loss      float64
	converged bool
}

// best returns the lowest of the minima reached from the starts.
func (pr *problem) best(starts []params, tol float64) solution {
	best := solution{loss: math.Inf(1)}
	for _, start := range starts {
		if s := pr.minimise(start, tol); s.loss < best.loss {
			best = s
		}
	}
	return best
}

// minimise is Levenberg–Marquardt, projected on the bounds.
func (pr *problem) minimise(t params, tol float64) solution {
	t = pr.clamp(t)
	here, damping := pr.evaluate(t), 1e-2
	for range maxIterations {
		next := pr.step(t, &here, damping)
		there := pr.evaluate(next)
		fall := here.loss - there.loss
		if fall > 0 {
			t, here = next, there
			if fall <= tol*(1+here.loss) && damping <= 1 {
				return solution{t, here.loss, true}
			}
			damping = max(damping/4, 1e-12)
		} else if damping *= 8; damping > 1e8 {
			return solution{t, here.loss, true} // no step, however short, goes down
		}
	}
	return solution{t, here.loss, false}
}

func (pr *problem) clamp(t params) params {
	for i := range t {
		t[i] = min(max(t[i], pr.lower[i]), pr.upper[i])
	}
	return t
}

// step solves the damped normal equations. A parameter that would leave the
// box stops on its bound, and the others are solved again given that move.
func (pr *problem) step(t params, at *local, damping float64) params {
	var held [4]bool
	for i, g := range at.gradient {
		held[i] = t[i] <= pr.lower[i] && g >= 0 || t[i] >= pr.upper[i] && g <= 0
	}
	var move params
	for again := true; again; {
		move, again = solveHeld(at, damping, held, move), false
		for i := range move {
			if to := t[i] + move[i]; !held[i] && (to < pr.lower[i] || to > pr.upper[i]) {
				held[i], again = true, true
				move[i] = min(max(to, pr.lower[i]), pr.upper[i]) - t[i]
			}
		}
	}
	for i := range t {
		t[i] += move[i]
	}
	return pr.clamp(t)
}

// solveHeld solves (H + damping·diag H)·x = −g for the free parameters, with
// x = move for the held ones, by Gaussian elimination.
func solveHeld(at *local, damping float64, held [4]bool, move params) (x params) {
	var a [4]params
	for i := range a {
		if held[i] {
			a[i][i], x[i] = 1, move[i]
			continue
		}
		for j := range a {
			a[i][j] = at.curvature[max(i, j)][min(i, j)]
		}
		a[i][i] += damping*(a[i][i]+1e-3) + 1e-12
		x[i] = -at.gradient[i]
	}
	for i := range a {
		for r := i + 1; r < len(a); r++ {
			f := a[r][i] / a[i][i]
			for j := i + 1; j < len(a); j++ {
				a[r][j] -= f * a[i][j]
			}
			x[r] -= f * x[i]
		}
	}
	for i := len(a) - 1; i >= 0; i-- {
		for j := i + 1; j < len(a); j++ {
			x[i] -= a[i][j] * x[j]
		}
		x[i] /= a[i][i]
	}
	return x
}
