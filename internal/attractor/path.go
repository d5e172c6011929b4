// Package attractor measures the geometry of trajectories: recurrence, dwell,
// spread, predictability and the potential landscape. A measure that a
// trajectory is too short for is NaN.
package attractor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Distances holds the cosine distance between every two steps of a trajectory.
type Distances [][]float64

// Cosine returns 1 − cos between the points of a path. A zero vector is at distance 1 from any other step.
func Cosine(path [][]float64) Distances {
	norms := make([]float64, len(path))
	for i, p := range path {
		norms[i] = math.Sqrt(floats.Dot(p, p))
	}
	d := make(Distances, len(path))
	for i := range path {
		d[i] = make([]float64, len(path))
		for j := range i {
			d[i][j] = max(0, 1-floats.Dot(path[i], path[j])/max(norms[i]*norms[j], 1e-300))
			d[j][i] = d[i][j]
		}
	}
	return d
}

// Recurrence is the share, among pairs more than lag steps apart, that are closer than epsilon.
func (d Distances) Recurrence(epsilon float64, lag int) float64 {
	var near, pairs float64
	for i := range d {
		for j := range i - lag {
			if pairs++; d[i][j] < epsilon {
				near++
			}
		}
	}
	return near / pairs
}

// AtLags returns d(k), the mean distance at lag k, for k = 1 … max(2, T/2).
func (d Distances) AtLags() []float64 {
	means := make([]float64, max(2, len(d)/2))
	for k := range means {
		var sum, n float64
		for i := k + 1; i < len(d); i++ {
			sum, n = sum+d[i][i-k-1], n+1
		}
		means[k] = sum / n
	}
	return means
}

// Dispersion is the mean pairwise distance, and its value in the second half
// of the steps less that in the first.
func (d Distances) Dispersion() (mean, growth float64) {
	within := func(from, to int) float64 {
		var sum, pairs float64
		for i := from; i < to; i++ {
			sum, pairs = sum+floats.Sum(d[i][from:i]), pairs+float64(i-from)
		}
		return sum / pairs
	}
	half := len(d) / 2
	return within(0, len(d)), within(half, len(d)) - within(0, half)
}

// Drift is the last step's distance from the first, and the share of steps on which that distance grew.
func (d Distances) Drift() (final, monotonicity float64) {
	grew := 0.0
	for t := 1; t < len(d); t++ {
		if d[0][t] > d[0][t-1] {
			grew++
		}
	}
	return d[0][len(d)-1], grew / float64(len(d)-1)
}

// LateStart is the first step of the late window of T steps, round(0.7·T).
func LateStart(steps int) int { return min(int(math.RoundToEven(0.7*float64(steps))), steps-1) }

// LateBasin is the commonest label in the late window, the lowest on a tie.
func LateBasin(labels []int) int {
	counts := make([]float64, slices.Max(labels)+1)
	for _, label := range labels[LateStart(len(labels)):] {
		counts[label]++
	}
	return floats.MaxIdx(counts)
}

// Dwell is the mean length of the unbroken stretches of one label.
func Dwell(labels []int) float64 {
	return float64(len(labels)) / float64(len(slices.Compact(slices.Clone(labels))))
}

// ExitReturn is the share of exits from the late basin that are followed by a
// return to it, and NaN for a trajectory that never leaves.
func ExitReturn(labels []int) float64 {
	basin := LateBasin(labels)
	var exits, returns float64
	for t := 1; t < len(labels); t++ {
		if labels[t-1] == basin && labels[t] != basin {
			if exits++; slices.Contains(labels[t:], basin) {
				returns++
			}
		}
	}
	return returns / exits
}

// SpreadExponents compares N runs of one initial condition at two times:
//
//	λ_k = ln(μ_k(late)/μ_k(early)) / (2·steps)
//
// where μ_k is the k-th largest eigenvalue of the runs' covariance, k < N.
// Directions with no spread at the earlier time are left out, and spread that
// vanishes is floored at 1e-12.
func SpreadExponents(early, late [][]float64, steps int) (exponents []float64) {
	const floor = 1e-12
	before, after := spectrum(early), spectrum(late)
	for k := range min(len(before), len(after)) {
		if before[k] > floor {
			exponents = append(exponents, math.Log(max(after[k], floor)/before[k])/(2*float64(steps)))
		}
	}
	return exponents
}

// spectrum returns the N−1 largest eigenvalues of the covariance of N points, from their Gram matrix.
func spectrum(points [][]float64) []float64 {
	n := len(points)
	if n < 2 {
		return nil
	}
	centred := mat.NewDense(n, len(points[0]), slices.Concat(points...))
	for _, p := range points {
		for i := range n {
			floats.AddScaled(centred.RawRowView(i), -1/float64(n), p)
		}
	}
	var gram mat.SymDense
	gram.SymOuterK(1/float64(n-1), centred)
	var eigen mat.EigenSym
	if !eigen.Factorize(&gram, false) {
		return nil
	}
	values := eigen.Values(nil)
	slices.Reverse(values)
	return values[:n-1]
}

// Sharpness is the Kaplan–Yorke dimension j + S_j/|λ_{j+1}|, where the λ are in
// descending order and j is the last index whose cumulative sum S_j is not negative.
func Sharpness(exponents []float64) float64 {
	if len(exponents) == 0 {
		return math.NaN()
	}
	sum := 0.0
	ascending := slices.Sorted(slices.Values(exponents))
	for i, lambda := range slices.Backward(ascending) {
		if sum+lambda < 0 {
			return float64(len(ascending)-1-i) + sum/-lambda
		}
		sum += lambda
	}
	return float64(len(exponents))
}
