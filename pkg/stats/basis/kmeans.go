package basis

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/internal/seed"
)

const maxLloydSteps = 300

func squaredDistance(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, v := range a {
		sum += (v - b[i]) * (v - b[i])
	}
	return sum
}

// nearest returns the closest centre, and the squared distances to the closest two.
func nearest(p []float64, centres [][]float64) (label int, first, second float64) {
	first, second = math.Inf(1), math.Inf(1)
	for j, centre := range centres {
		if d := squaredDistance(p, centre); d < first {
			label, first, second = j, d, first
		} else if d < second {
			second = d
		}
	}
	return label, first, second
}

// kmeans returns the centres of least inertia over several starts, in
// lexicographic order so that labels do not depend on which start won.
func kmeans(points [][]float64, k, starts int, randomSeed int64) ([][]float64, float64) {
	centres, inertia := make([][][]float64, starts), make([]float64, starts)
	_ = parallel.For(starts, func(s int) error { // no task fails
		centres[s] = seedCentres(points, k, seed.Rand(randomSeed, "kmeans", strconv.Itoa(s)))
		inertia[s] = lloyd(points, centres[s])
		return nil
	})
	best := floats.MinIdx(inertia)
	slices.SortFunc(centres[best], slices.Compare)
	return centres[best], inertia[best]
}

// seedCentres is greedy k-means++: each centre is the best of 2 + ln k points
// drawn in proportion to their squared distance from the centres so far. See
// Arthur and Vassilvitskii (2007).
func seedCentres(points [][]float64, k int, rng *rand.Rand) [][]float64 {
	n := len(points)
	centres := [][]float64{slices.Clone(points[rng.IntN(n)])}
	distance, cumulative := make([]float64, n), make([]float64, n)
	trial, kept := make([]float64, n), make([]float64, n)
	for i, p := range points {
		distance[i] = squaredDistance(p, centres[0])
	}
	for len(centres) < k {
		total := floats.CumSum(cumulative, distance)[n-1]
		if total == 0 {
			break
		}
		chosen, least := 0, math.Inf(1)
		for range 2 + int(math.Log(float64(k))) {
			candidate, _ := slices.BinarySearch(cumulative, (1-rng.Float64())*total)
			for i, p := range points {
				trial[i] = min(distance[i], squaredDistance(p, points[candidate]))
			}
			if sum := floats.Sum(trial); sum < least {
				chosen, least, trial, kept = candidate, sum, kept, trial
			}
		}
		centres, distance, kept = append(centres, slices.Clone(points[chosen])), kept, distance
	}
	return centres
}

// lloyd moves centres until no label changes, and returns the inertia. A point
// is searched again only once the centres have moved by more than the margin
// between its nearest two. See Hamerly (2010), Making k-means even faster.
func lloyd(points, centres [][]float64) (inertia float64) {
	k, d := len(centres), len(points[0])
	labels, margin := make([]int, len(points)), make([]float64, len(points))
	sums, sizes, shift := slices.Collect(slices.Chunk(make([]float64, k*d), d)), make([]float64, k), make([]float64, k)
	for _, p := range points { // all start in cluster 0, with no margin
		floats.Add(sums[0], p)
		sizes[0]++
	}
	mean := make([]float64, d)
	for step := range maxLloydSteps {
		changed, farthest := step == 0, floats.Max(shift)
		for i, p := range points {
			old := labels[i]
			if margin[i] -= shift[old] + farthest; margin[i] > 0 {
				continue
			}
			label, first, second := nearest(p, centres)
			labels[i], margin[i] = label, math.Sqrt(second)-math.Sqrt(first)
			if label != old {
				floats.Sub(sums[old], p)
				floats.Add(sums[label], p)
				sizes[old], sizes[label], changed = sizes[old]-1, sizes[label]+1, true
			}
		}
		if !changed {
			break
		}
		for j, centre := range centres {
			if shift[j] = 0; sizes[j] > 0 {
				shift[j] = math.Sqrt(squaredDistance(centre, floats.ScaleTo(mean, 1/sizes[j], sums[j])))
				copy(centre, mean)
			}
		}
	}
	for _, p := range points {
		_, first, _ := nearest(p, centres)
		inertia += first
	}
	return inertia
}

// Merge joins the centroids into groups by Ward's linkage, each centroid
// counting as one point, and returns the group of each label.
func (b *Basis) Merge(groups int) ([]int, error) {
	if groups < 1 || groups > len(b.Centroids) {
		return nil, input.Errorf("basis: cannot merge %d centroids into %d groups; give 1 to %[1]d", len(b.Centroids), groups)
	}
	var means [][]float64
	var members [][]int
	for label, centroid := range b.Centroids {
		means, members = append(means, slices.Clone(centroid)), append(members, []int{label})
	}
	for len(means) > groups {
		into, from, least := 0, 0, math.Inf(1)
		for j := range means {
			for i := range j {
				m, n := float64(len(members[i])), float64(len(members[j]))
				if cost := m * n / (m + n) * squaredDistance(means[i], means[j]); cost < least {
					into, from, least = i, j, cost
				}
			}
		}
		share := float64(len(members[from])) / float64(len(members[into])+len(members[from]))
		floats.Scale(1-share, means[into])
		floats.AddScaled(means[into], share, means[from])
		members[into] = append(members[into], members[from]...)
		means, members = slices.Delete(means, from, from+1), slices.Delete(members, from, from+1)
	}
	group := make([]int, len(b.Centroids))
	for g, labels := range members {
		for _, label := range labels {
			group[label] = g
		}
	}
	return group, nil
}
