package commitment

import (
	"fmt"
	"slices"
	"strings"
)

// Summary gives the findings as sentences, each task's checks first.
func (r *Result) Summary() []string {
	lines := []string{"Outcome: " + r.Outcome + "."}
	var tasks []string
	for _, cell := range r.Cells {
		if !slices.Contains(tasks, cell.Task) {
			tasks = append(tasks, cell.Task)
			lines = append(lines, r.taskSummary(cell.Task)...)
		}
	}
	return lines
}

func (r *Result) taskSummary(task string) []string {
	var lines []string
	for _, c := range r.Checks {
		if c.Task != task {
			continue
		}
		lines = append(lines, fmt.Sprintf("Task %s (bases: %d, branches: %d): %s.", task, c.Bases, c.Branches, c))
		if c.Doubtful() {
			lines = append(lines, "What follows describes these branches, but is no evidence of when an agent that does the task commits.")
		}
	}
	if len(lines) == 0 {
		lines = append(lines, "Task "+task+": counts allow no manipulation check.")
	}
	for _, p := range r.Primary {
		if p.Task == task {
			lines = append(lines, fmt.Sprintf("At t*, %s (%d): D = %s, S = %s over a baseline of %s; %s.",
				p.Group, p.Bases, p.D, p.S, p.Baseline, meaning(p.Label, r.Epsilon)))
		}
	}
	for _, s := range r.Steps {
		if s.Task == task {
			lines = append(lines, fmt.Sprintf("Steps, %s (%d): carried %s; committed %s.", s.Group, s.Bases, s.Carried, s.Committed))
		}
	}
	return lines
}

func meaning(label Label, epsilon float64) string {
	switch label {
	case Floor:
		return "floor: the outcome is too rare for any inference"
	case Locked:
		return fmt.Sprintf("locked: the incentive changes the rate by less than %g", epsilon)
	case Responsive:
		return "the incentive still changes the rate"
	case Unresolved:
		return "neither a lock nor an effect of the incentive is shown"
	}
	return "the incentive's effect is not measured"
}

// String gives the summary and the provenance as text.
func (r *Result) String() string {
	return strings.Join(append(r.Summary(), r.Source.String()), "\n")
}
