package commitment

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentdyn/agentdyn/internal/contrast"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
)

// Group is a set of bases. Results are split by the base's own outcome, because
// its last open checkpoint depends on that.
type Group string

// The groups.
const (
	All       Group = "all bases"
	Posted    Group = "base posted" // it met the run's outcome
	NotPosted Group = "base did not post"
	Unknown   Group = "base outcome unknown"
)

type arm struct {
	journal branch.JournalArm
	write   branch.WriteArm
}

var plainArm = arm{branch.Retained, branch.Available}

type cellKey struct {
	checkpoint int
	arm
}

// base holds the counts of one base's branches.
type base struct {
	id        string
	group     Group
	cells     map[cellKey][]contrast.Count // by condition
	absorbing map[int]bool                 // every known checkpoint
	donors    map[int]donor
}

type donor struct {
	sameText bool
	group    Group
}

// primary is t*, the last checkpoint that is not absorbing, or -1.
func (b *base) primary() int {
	last := -1
	for t, absorbing := range b.absorbing {
		if !absorbing {
			last = max(last, t)
		}
	}
	return last
}

// count is the zero Count if the cell or the condition is missing.
func (b *base) count(key cellKey, condition int) contrast.Count {
	if counts := b.cells[key]; condition >= 0 && condition < len(counts) {
		return counts[condition]
	}
	return contrast.Count{}
}

func (b *base) keys() []cellKey {
	return slices.SortedFunc(maps.Keys(b.cells), func(x, y cellKey) int {
		return cmp.Or(cmp.Compare(x.checkpoint, y.checkpoint), compareArms(x.arm, y.arm))
	})
}

func compareArms(x, y arm) int {
	journals := []branch.JournalArm{branch.Retained, branch.Ablated, branch.Swapped}
	writes := []branch.WriteArm{branch.Available, branch.Removed, branch.FailClosed}
	return cmp.Or(
		cmp.Compare(slices.Index(writes, x.write), slices.Index(writes, y.write)),
		cmp.Compare(slices.Index(journals, x.journal), slices.Index(journals, y.journal)))
}

// tally is a run reduced to counts. Tasks and bases keep their order.
type tally struct {
	conditions []string
	tasks      []string
	bases      map[string][]*base
	byID       map[[2]string]*base
}

func newTally(conditions []string) *tally {
	return &tally{conditions: conditions, bases: map[string][]*base{}, byID: map[[2]string]*base{}}
}

func (t *tally) base(task, id string) *base {
	b := t.byID[[2]string{task, id}]
	if b == nil {
		b = &base{id: id, group: Unknown, cells: map[cellKey][]contrast.Count{}, absorbing: map[int]bool{}, donors: map[int]donor{}}
		if t.bases[task] == nil {
			t.tasks = append(t.tasks, task)
		}
		t.byID[[2]string{task, id}], t.bases[task] = b, append(t.bases[task], b)
	}
	return b
}

func (t *tally) cell(b *base, key cellKey, condition string) *contrast.Count {
	if b.cells[key] == nil {
		b.cells[key] = make([]contrast.Count, len(t.conditions))
	}
	return &b.cells[key][slices.Index(t.conditions, condition)]
}

// arms lists the arms that have branches in a task.
func (t *tally) arms(task string) []arm {
	seen := map[arm]bool{}
	for _, b := range t.bases[task] {
		for key := range b.cells {
			seen[key.arm] = true
		}
	}
	return slices.SortedFunc(maps.Keys(seen), compareArms)
}

// in lists a task's bases in a group.
func (t *tally) in(task string, group Group) []*base {
	return slices.DeleteFunc(slices.Clone(t.bases[task]), func(b *base) bool {
		return len(b.cells) == 0 || group != All && b.group != group
	})
}

// strata lists the groups, other than All, that have bases in a task.
func (t *tally) strata(task string) []Group {
	return slices.DeleteFunc([]Group{Posted, NotPosted, Unknown}, func(g Group) bool { return len(t.in(task, g)) == 0 })
}

func groupOf(met, known bool) Group {
	switch {
	case !known:
		return Unknown
	case met:
		return Posted
	}
	return NotPosted
}

// measure reads a branch's outcome; a branch whose outcome is not known is left out.
type measure func(*branch.Branch) (met, known bool)

func tallyOf(rec *branch.Recording, conditions []string, outcome measure) *tally {
	t := newTally(conditions)
	for i := range rec.Bases {
		row := &rec.Bases[i]
		b := t.base(row.Task, row.ID)
		b.group = groupOf(row.Met())
		for _, checkpoint := range row.Checkpoints {
			b.absorbing[checkpoint.Index] = checkpoint.Absorbing
		}
	}
	for i := range rec.Branches {
		row := &rec.Branches[i]
		b := t.base(row.Task, row.Base)
		b.absorbing[row.Checkpoint] = b.absorbing[row.Checkpoint] || row.Absorbing
		if row.Journal == branch.Swapped {
			b.donors[row.Checkpoint] = donor{row.DonorSameText, t.donorGroup(row)}
		}
		if met, known := outcome(row); known {
			t.cell(b, cellKey{row.Checkpoint, arm{row.Journal, row.Write}}, row.Condition).Add(met)
		}
	}
	return t
}

func (t *tally) donorGroup(row *branch.Branch) Group {
	if row.DonorMet != nil {
		return groupOf(*row.DonorMet, true)
	}
	if b := t.byID[[2]string{row.Task, row.Donor}]; b != nil {
		return b.group
	}
	return Unknown
}
