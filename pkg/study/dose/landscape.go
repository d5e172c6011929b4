package dose

import (
	"maps"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/attractor"
	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

const gridCells = 96

// Landscape is V = −ln(density) of each condition's points over the first two
// components. It describes where trajectories were; it is no energy, and its
// ridges are not the barrier height, which is a dose.
type Landscape struct {
	X0, X1, Y0, Y1 float64 // the edges of the shared grid
	Surfaces       []Surface
	Source         provenance.Source
	Warnings       []string
}

// Surface is the potential of one condition.
type Surface struct {
	Condition string
	Points    int
	V         [][]float64  // [y][x], from 0 to a cap of 8
	Centres   [][2]float64 // up to four of its lowest minima
	// VStar is the highest V on the cheapest path between two centres, as in
	// the paper, and Saddle the lowest V that a path must climb to. Both are
	// means over the pairs, and NaN for a single centre.
	VStar, Saddle float64
}

// Landscape maps each condition on one 96 × 96 grid.
func (r *Result) Landscape() (*Landscape, error) {
	if err := r.needsBasis("the landscape"); err != nil {
		return nil, err
	}
	byCondition := map[string][][]float64{}
	var all [][]float64
	for _, p := range r.Paths {
		for step, point := range p.Points {
			if len(point) >= 2 && step <= r.lastFitted() {
				byCondition[p.Condition], all = append(byCondition[p.Condition], point), append(all, point)
			}
		}
	}
	if all == nil {
		return nil, input.Errorf("dose: the landscape needs two principal components, and the basis has %d", len(r.Basis.Components))
	}
	box, conditions := attractor.Bounds(all), slices.SortedFunc(maps.Keys(byCondition), compareConditions)
	l := &Landscape{box.X0, box.X1, box.Y0, box.Y1, make([]Surface, len(conditions)), r.Source, []string{
		"V* is descriptive: it moves with the grid, the blur and the number of points, and at 8 it is only the cap over empty space",
	}}
	return l, parallel.For(len(conditions), func(i int) error {
		points := byCondition[conditions[i]]
		v := attractor.Potential(points, box, gridCells)
		s, centres := Surface{Condition: conditions[i], Points: len(points), V: v}, v.Centres()
		for _, c := range centres {
			s.Centres = append(s.Centres, [2]float64{
				box.X0 + (box.X1-box.X0)*(float64(c.X)+0.5)/gridCells, box.Y0 + (box.Y1-box.Y0)*(float64(c.Y)+0.5)/gridCells,
			})
		}
		s.VStar, s.Saddle = v.Barriers(centres)
		l.Surfaces[i] = s
		return nil
	})
}

// Frame has a row for each condition.
func (l *Landscape) Frame() dataframe.DataFrame {
	return frame(l.Surfaces, func(s Surface) row {
		return row{{"condition", s.Condition}, {"points", s.Points}, {"centres", len(s.Centres)}, {"v_star", s.VStar}, {"saddle", s.Saddle}, from(l.Source)}
	})
}
