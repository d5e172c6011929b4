// Package widen corrects percentile bootstrap intervals, which are too narrow
// over few units.
package widen

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Level is the nominal level at which a percentile interval over n ≥ 2 units is
// as wide as Student's at level: 2Φ(√(n/(n−1))·t) − 1. See Hesterberg (2015),
// What teachers should know about the bootstrap.
func Level(level float64, n int) float64 {
	df := float64(n - 1)
	t := distuv.StudentsT{Sigma: 1, Nu: df}.Quantile((1 + level) / 2)
	return min(math.Erf(math.Sqrt(float64(n)/df)*t/math.Sqrt2), 1-1e-9)
}
