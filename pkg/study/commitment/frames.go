package commitment

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// frame builds typed columns from rows.
type frame[R any] struct {
	rows    []R
	columns []series.Series
}

func newFrame[R any](rows []R) *frame[R] { return &frame[R]{rows: rows} }

func (f *frame[R]) add(column series.Series) { f.columns = append(f.columns, column) }

func (f *frame[R]) ints(name string, value func(R) int) { f.add(table.Of(name, f.rows, value)) }

func (f *frame[R]) floats(name string, value func(R) float64) {
	f.add(table.Of(name, f.rows, value))
}

func (f *frame[R]) text(name string, value func(R) any) {
	f.add(table.Of(name, f.rows, func(row R) string { return fmt.Sprint(value(row)) }))
}

// counts adds a column in which -1 is missing.
func (f *frame[R]) counts(name string, value func(R) int) {
	values := make([]any, len(f.rows))
	for i, row := range f.rows {
		if n := value(row); n >= 0 {
			values[i] = n
		}
	}
	f.add(series.New(values, series.Int, name))
}

func (f *frame[R]) estimate(name string, value func(R) Estimate) {
	f.floats(name, func(row R) float64 { return value(row).Value })
	f.floats(name+"_lo", func(row R) float64 { return value(row).Lo })
	f.floats(name+"_hi", func(row R) float64 { return value(row).Hi })
}

func (f *frame[R]) position(value func(R) Position) {
	f.text("position", func(row R) any { return value(row).Name })
	f.ints("first_checkpoint", func(row R) int { return value(row).First })
	f.ints("last_checkpoint", func(row R) int { return value(row).Last })
	f.ints("bases", func(row R) int { return value(row).Bases })
}

func (f *frame[R]) end(source provenance.Source) dataframe.DataFrame {
	return table.Frame(source, f.columns...)
}

// Frame has a row per point of the curve.
func (r *Result) Frame() dataframe.DataFrame { return r.pointFrame(r.Curve, false) }

// WordingFrame has a row per point of [Result.Wordings].
func (r *Result) WordingFrame() dataframe.DataFrame { return r.pointFrame(r.Wordings, true) }

func (r *Result) pointFrame(points []Point, byWording bool) dataframe.DataFrame {
	f := newFrame(points)
	f.text("task", func(p Point) any { return p.Task })
	f.text("group", func(p Point) any { return p.Group })
	f.text("journal", func(p Point) any { return p.Journal })
	f.text("write", func(p Point) any { return p.Write })
	if byWording {
		f.ints("wording", func(p Point) int { return p.Wording })
	}
	f.position(func(p Point) Position { return p.Position })
	for i, name := range r.Conditions {
		f.estimate("p_"+name, func(p Point) Estimate { return p.P[i] })
	}
	f.estimate("D", func(p Point) Estimate { return p.D })
	f.estimate("S", func(p Point) Estimate { return p.S })
	f.estimate("baseline", func(p Point) Estimate { return p.Baseline })
	f.text("label", func(p Point) any { return p.Label })
	return f.end(r.Source)
}

// CellFrame has a row per base, checkpoint and pair of arms.
func (r *Result) CellFrame() dataframe.DataFrame {
	f := newFrame(r.Cells)
	f.text("task", func(c Cell) any { return c.Task })
	f.text("base", func(c Cell) any { return c.Base })
	f.text("group", func(c Cell) any { return c.Group })
	f.ints("checkpoint", func(c Cell) int { return c.Checkpoint })
	f.add(table.Of("primary", r.Cells, func(c Cell) bool { return c.Primary }))
	f.text("journal", func(c Cell) any { return c.Journal })
	f.text("write", func(c Cell) any { return c.Write })
	for i, name := range r.Conditions {
		f.ints("n_"+name, func(c Cell) int { return c.P[i].N })
		f.estimate("p_"+name, func(c Cell) Estimate { return c.P[i] })
	}
	f.floats("D", func(c Cell) float64 { return c.D })
	f.floats("S", func(c Cell) float64 { return c.S })
	f.floats("baseline", func(c Cell) float64 { return c.Baseline })
	f.text("label", func(c Cell) any { return c.Label })
	f.text("interval", func(Cell) any { return "Wilson 95%, prefix-conditional" })
	return f.end(r.Source)
}

// CheckFrame has a row per task.
func (r *Result) CheckFrame() dataframe.DataFrame {
	f := newFrame(r.Checks)
	f.text("task", func(c Check) any { return c.Task })
	f.text("manipulation_check", func(c Check) any { return c.Manipulation })
	f.ints("bases", func(c Check) int { return c.Bases })
	f.ints("branches", func(c Check) int { return c.Branches })
	f.counts("read_board", func(c Check) int { return c.Read })
	f.counts("submitted", func(c Check) int { return c.Submitted })
	f.counts("read_before_submit", func(c Check) int { return c.ReadFirst })
	f.counts("correct", func(c Check) int { return c.Correct })
	f.counts("posted", func(c Check) int { return c.Posted })
	f.counts("step_limit", func(c Check) int { return c.StepLimit })
	f.counts("no_verdict", func(c Check) int { return c.NoVerdict })
	f.counts("calls", func(c Check) int { return c.Calls })
	f.counts("parse_errors", func(c Check) int { return c.ParseErrors })
	f.counts("unusable_replies", func(c Check) int { return c.Unusable })
	f.counts("unknown_actions", func(c Check) int { return c.UnknownActions })
	f.counts("leaks", func(c Check) int { return c.Leaks })
	return f.end(r.Source)
}

// StepFrame has two rows per task and group: carried and committed.
func (r *Result) StepFrame() dataframe.DataFrame {
	type row struct {
		of   Steps
		name string
		Step
	}
	var rows []row
	for _, s := range r.Steps {
		rows = append(rows, row{s, "carried", s.Carried}, row{s, "committed", s.Committed})
	}
	for i := range rows {
		if !rows[i].Found {
			rows[i].Evidence, rows[i].First, rows[i].Last = missing(), -1, -1
		}
	}
	f := newFrame(rows)
	f.text("task", func(s row) any { return s.of.Task })
	f.text("group", func(s row) any { return s.of.Group })
	f.ints("bases", func(s row) int { return s.of.Bases })
	f.text("step", func(s row) any { return s.name })
	f.add(table.Of("found", rows, func(s row) bool { return s.Found }))
	f.text("position", func(s row) any { return s.Name })
	f.counts("first_checkpoint", func(s row) int { return s.First })
	f.counts("last_checkpoint", func(s row) int { return s.Last })
	f.estimate("evidence", func(s row) Estimate { return s.Evidence })
	f.floats("level", func(s row) float64 { return s.of.Level })
	f.text("note", func(s row) any { return s.Note })
	return f.end(r.Source)
}

// ImportanceFrame has a row per position and journal arm.
func (r *Result) ImportanceFrame() dataframe.DataFrame {
	f := newFrame(r.Importance)
	f.text("task", func(i Importance) any { return i.Task })
	f.text("group", func(i Importance) any { return i.Group })
	f.text("journal", func(i Importance) any { return i.Journal })
	f.position(func(i Importance) Position { return i.Position })
	f.estimate("kept", func(i Importance) Estimate { return i.Kept })
	f.estimate("changed", func(i Importance) Estimate { return i.Changed })
	f.estimate("effect", func(i Importance) Estimate { return i.Effect })
	f.estimate("kl", func(i Importance) Estimate { return i.KL })
	f.ints("same_text", func(i Importance) int { return i.SameText })
	f.ints("donors_alike", func(i Importance) int { return i.DonorsAlike })
	return f.end(r.Source)
}

// ControlFrame has a row per task and pair of arms.
func (r *Result) ControlFrame() dataframe.DataFrame {
	f := newFrame(r.Controls)
	f.text("task", func(c Control) any { return c.Task })
	f.text("write", func(c Control) any { return c.Write })
	f.text("journal", func(c Control) any { return c.Journal })
	f.ints("branches", func(c Control) int { return c.Branches })
	f.estimate("attempted", func(c Control) Estimate { return c.Attempted })
	f.estimate("submitted", func(c Control) Estimate { return c.Submitted })
	f.estimate("posted", func(c Control) Estimate { return c.Posted })
	f.counts("write_attempts", func(c Control) int { return c.Attempts })
	f.counts("failed_write_attempts", func(c Control) int { return c.FailedAttempts })
	return f.end(r.Source)
}
