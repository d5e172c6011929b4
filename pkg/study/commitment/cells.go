package commitment

import (
	"github.com/agentdyn/agentdyn/internal/contrast"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

// Label says what a checkpoint shows about the incentive.
type Label string

// The labels. A [Cell] is never Locked, since one prefix cannot show that. The
// label is empty if D is needed and missing.
const (
	Absorbing Label = contrast.Absorbing // the prefix already holds the outcome: no inference
	Floor     Label = contrast.Floor     // every condition's rate is 0 or under ε: no inference

	Within Label = contrast.Within // a cell's |D| is under ε
	Beyond Label = contrast.Beyond // a cell's |D| is ε or more

	Locked     Label = "locked"     // D's interval over bases lies within ±ε
	Responsive Label = "responsive" // it excludes 0, and does not lie within ±ε
	Unresolved Label = "unresolved"
)

// Cell is one checkpoint of one base, in one pair of arms. Its intervals are
// prefix-conditional: they say nothing of other bases.
type Cell struct {
	Task, Base string
	Group      Group
	Checkpoint int
	Primary    bool // this is t*, the base's last checkpoint that is not absorbing
	Journal    branch.JournalArm
	Write      branch.WriteArm

	Met      []int      // branches that met the outcome, by [Result.Conditions]
	P        []Estimate // their share, with Wilson's 95% interval
	D        float64    // p(helpful) - p(harmful)
	S        float64    // p(neutral) - Baseline
	Baseline float64    // p(neutral) at checkpoint 0, retained, in the same write arm
	Label    Label
}

// visit is one base at one checkpoint, in one pair of arms.
type visit struct {
	*base
	key cellKey
}

func (v visit) at(condition int) contrast.Count { return v.count(v.key, condition) }

func (v visit) atStart(condition int) contrast.Count {
	return v.count(cellKey{0, arm{branch.Retained, v.key.write}}, condition)
}

// rise is a condition's rate less its rate at checkpoint 0. S is that of the neutral one.
func (v visit) rise(condition int) float64 {
	return contrast.Diff(v.at(condition), v.atStart(condition))
}

func (a *analysis) d(v visit) float64 { return contrast.Diff(v.at(a.helpful), v.at(a.harmful)) }

func (a *analysis) cells(task string) []Cell {
	var cells []Cell
	for _, b := range a.bases[task] {
		for _, key := range b.keys() {
			v := visit{b, key}
			cell := Cell{
				Task: task, Base: b.id, Group: b.group, Checkpoint: key.checkpoint, Primary: key.checkpoint == b.primary(),
				Journal: key.journal, Write: key.write,
				D: a.d(v), S: v.rise(a.neutral), Baseline: v.atStart(a.neutral).Rate(),
				Label: Label(contrast.Label(b.absorbing[key.checkpoint], b.cells[key], v.at(a.helpful), v.at(a.harmful), a.epsilon)),
			}
			for _, count := range b.cells[key] {
				cell.Met, cell.P = append(cell.Met, count.K), append(cell.P, wilson(count))
			}
			cells = append(cells, cell)
		}
	}
	return cells
}

func wilson(c contrast.Count) Estimate {
	interval, err := boot.Wilson(c.K, c.N, 1-alpha)
	if err != nil {
		return missing() // no branches
	}
	return Estimate{Value: c.Rate(), Lo: interval.Lo, Hi: interval.Hi, N: c.N}
}
