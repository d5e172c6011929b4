package boot

import (
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
)

// Percentile is the central interval that holds the share level of draws. It
// interpolates linearly between order statistics, as NumPy does by default,
// and leaves draws unchanged. Censored draws may be ±Inf; NaN is an error.
func Percentile(draws []float64, level float64) (Interval, error) {
	return percentileInPlace(slices.Clone(draws), level)
}

func percentileInPlace(x []float64, level float64) (Interval, error) {
	if err := checkLevel(level); err != nil {
		return undefined, err
	}
	if len(x) == 0 {
		return undefined, input.Errorf("boot: a percentile interval needs draws, got none")
	}
	for k, v := range x {
		if math.IsNaN(v) {
			return undefined, input.Errorf("boot: draw %d is NaN; count failed draws apart, or censor them as ±Inf", k)
		}
	}
	tail := (1 - level) / 2
	return Interval{quantile(x, tail), quantile(x, 1-tail)}, nil
}

// quantile reorders x.
func quantile(x []float64, p float64) float64 {
	position := p * float64(len(x)-1)
	k := int(position)
	partition(x, k)
	below, share := x[k], position-float64(k)
	if share == 0 || math.IsInf(below, 0) {
		return below
	}
	above := x[k+1]
	for _, v := range x[k+2:] {
		if v < above {
			above = v
		}
	}
	return below + share*(above-below)
}

// partition moves the k-th smallest value to x[k], with none larger before it
// and none smaller after. The pivot comes from a subsample, so a tail quantile
// costs little more than one pass. See Floyd and Rivest (1975).
func partition(x []float64, k int) {
	for len(x) > 1 {
		if n := float64(len(x)); n > 600 {
			size := math.Pow(n, 2.0/3) / 2
			margin := math.Copysign(math.Sqrt(math.Log(n)*size*(n-size)/n)/4, float64(k)-n/2)
			from := min(k, max(0, k-int(float64(k)*size/n-margin)))
			to := max(k+1, min(len(x), from+int(size)))
			partition(x[from:to], k-from)
		}
		pivot, i, j := x[k], 0, len(x)-1
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for x[j] > pivot {
				j--
			}
			if i <= j {
				x[i], x[j] = x[j], x[i]
				i, j = i+1, j-1
			}
		}
		switch {
		case k <= j:
			x = x[:j+1]
		case k >= i:
			x, k = x[i:], k-i
		default:
			return
		}
	}
}
