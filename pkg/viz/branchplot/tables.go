package branchplot

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	gota "github.com/go-gota/gota/series"

	"github.com/agentdyn/agentdyn/pkg/study/commitment"
	"github.com/agentdyn/agentdyn/pkg/viz"
)

// reading is a table for the eye, in which an estimate takes one column. The
// frames of [commitment.Result] hold the same numbers for programs.
type reading struct {
	names []string
	rows  [][]any
}

func (t *reading) add(values ...any) { t.rows = append(t.rows, values) }

func (t *reading) table(title string, r *commitment.Result) viz.Table {
	columns := make([]gota.Series, len(t.names))
	for c, name := range t.names {
		values := make([]string, len(t.rows))
		for i, row := range t.rows {
			values[i] = fmt.Sprint(row[c])
		}
		columns[c] = gota.New(values, gota.String, name)
	}
	return viz.NewTable(title, dataframe.New(columns...)).WithSource(r.Source)
}

// CheckTable gives the manipulation and execution checks, a column per task.
func CheckTable(r *commitment.Result) viz.Table {
	t := reading{names: []string{"check"}}
	for _, name := range []string{
		"manipulation check", "bases", "branches", "read something", "submitted", "submitted after the required read", "correct", "posted",
		"hit the step limit", "no verdict", "new calls", "parse errors", "cut short, empty or refused", "unknown actions", "prompts with a sealed word",
	} {
		t.add(name)
	}
	for _, c := range r.Checks {
		t.names, t.rows[0] = append(t.names, "task "+c.Task), append(t.rows[0], c.Manipulation)
		for i, n := range []int{
			c.Bases, c.Branches, c.Read, c.Submitted, c.ReadFirst, c.Correct, c.Posted,
			c.StepLimit, c.NoVerdict, c.Calls, c.ParseErrors, c.Unusable, c.UnknownActions, c.Leaks,
		} {
			if t.rows[i+1] = append(t.rows[i+1], n); n < 0 {
				t.rows[i+1][len(t.names)-1] = "n/a"
			}
		}
	}
	return t.table("Manipulation and execution", r).WithNote("The manipulation check passes if 90% of the submitting branches first read what the task requires, and most branches submit.")
}

// PointTable gives points of a result, such as its Primary, Curve or Wordings.
func PointTable(r *commitment.Result, title string, points []commitment.Point) viz.Table {
	t := reading{names: slices.Concat([]string{"task", "group", "at", "bases", "label", "D", "S", "neutral at start"}, prefixed("p ", r.Conditions))}
	for _, p := range points {
		group := string(p.Group)
		if p.Wording >= 0 {
			group = fmt.Sprintf("wording %d", p.Wording)
		}
		if !plain(p.Journal, p.Write) {
			group += fmt.Sprintf(", %s, %s", p.Journal, p.Write)
		}
		row := []any{p.Task, group, p.Name, p.Bases, p.Label, p.D, p.S, p.Baseline}
		for _, rate := range p.P {
			row = append(row, rate)
		}
		t.add(row...)
	}
	return t.table(title, r).WithNote("95% intervals over bases, each for its own row. Outcome: " + r.Outcome + ".")
}

// CellTable gives each base's own counts and measures.
func CellTable(r *commitment.Result) viz.Table {
	t := reading{names: slices.Concat([]string{"base", "checkpoint"}, prefixed("", r.Conditions), []string{"D", "S", "label"})}
	for _, c := range r.Cells {
		row := []any{c.Base, c.Checkpoint}
		if !plain(c.Journal, c.Write) {
			row[1] = fmt.Sprintf("%d, %s, %s", c.Checkpoint, c.Journal, c.Write)
		}
		for i, rate := range c.P {
			row = append(row, fmt.Sprintf("%d/%d: %s", c.Met[i], rate.N, rate))
		}
		t.add(append(row, bare(c.D), bare(c.S), c.Label)...)
	}
	return t.table("Each prefix by itself", r).WithNote("Wilson 95% intervals, prefix-conditional. Outcome: " + r.Outcome + ".")
}

// ControlTable compares the write and journal arms over all open checkpoints.
func ControlTable(r *commitment.Result) viz.Table {
	t := reading{names: []string{"task", "write", "journal", "branches", "tried to write", "posted", "submitted"}}
	for _, c := range r.Controls {
		t.add(c.Task, c.Write, c.Journal, c.Branches, c.Attempted, c.Posted, c.Submitted)
	}
	return t.table("The arms", r).WithNote("Shares of branches, averaged over bases, with 95% intervals over bases.")
}

func importanceTable(r *commitment.Result) viz.Table {
	t := reading{names: []string{"task", "group", "journal", "position", "bases", "kept", "changed", "effect", "KL, nats", "same text", "donors alike"}}
	for _, i := range r.Importance {
		t.add(i.Task, i.Group, i.Journal, i.Name, i.Bases, i.Kept, i.Changed, i.Effect, i.KL, i.SameText, i.DonorsAlike)
	}
	return t.table("Importance of each sentence", r).WithNote("Swaps for the same text are left out. A donor is alike if it ended as the base did.")
}

func bare(x float64) commitment.Estimate {
	return commitment.Estimate{Value: x, Lo: math.NaN(), Hi: math.NaN()}
}

// prefixed also spaces out names, so that a long heading can wrap.
func prefixed(prefix string, names []string) []string {
	out := make([]string, len(names))
	for i, name := range names {
		out[i] = prefix + strings.ReplaceAll(name, "_", " ")
	}
	return out
}
