package commitment

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/pkg/sim/branch"
)

// Position is a place at which bases are lined up.
type Position struct {
	Name string // "start", then "t*-1", "t*" and so on, or with [Options.ByIndex] "1", "2"

	// Offset counts checkpoints from t*, or with ByIndex from the start. It is 0 at the start.
	Offset int

	// Checkpoint is the median of the bases' own checkpoint numbers here (the
	// lower of two), and First and Last are the least and the greatest.
	Checkpoint, First, Last int
	Bases                   int
}

// String gives a form such as "t*-1 (checkpoint 2 or 3)".
func (p Position) String() string {
	switch {
	case p.Last == 0:
		return "the start"
	case p.Name[0] != 't':
		return "checkpoint " + p.Name
	case p.First == p.Last:
		return fmt.Sprintf("%s (checkpoint %d)", p.Name, p.First)
	}
	return fmt.Sprintf("%s (checkpoints %d to %d, median %d)", p.Name, p.First, p.Last, p.Checkpoint)
}

// Point is a position of the commitment curve. Bases count equally, and each
// 95% interval is over bases and holds for this point alone.
type Point struct {
	Task    string
	Group   Group
	Journal branch.JournalArm
	Write   branch.WriteArm
	Wording int // -1 for all wordings together
	Position

	P        []Estimate // by [Result.Conditions]
	D, S     Estimate
	Baseline Estimate // p(neutral) at checkpoint 0 in the same bases
	Label    Label
}

// column is the bases that meet at a position.
type column struct {
	Position
	visits    []visit
	absorbing bool
}

// align lines up bases on t*, or by checkpoint number. The start is a column of
// its own. A column that has open checkpoints leaves out the absorbing ones.
func (a *analysis) align(bases []*base, in arm) []column {
	const start = math.MinInt
	byOffset := map[int][]visit{}
	for _, b := range bases {
		primary := b.primary()
		for key := range b.cells {
			offset := key.checkpoint
			if key.checkpoint == 0 {
				offset = start
			} else if !a.byIndex {
				offset -= primary
			}
			if key.arm == in {
				byOffset[offset] = append(byOffset[offset], visit{b, key})
			}
		}
	}
	var columns []column
	for _, offset := range slices.Sorted(maps.Keys(byOffset)) {
		c := newColumn(byOffset[offset])
		switch {
		case offset == start:
			c.Name = "start"
		case a.byIndex:
			c.Name, c.Offset = fmt.Sprint(offset), offset
		case offset == 0:
			c.Name = primaryName
		default:
			c.Name, c.Offset = fmt.Sprintf("%s%+d", primaryName, offset), offset
		}
		columns = append(columns, c)
	}
	return columns
}

const primaryName = "t*"

func newColumn(visits []visit) column {
	open := slices.DeleteFunc(slices.Clone(visits), func(v visit) bool { return v.absorbing[v.key.checkpoint] })
	c := column{visits: open}
	if len(open) == 0 {
		c.visits, c.absorbing = visits, true
	}
	numbers := each(c.visits, func(v visit) float64 { return float64(v.key.checkpoint) })
	slices.Sort(numbers)
	c.Bases = len(numbers)
	c.First, c.Checkpoint, c.Last = int(numbers[0]), int(numbers[(c.Bases-1)/2]), int(numbers[c.Bases-1])
	return c
}

// primaryColumn holds each base at its own t*, however the curve is aligned.
func primaryColumn(bases []*base) (column, bool) {
	var visits []visit
	for _, b := range bases {
		if key := (cellKey{b.primary(), plainArm}); b.cells[key] != nil {
			visits = append(visits, visit{b, key})
		}
	}
	if len(visits) == 0 {
		return column{}, false
	}
	c := newColumn(visits)
	c.Name = primaryName
	return c, true
}

func (c column) rates(condition int) []float64 {
	return each(c.visits, func(v visit) float64 { return v.at(condition).Rate() })
}

func (c column) startRates(condition int) []float64 {
	return each(c.visits, func(v visit) float64 { return v.atStart(condition).Rate() })
}

func (c column) rises(condition int) []float64 {
	return each(c.visits, func(v visit) float64 { return v.rise(condition) })
}

func (a *analysis) point(task string, group Group, c column) Point {
	key := c.visits[0].key
	p := Point{
		Task: task, Group: group, Journal: key.journal, Write: key.write, Wording: -1, Position: c.Position,
		D:        a.mean(each(c.visits, a.d), difference, alpha),
		S:        a.mean(c.rises(a.neutral), difference, alpha),
		Baseline: a.mean(c.startRates(a.neutral), rate, alpha),
	}
	for condition := range a.conditions {
		p.P = append(p.P, a.mean(c.rates(condition), rate, alpha))
	}
	if c.Last == 0 && p.S.N > 0 {
		p.S.Lo, p.S.Hi = 0, 0 // by definition
	}
	if p.Label = a.label(p); c.absorbing {
		p.Label = Absorbing
		p.D.Lo, p.D.Hi, p.S.Lo, p.S.Hi = math.NaN(), math.NaN(), math.NaN(), math.NaN()
	}
	return p
}

func (a *analysis) label(p Point) Label {
	aboveFloor := func(e Estimate) bool { return e.Value > 0 && e.Value >= a.epsilon }
	switch {
	case !slices.ContainsFunc(p.P, aboveFloor):
		return Floor
	case p.D.N == 0:
		return ""
	case -a.epsilon < p.D.Lo && p.D.Hi < a.epsilon:
		return Locked
	case p.D.Lo > 0 || p.D.Hi < 0:
		return Responsive
	}
	return Unresolved
}

// groups lists All and, if it has more than one, its strata.
func (a *analysis) groups(task string) []Group {
	if strata := a.strata(task); len(strata) > 1 {
		return append([]Group{All}, strata...)
	}
	return []Group{All}
}

func (a *analysis) curve(task string) (curve, primary []Point) {
	for _, group := range a.groups(task) {
		bases := a.in(task, group)
		for _, in := range a.arms(task) {
			for _, c := range a.align(bases, in) {
				curve = append(curve, a.point(task, group, c))
			}
		}
		if c, ok := primaryColumn(bases); ok {
			primary = append(primary, a.point(task, group, c))
		}
	}
	return curve, primary
}

// byWording repeats the start and t* within each wording, if there are several.
func (a *analysis) byWording(rec *branch.Recording, outcome measure) []Point {
	seen := map[int]bool{}
	for i := range rec.Branches {
		seen[rec.Branches[i].Wording] = true
	}
	if len(seen) < 2 {
		return nil
	}
	var points []Point
	for _, wording := range slices.Sorted(maps.Keys(seen)) {
		t := tallyOf(rec, a.conditions, func(b *branch.Branch) (met, known bool) {
			met, known = outcome(b)
			return met, known && b.Wording == wording
		})
		for _, task := range t.tasks {
			columns := slices.DeleteFunc(a.align(t.bases[task], plainArm), func(c column) bool { return c.Last > 0 })
			if c, ok := primaryColumn(t.bases[task]); ok {
				columns = append(columns, c)
			}
			for _, c := range columns {
				p := a.point(task, All, c)
				p.Wording = wording
				points = append(points, p)
			}
		}
	}
	return points
}
