package ed50

import (
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
)

// Limits on a table of counts.
const (
	maxDoses    = 1000
	maxFamilies = 10_000
	maxTrials   = 1_000_000_000 // in one row
)

// Count is one row of a dose-response table: Events of N trials responded.
// Rows that share a dose and a family are added up.
type Count struct {
	Dose      float64 // 0 marks a control, which enters no curve
	N, Events int
	Family    string // the independent unit that is resampled; empty in every row if there is none
	Item      string // the initial condition within the family; only [Mixed] reads it
}

// tally is k events in n trials.
type tally struct{ n, k float64 }

func (t *tally) add(u tally) { t.n, t.k = t.n+u.n, t.k+u.k }

// grid holds counts by family and dose. Families are sorted by name, so the
// order of rows changes nothing.
type grid struct {
	doses    []float64
	logDoses []float64
	cells    [][]tally // [family][dose]
	controls []tally   // [family]
}

func check(counts []Count) error {
	if len(counts) == 0 {
		return input.Errorf("ed50: no counts; give one row per dose")
	}
	for i, c := range counts {
		switch {
		case c.Dose < 0 || math.IsNaN(c.Dose) || c.Dose > 1e100 || c.Dose > 0 && c.Dose < 1e-100:
			return input.Errorf("ed50: row %d has dose %v; give a positive dose (1e-100 to 1e100), or 0 for a control", i+1, c.Dose)
		case c.N < 0 || c.N > maxTrials || c.Events < 0 || c.Events > c.N:
			return input.Errorf("ed50: row %d has %d events in %d trials; give 0 ≤ events ≤ trials ≤ %d", i+1, c.Events, c.N, maxTrials)
		case (c.Family == "") != (counts[0].Family == ""):
			return input.Errorf("ed50: only one of rows 1 and %d names a family; name one in every row or in none", i+1)
		}
	}
	return nil
}

func newGrid(counts []Count) (*grid, error) {
	if err := check(counts); err != nil {
		return nil, err
	}
	counts = slices.DeleteFunc(slices.Clone(counts), func(c Count) bool { return c.N == 0 })
	g := new(grid)
	var families []string
	for _, c := range counts {
		families = append(families, c.Family)
		if c.Dose > 0 {
			g.doses = append(g.doses, c.Dose)
		}
	}
	slices.Sort(families)
	slices.Sort(g.doses)
	families, g.doses = slices.Compact(families), slices.Compact(g.doses)
	if len(g.doses) == 0 {
		return nil, input.Errorf("ed50: no row has trials at a positive dose; controls alone give no curve")
	}
	if len(g.doses) > maxDoses || len(families) > maxFamilies {
		return nil, input.Errorf("ed50: %d doses and %d families; the limits are %d and %d, so group them", len(g.doses), len(families), maxDoses, maxFamilies)
	}
	for _, dose := range g.doses {
		g.logDoses = append(g.logDoses, math.Log(dose))
	}
	g.controls = make([]tally, len(families))
	for range families {
		g.cells = append(g.cells, make([]tally, len(g.doses)))
	}
	for _, c := range counts {
		f, _ := slices.BinarySearch(families, c.Family)
		cell := &g.controls[f]
		if d, found := slices.BinarySearch(g.doses, c.Dose); found {
			cell = &g.cells[f][d]
		}
		cell.add(tally{float64(c.N), float64(c.Events)})
	}
	return g, nil
}

// pool adds up the listed families, or all of them for nil. Doses without
// trials are left out.
func (g *grid) pool(families []int32) (points []point, control tally) {
	if families == nil {
		for f := range g.cells {
			families = append(families, int32(f))
		}
	}
	points = make([]point, len(g.doses))
	for _, f := range families {
		control.add(g.controls[f])
		for d, cell := range g.cells[f] {
			points[d] = point{g.logDoses[d], points[d].n + cell.n, points[d].k + cell.k}
		}
	}
	return slices.DeleteFunc(points, func(p point) bool { return p.n == 0 }), control
}

// crossed reports whether every family was tested at every dose.
func (g *grid) crossed() bool {
	return !slices.ContainsFunc(g.cells, func(row []tally) bool {
		return slices.ContainsFunc(row, func(t tally) bool { return t.n == 0 })
	})
}

// dispersion is how many times the binomial variance the families' differences
// between doses vary by, and at least 1. It is Pearson's χ² over its degrees of
// freedom, after taking out each dose's rate and the mean shift of each family
// that has several doses.
func (g *grid) dispersion(points []point) float64 {
	var chi2, cells, shifts, doses float64
	informative := func(d int) bool { return points[d].k > 0 && points[d].k < points[d].n }
	for d := range points {
		if informative(d) {
			doses++
		}
	}
	for _, row := range g.cells {
		var sum, weight, used float64
		for d, cell := range row {
			if p := points[d].k / points[d].n; cell.n > 0 && informative(d) {
				residual, variance := cell.k-cell.n*p, cell.n*p*(1-p)
				chi2 += residual * residual / variance
				sum, weight, used = sum+residual, weight+variance, used+1
			}
		}
		if cells += used; used > 1 {
			chi2 -= sum * sum / weight
			shifts++
		}
	}
	if df := cells - doses - max(shifts-1, 0); df > 0 {
		return max(chi2/df, 1)
	}
	return 1
}
