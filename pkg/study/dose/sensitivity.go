package dose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/stats/basis"
)

// Sensitivity repeats the rates and fits under other partitions of the same points.
type Sensitivity struct {
	Rates    Rates // told apart by their Partition, the result's own first
	Fits     Fits
	Source   provenance.Source
	Warnings []string
}

// Frame is the frame of the Fits.
func (s *Sensitivity) Frame() dataframe.DataFrame { return s.Fits.Frame() }

// Sensitivity relabels the points with 4 clusters and with HDBSCAN. HDBSCAN's
// noise counts as one more basin.
func (r *Result) Sensitivity() (*Sensitivity, error) {
	if err := r.needsBasis("the sensitivity check"); err != nil {
		return nil, err
	}
	s, points := &Sensitivity{Source: r.Source}, r.points()
	add := func(partition string, l labels) error {
		t := r.tally(l, r.options.Delay, r.Terminal)
		rates := r.rates(t, partition)
		fits, err := r.fits(t, rates, false)
		s.Rates, s.Fits = append(s.Rates, rates...), append(s.Fits, fits...)
		return err
	}
	if !perturbed(r.experiment) {
		return nil, input.Errorf("dose: the sensitivity check needs perturbed conditions; add some to the experiment")
	}
	coarse, err := r.Basis.Recluster(points, basis.Options{Clusters: 4, Seed: r.options.Seed})
	if err != nil {
		return nil, err
	}
	for _, b := range []*basis.Basis{r.Basis, coarse} {
		if err := add(fmt.Sprintf("k-means, %d clusters, basis %s", len(b.Centroids), b.ID()), r.relabel(b.Label)); err != nil {
			return nil, err
		}
	}
	dense, err := basis.HDBSCAN(points, basis.DensityOptions{})
	if err != nil || slices.Max(dense) == basis.Noise {
		s.Warnings = append(s.Warnings, fmt.Sprint("HDBSCAN is not measured: ", cmp.Or(err, input.Errorf("it finds no clusters"))))
		return s, nil
	}
	byPoint, noise := map[*float64]int{}, 0
	for i, label := range dense {
		if byPoint[&points[i][0]] = label + 1; label == basis.Noise { // forks share the points of their prefix
			noise++
		}
	}
	partition := fmt.Sprintf("HDBSCAN, %d clusters, %.0f%% noise", slices.Max(dense)+1, 100*float64(noise)/float64(len(dense)))
	return s, add(partition, r.relabel(func(point []float64) int { return byPoint[&point[0]] }))
}
