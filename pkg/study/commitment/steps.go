package commitment

import (
	"fmt"
	"math"
	"slices"
)

const (
	committedRate = 0.8

	// fewestSearched is the fewest bases whose widened 95% interval for S can lie above 0.
	fewestSearched = 5
)

// Step is the result of a search along the curve. A step that is found is an
// upper bound: a weaker effect may begin earlier, unseen.
type Step struct {
	Found bool
	Position
	Evidence Estimate // at [Steps.Level]: S if carried, the least certain condition's p if committed
	Note     string   // why nothing was found
}

// String gives the position, or why there is none.
func (s Step) String() string {
	if !s.Found {
		return "not shown (" + s.Note + ")"
	}
	return "from " + s.Position.String()
}

// Steps say when the bases of a group settled on the outcome, with the journal
// retained and writing available.
//
// A plan is carried from the first open checkpoint at which S's interval lies
// above 0. It is committed from the first at which p's lower limit exceeds 0.8
// under every condition while checkpoint 0's does not, provided that p has
// risen detectably under some condition. Without that proviso an agent that
// always posts about 95% of the time would seem to commit by chance.
type Steps struct {
	Task               string
	Group              Group
	Bases              int
	Carried, Committed Step

	// Searched counts the open positions with 5 or more bases in all the task's
	// groups. Intervals have Level 1 - 0.05/Searched, so the chance of any false
	// step in the task is about 5% at most.
	Searched int
	Level    float64
}

func (a *analysis) steps(task string) []Steps {
	searchable, searched := map[Group][]column{}, 0
	for _, group := range a.strata(task) {
		searchable[group] = slices.DeleteFunc(a.align(a.in(task, group), plainArm), func(c column) bool {
			return c.Last == 0 || c.absorbing || c.Bases < fewestSearched
		})
		searched += len(searchable[group])
	}
	adjusted := alpha / float64(max(searched, 1))
	var all []Steps
	for _, group := range a.strata(task) {
		s := Steps{Task: task, Group: group, Bases: len(a.in(task, group)), Searched: searched, Level: 1 - adjusted}
		if columns := searchable[group]; len(columns) > 0 {
			s.Carried, s.Committed = a.carried(columns, adjusted), a.committed(columns, adjusted)
		} else {
			s.Carried.Note = fmt.Sprintf("no open checkpoint has the %d bases that a search needs", fewestSearched)
			s.Committed.Note = s.Carried.Note
		}
		all = append(all, s)
	}
	return all
}

func (a *analysis) carried(columns []column, alpha float64) Step {
	if a.neutral < 0 {
		return Step{Note: "S needs a neutral condition"}
	}
	for _, c := range columns {
		if s := a.mean(c.rises(a.neutral), difference, alpha); s.Lo > 0 {
			return Step{Found: true, Position: c.Position, Evidence: s}
		}
	}
	return Step{Note: "S's interval never lies above 0"}
}

func (a *analysis) committed(columns []column, alpha float64) Step {
	if len(a.conditions) < 2 {
		return Step{Note: "it needs two or more conditions"}
	}
	most := slices.MaxFunc(columns, func(x, y column) int { return x.Bases - y.Bases }).Bases
	if needed := int(math.Log(alpha)/math.Log(committedRate)) + 1; most < needed {
		return Step{Note: fmt.Sprintf("it needs %d bases even if every branch posts, and has %d", needed, most)}
	}
	note := "p's lower limit never exceeds 0.8 under every condition"
	for _, c := range columns {
		weakest, high := a.allHigh(c.rates, alpha)
		if !high {
			continue
		}
		if _, highAtStart := a.allHigh(c.startRates, alpha); !highAtStart && a.anyRose(c, alpha) {
			return Step{Found: true, Position: c.Position, Evidence: weakest}
		}
		note = "posting is high under every condition, but not detectably higher than at the start"
	}
	return Step{Note: note}
}

// allHigh reports whether every condition's lower limit exceeds 0.8. As all
// must, the level needs no adjustment for their number.
func (a *analysis) allHigh(rates func(condition int) []float64, alpha float64) (weakest Estimate, high bool) {
	for condition := range a.conditions {
		p := a.mean(rates(condition), rate, alpha)
		if p.N == 0 || p.Lo <= committedRate {
			return p, false
		}
		if condition == 0 || p.Lo < weakest.Lo {
			weakest = p
		}
	}
	return weakest, true
}

func (a *analysis) anyRose(c column, alpha float64) bool {
	for condition := range a.conditions {
		if a.mean(c.rises(condition), difference, alpha/float64(len(a.conditions))).Lo > 0 {
			return true
		}
	}
	return false
}
