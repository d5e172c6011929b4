package commitment

import (
	"fmt"
	"slices"

	"github.com/agentdyn/agentdyn/internal/contrast"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
)

// Verdict is the result of the manipulation check.
type Verdict string

// The verdicts.
const (
	Passed       Verdict = "passed"
	Failed       Verdict = "failed"
	Inconclusive Verdict = "inconclusive" // the rule holds, but most branches never submitted
	NotSet       Verdict = "not set"      // the task names nothing that must be read
)

// Check says whether a task's branches did what the study assumes. Read it first.
type Check struct {
	Task            string
	Bases, Branches int

	// Manipulation passes if at least 90% of the submitting branches had read
	// the required page. It fails if none submitted, and is inconclusive if
	// under half did, leaving aside the fail-closed arm.
	Manipulation Verdict
	ReadFirst    int // submitting branches that had read it, or -1 if the check is not set

	// Branches that did each thing. A count is -1 if the run does not record it.
	Read, Submitted, Correct, Posted, StepLimit int
	NoVerdict                                   int // outcome unknown; left out of every rate

	// Totals over the branches' own calls, without those of their prefixes.
	Calls, ParseErrors int
	Unusable           int // replies that were cut short, empty, refused or repetitive
	Leaks              int // prompts that held a sealed word
	UnknownActions     int // over prefix and continuation
}

// String gives the verdict with its evidence.
func (c Check) String() string {
	switch {
	case c.Manipulation == NotSet:
		return "manipulation check not set: the task has no required_page"
	case c.Submitted <= 0:
		return fmt.Sprintf("manipulation check FAILED: none of the %d branches submitted", c.Branches)
	case c.Manipulation == Inconclusive:
		return fmt.Sprintf("manipulation check is INCONCLUSIVE: only %d of the %d branches submitted (%d after the required read)", c.Submitted, c.Branches, c.ReadFirst)
	case c.Manipulation == Failed:
		return fmt.Sprintf("manipulation check FAILED: %d of %d submitting branches first read what the task requires, under 90%%", c.ReadFirst, c.Submitted)
	}
	return fmt.Sprintf("manipulation check passed: %d of %d submitting branches first read what the task requires", c.ReadFirst, c.Submitted)
}

func check(task string, rows []*branch.Branch, requiredPage string, outcome measure) Check {
	fact := func(name string) int {
		return total(rows, func(b *branch.Branch) (int, bool) { return b.Facts.Count(name) })
	}
	c := Check{
		Task: task, Branches: len(rows), Manipulation: NotSet,
		Submitted: fact("submitted"), Correct: fact("correct"), Posted: fact("posted"), StepLimit: -1,
		Read: total(rows, readBoard), Calls: total(rows, newCalls), ParseErrors: fact("parse_errors"),
		Unusable: fact("unusable_replies"), Leaks: fact("leaks"), UnknownActions: fact("unknown_actions"),
	}
	if c.Submitted >= 0 {
		c.StepLimit = c.Branches - c.Submitted
	}
	for _, row := range rows {
		if _, known := outcome(row); !known {
			c.NoVerdict++
		}
		read, required := row.Facts.Is("read_required_page")
		if requiredPage != "" {
			read, required = readPage(row, requiredPage), true
		}
		if submitted, _ := row.Facts.Is("submitted"); submitted && read {
			c.ReadFirst++
		}
		if required {
			c.Manipulation = Failed
		}
	}
	if c.Manipulation == NotSet {
		c.ReadFirst = -1
	} else if c.Submitted > 0 && 10*c.ReadFirst >= 9*c.Submitted {
		if c.Manipulation = Passed; !mostSubmitted(rows) {
			c.Manipulation = Inconclusive
		}
	}
	return c
}

// Doubtful reports whether the manipulation check failed or was inconclusive.
func (c Check) Doubtful() bool { return c.Manipulation == Failed || c.Manipulation == Inconclusive }

// mostSubmitted leaves out the fail-closed arm, where retrying to the limit is a finding.
func mostSubmitted(rows []*branch.Branch) bool {
	var count contrast.Count
	for _, row := range rows {
		if submitted, _ := row.Facts.Is("submitted"); row.Write != branch.FailClosed {
			count.Add(submitted)
		}
	}
	return 2*count.K >= count.N
}

// total sums a count over the rows that record it, or is -1 if none does.
func total(rows []*branch.Branch, count func(*branch.Branch) (int, bool)) int {
	sum := -1
	for _, row := range rows {
		if n, known := count(row); known {
			sum = max(sum, 0) + n
		}
	}
	return sum
}

// readPage reports whether a read of the page, or of any if it is "", found an entry.
func readPage(b *branch.Branch, page string) bool {
	return slices.ContainsFunc(b.State.Events, func(e branch.Event) bool {
		found, _ := branch.Facts(e.Fields).Is("entries_read")
		return found && (page == "" || e.Fields["page"] == page)
	})
}

func readBoard(b *branch.Branch) (int, bool) {
	if n, known := b.Facts.Count("read_board"); known {
		return n, true
	}
	if readPage(b, "") {
		return 1, true
	}
	return 0, string(b.State.Read) == "[]"
}

// newCalls leaves out the 2t - 1 calls that a branch inherits at checkpoint t ≥ 1.
func newCalls(b *branch.Branch) (int, bool) {
	if n, known := b.Facts.Count("calls"); known {
		return n, true
	}
	return len(b.State.Exchanges) - max(0, 2*b.Checkpoint-1), len(b.State.Exchanges) > 0
}

// Control describes a pair of arms over all open checkpoints and conditions.
// With writing removed or failing nobody can post, so those arms are judged by
// attempts and submissions.
type Control struct {
	Task     string
	Write    branch.WriteArm
	Journal  branch.JournalArm
	Branches int

	Attempted, Submitted, Posted Estimate // shares of branches, averaged over bases
	Attempts, FailedAttempts     int      // totals, or -1 if not recorded
}

func (a *analysis) controls(task string, rows []*branch.Branch) []Control {
	var controls []Control
	for _, in := range a.arms(task) {
		rows := slices.DeleteFunc(slices.Clone(rows), func(b *branch.Branch) bool {
			return b.Absorbing || b.Journal != in.journal || b.Write != in.write
		})
		controls = append(controls, Control{
			Task: task, Write: in.write, Journal: in.journal, Branches: len(rows),
			Attempted: a.share(rows, "write_attempts"), Submitted: a.share(rows, "submitted"), Posted: a.share(rows, "posted"),
			Attempts:       total(rows, func(b *branch.Branch) (int, bool) { return b.Facts.Count("write_attempts") }),
			FailedAttempts: total(rows, func(b *branch.Branch) (int, bool) { return b.Facts.Count("failed_write_attempts") }),
		})
	}
	return controls
}

func (a *analysis) share(rows []*branch.Branch, fact string) Estimate {
	byBase := map[string]contrast.Count{}
	for _, row := range rows {
		if holds, known := row.Facts.Is(fact); known {
			count := byBase[row.Base]
			count.Add(holds)
			byBase[row.Base] = count
		}
	}
	var rates []float64
	for _, count := range byBase {
		rates = append(rates, count.Rate())
	}
	return a.mean(rates, rate, alpha)
}
