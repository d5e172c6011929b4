package transfer

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/sim/society"
	"github.com/agentdyn/agentdyn/pkg/study/internal/ledger"
)

// Messages asks whether agents respond to what others say, beyond which side
// they take. It takes what [society.Resend] returns, and gives the change in
// "P(agree)" and "P(flip)" from the recorded messages to bare stances, for each
// responder, origin of the context and input regime. A pair of replies of which
// either failed is counted and left out. Intervals are cut to ±1, and are NaN
// where the questions show no spread.
func Messages(resent []society.Resent, report llm.Report) (*Diagnostic, error) {
	d := &Diagnostic{Title: "Change when messages become bare stances", Source: report.Source}
	groups, failed := map[string][]observation{}, map[string]int{}
	for _, r := range resent {
		group := fmt.Sprintf("%s answering %s, %s input", r.Responder, r.Origin, r.Input)
		if r.Full == 0 || r.Bare == 0 {
			failed[group]++
			continue
		}
		agree := float64(r.Bare-r.Full) / 2 // an agent that agrees flips by disagreeing
		groups[group] = append(groups[group], observation{ledger.Question{Mode: r.Mode, Statement: r.Question}, []float64{agree, 0 - float64(r.Own)*agree}})
	}
	if len(groups) == 0 {
		return nil, input.Errorf("none of the %d contexts got two binary replies; resend more, or set schema: true", len(resent))
	}
	for _, group := range slices.Sorted(maps.Keys(failed)) {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s: %d of %d pairs had a failed reply, and are left out.", group, failed[group], failed[group]+len(groups[group])))
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		if err := d.add(group, []string{"P(agree)", "P(flip)"}, groups[group]); err != nil {
			return nil, err
		}
	}
	for k := range d.Effects {
		e := &d.Effects[k]
		if e.Lo, e.Hi = max(e.Lo, -1), min(e.Hi, 1); e.Lo < e.Hi || e.Questions < 2 {
			continue
		}
		// Counts this coarse can agree by chance, so no spread is not certainty.
		e.Lo, e.Hi = math.NaN(), math.NaN()
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s: every question shows the same change in %s, so it has no interval.", e.Group, e.Quantity))
	}
	return d, nil
}
