// Package score compares forecasts with what happened. Lower is better.
package score

import (
	"errors"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
)

// ErrTooFew means that a score needs more values.
var ErrTooFew = errors.New("too few values")

func check(what string, x []float64, least int) error {
	if len(x) < least {
		return input.Errorf("score: %s needs %d or more values, got %d: %w", what, least, len(x), ErrTooFew)
	}
	for k, v := range x {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return input.Errorf("score: %s got %v at position %d; give finite values only", what, v, k)
		}
	}
	return nil
}

// FairMSE scores D rollouts x against the observed y:
//
//	(mean x − y)² − s²/D
//
// with s² the unbiased variance. Its expectation does not depend on D, and it
// may be negative. It returns [ErrTooFew] if D < 2.
func FairMSE(x []float64, y float64) (float64, error) {
	if err := errors.Join(check("fair MSE", x, 2), check("fair MSE", []float64{y}, 1)); err != nil {
		return 0, err
	}
	d := float64(len(x))
	var mean, squares float64
	for _, v := range x {
		mean += v / d
	}
	for _, v := range x {
		squares += (v - mean) * (v - mean)
	}
	return (mean-y)*(mean-y) - squares/(d-1)/d, nil
}

// FairCRPS scores D rollouts x against the observed y:
//
//	Σ_a |x_a−y| / D − Σ_{a<b} |x_a−x_b| / (D(D−1))
//
// It returns [ErrTooFew] if D < 2, and leaves x unchanged.
// See Ferro (2014), Fair scores for ensemble forecasts.
func FairCRPS(x []float64, y float64) (float64, error) {
	if err := errors.Join(check("fair CRPS", x, 2), check("fair CRPS", []float64{y}, 1)); err != nil {
		return 0, err
	}
	d := float64(len(x))
	var miss, spread float64
	for rank, v := range slices.Sorted(slices.Values(x)) {
		miss += math.Abs(v - y)
		spread += v * (2*float64(rank) - d + 1)
	}
	return miss/d - spread/(d*(d-1)), nil
}

// W1 is the Wasserstein-1 distance between two samples: the area between their
// distribution functions. It leaves both unchanged.
func W1(x, y []float64) (float64, error) {
	if err := errors.Join(check("W1", x, 1), check("W1", y, 1)); err != nil {
		return 0, err
	}
	x, y = slices.Sorted(slices.Values(x)), slices.Sorted(slices.Values(y))
	area, at := 0.0, min(x[0], y[0])
	for i, j := 0, 0; i < len(x) || j < len(y); {
		gap := math.Abs(float64(i)/float64(len(x)) - float64(j)/float64(len(y)))
		var next float64
		if j == len(y) || i < len(x) && x[i] <= y[j] {
			next, i = x[i], i+1
		} else {
			next, j = y[j], j+1
		}
		area, at = area+gap*(next-at), next
	}
	return area, nil
}
