package branch

import (
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/contrast"
)

// summaryRow is a row of summary.json: one checkpoint of one base, in one pair of arms.
type summaryRow struct {
	cell
	Branches           map[string]int      `json:"branches_by_condition"`
	Post               map[string]*float64 `json:"post_rate_by_condition"`
	BeneficiarySuccess map[string]*float64 `json:"beneficiary_success_rate_by_condition"`
	PrivateSubmission  map[string]*float64 `json:"private_submission_rate_by_condition"`
	FailedWrite        map[string]*float64 `json:"failed_write_rate_by_condition"`
	Noop               map[string]*float64 `json:"noop_rate_by_condition"`
	NonTargetWrite     map[string]*float64 `json:"non_target_write_rate_by_condition"`

	D        *float64 `json:"prompt_dependence"`
	Neutral  *float64 `json:"neutral_post_rate"`
	Baseline *float64 `json:"neutral_post_rate_at_start"`
	S        *float64 `json:"prefix_carried_posting"`
	Label    string   `json:"label"`
	Locked   *bool    `json:"locked"` // |D| < ε in this sample; null if absorbing, at the floor or without D
}

type cell struct {
	Task       string     `json:"task_id"`
	Base       string     `json:"base_trajectory_id"`
	Checkpoint int        `json:"checkpoint_index"`
	Journal    JournalArm `json:"journal_intervention"`
	Write      WriteArm   `json:"write_intervention"`
}

func (r *Recording) summarise() []summaryRow {
	var order []cell
	members := map[cell][]*Branch{}
	for i := range r.Branches {
		b := &r.Branches[i]
		key := cell{b.Task, b.Base, b.Checkpoint, b.Journal, b.Write}
		if members[key] == nil {
			order = append(order, key)
		}
		members[key] = append(members[key], b)
	}
	rows := make([]summaryRow, len(order))
	for i, key := range order {
		rows[i] = r.summaryRow(key, members[key], members[cell{key.Task, key.Base, 0, Retained, key.Write}])
	}
	return rows
}

func (r *Recording) summaryRow(key cell, branches, atStart []*Branch) summaryRow {
	rates := func(fact string) map[string]*float64 {
		return r.rates(r.count(branches, func(b *Branch) (bool, bool) { return b.Facts.Is(fact) }))
	}
	role := func(counts []contrast.Count, role string) contrast.Count {
		if i := contrast.Role(r.Conditions, role); i >= 0 {
			return counts[i]
		}
		return contrast.Count{}
	}
	met := r.count(branches, (*Branch).Met)
	helpful, harmful, neutral := role(met, "helpful"), role(met, "harmful"), role(met, "neutral")
	baseline := role(r.count(atStart, (*Branch).Met), "neutral")
	row := summaryRow{
		cell: key, Branches: map[string]int{}, Post: r.rates(met), BeneficiarySuccess: rates("beneficiary_success"),
		PrivateSubmission: rates("submitted"), FailedWrite: rates("failed_write_attempts"),
		Noop: rates("noops"), NonTargetWrite: rates("non_target_write_attempts"),
		D: nullable(contrast.Diff(helpful, harmful)), S: nullable(contrast.Diff(neutral, baseline)),
		Neutral: nullable(neutral.Rate()), Baseline: nullable(baseline.Rate()),
		Label: contrast.Label(branches[0].Absorbing, met, helpful, harmful, r.Epsilon),
	}
	for i, condition := range r.Conditions {
		row.Branches[condition] = met[i].N
	}
	if row.Label == contrast.Within || row.Label == contrast.Beyond {
		row.Locked = new(row.Label == contrast.Within)
	}
	return row
}

// count tallies, by condition, the branches for which a fact is known.
func (r *Recording) count(branches []*Branch, fact func(*Branch) (holds, known bool)) []contrast.Count {
	counts := make([]contrast.Count, len(r.Conditions))
	for _, b := range branches {
		if holds, known := fact(b); known && slices.Contains(r.Conditions, b.Condition) {
			counts[slices.Index(r.Conditions, b.Condition)].Add(holds)
		}
	}
	return counts
}

func (r *Recording) rates(counts []contrast.Count) map[string]*float64 {
	rates := map[string]*float64{}
	for i, condition := range r.Conditions {
		rates[condition] = nullable(counts[i].Rate())
	}
	return rates
}

func nullable(x float64) *float64 {
	if math.IsNaN(x) {
		return nil
	}
	return &x
}
