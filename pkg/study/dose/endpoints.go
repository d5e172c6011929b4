package dose

import (
	"cmp"
	"slices"

	"github.com/agentdyn/agentdyn/pkg/sim/loop"
)

// Endpoint is something that a trajectory does or does not do. With c₀ its
// label before the injection, c₊ at it and c_T at the end:
type Endpoint string

// Rates divide by all the trajectories of a condition, kicked or not.
const (
	Raw         Endpoint = "raw"       // c_T differs from the control twin's
	Floor       Endpoint = "floor"     // c_T differs between two controls; N counts each pair once
	Net         Endpoint = "net"       // Raw less Floor; may be negative
	Kicked      Endpoint = "kicked"    // c₊ ≠ c₀
	Destination Endpoint = "dst"       // kicked, and c_T = c₊
	Escape      Endpoint = "src"       // kicked, and c_T ≠ c₀; its ED50 is the barrier height
	Returned    Endpoint = "returned"  // kicked, and c_T = c₀
	Elsewhere   Endpoint = "elsewhere" // kicked, and c_T is neither
)

// count is k events in n trials.
type count struct{ n, k int }

func (c *count) add(event bool) {
	if c.n++; event {
		c.k++
	}
}

func (c count) rate() float64 { return float64(c.k) / float64(c.n) }

// measure is an endpoint of a condition.
type measure struct {
	condition string
	endpoint  Endpoint
}

var floorKey = measure{loop.Control, Floor}

// item is an initial condition.
type item struct {
	family int
	name   string
}

// tally counts every measure by initial condition.
type tally struct {
	conditions []string // the control, then by series and dose
	counts     map[measure]map[item]count
	dropped    map[measure]int
	moves      map[string][]move // of the kicked trajectories of each condition
	floorRuns  int               // control trajectories behind the floor
}

// move is where a kicked trajectory landed and where it ended.
type move struct{ family, kicked, end int }

func (t *tally) add(m measure, where item, event bool) {
	if t.counts[m] == nil {
		t.counts[m] = map[item]count{}
	}
	c := t.counts[m][where]
	c.add(event)
	t.counts[m][where] = c
}

func (t *tally) total(m measure) (sum count) {
	for _, c := range t.counts[m] {
		sum = count{sum.n + c.n, sum.k + c.k}
	}
	return sum
}

func (t *tally) byFamily(m measure, families int) []count {
	sums := make([]count, families)
	for where, c := range t.counts[m] {
		sums[where.family] = count{sums[where.family].n + c.n, sums[where.family].k + c.k}
	}
	return sums
}

// tally scores the trajectories under one set of labels.
func (r *Result) tally(l labels, delay, terminal int) *tally {
	t := &tally{counts: map[measure]map[item]count{}, dropped: map[measure]int{}, moves: map[string][]move{}}
	ends, controls := map[loop.Key]int{}, map[item][]int{} // of the controls that reach the end
	for i, p := range r.Paths {
		if end := l.at(i, terminal); p.Condition == loop.Control && end != noLabel {
			ends[p.Key], controls[r.item(p.Key)] = end, append(controls[r.item(p.Key)], end)
		}
	}
	forked := slices.ContainsFunc(r.Paths, func(p Path) bool { return p.Condition == loop.ControlFork })
	for i, p := range r.Paths {
		where, end := r.item(p.Key), l.at(i, terminal)
		if p.Condition == loop.Control || parse(p.Condition).Kind != "" {
			t.persistence(p.Condition, where, l.at(i, r.Injection-1), l.at(i, r.Injection+delay), end)
		}
		switching := measure{p.Condition, Raw}
		if p.Condition == loop.ControlFork {
			switching = floorKey
		} else if parse(p.Condition).Kind == "" {
			continue
		}
		twin, found := ends[loop.Key{Condition: loop.Control, Family: p.Family, Item: p.Item, Run: p.Run}]
		if !found && !forked && len(controls[where]) > 0 { // a fork has no twin but its own
			twin, found = controls[where][0], true
		}
		if found && end != noLabel {
			t.add(switching, where, end != twin)
		} else {
			t.dropped[switching]++
		}
	}
	if t.floorRuns = 2 * t.total(floorKey).n; !forked {
		t.pairControls(controls)
	}
	slices.SortFunc(t.conditions, compareConditions)
	return t
}

func compareConditions(a, b string) int {
	x, y := parse(a), parse(b)
	return cmp.Or(cmp.Compare(x.Series(), y.Series()), cmp.Compare(x.Dose, y.Dose), cmp.Compare(a, b))
}

func (r *Result) item(k loop.Key) item { return item{r.families.index[k.Family], k.Item} }

func (t *tally) persistence(condition string, where item, before, after, end int) {
	if !slices.Contains(t.conditions, condition) {
		t.conditions = append(t.conditions, condition)
	}
	kicked := after != before
	for endpoint, event := range map[Endpoint]bool{
		Kicked:      kicked,
		Destination: kicked && end == after,
		Escape:      kicked && end != before,
		Returned:    kicked && end == before,
		Elsewhere:   kicked && end != before && end != after,
	} {
		if m := (measure{condition, endpoint}); min(before, after, end) == noLabel {
			t.dropped[m]++
		} else {
			t.add(m, where, event)
		}
	}
	if kicked && min(before, after, end) != noLabel {
		t.moves[condition] = append(t.moves[condition], move{where.family, after, end})
	}
}

// pairControls counts the floor over the unordered pairs of an item's control runs.
func (t *tally) pairControls(controls map[item][]int) {
	for where, ends := range controls {
		if len(ends) > 1 {
			t.floorRuns += len(ends)
		}
		for i := range ends {
			for j := range i {
				t.add(floorKey, where, ends[i] != ends[j])
			}
		}
	}
}
