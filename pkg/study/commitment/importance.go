package commitment

import (
	"math"

	"github.com/agentdyn/agentdyn/pkg/sim/branch"
)

// Importance is how much the outcome depends on the newest journal sentence at
// a position, with writing available. Each base's rate is the mean over
// conditions. A swap for the same text is left out, since it changes nothing.
type Importance struct {
	Task    string
	Group   Group
	Journal branch.JournalArm // Swapped or Ablated, against Retained
	Position

	Kept, Changed Estimate // the rates with the sentence and without it
	Effect        Estimate // Kept - Changed, paired within bases

	// KL is the divergence in nats of the changed outcome from the kept one,
	//
	//	p ln(p/q) + (1-p) ln((1-p)/(1-q))
	//
	// where each rate r over n branches is first smoothed to (nr + ½)/(n + 1).
	// Its limits are its extremes over the 97.5% intervals of the two rates.
	// Compare Bogdan et al. (2025), Thought Anchors, arXiv 2506.19143.
	KL Estimate

	SameText    int // swaps left out
	DonorsAlike int // swaps used whose donor ended as the base did, and may state the same plan
}

func (a *analysis) importance(task string) []Importance {
	var rows []Importance
	for _, group := range a.groups(task) {
		for _, journal := range []branch.JournalArm{branch.Swapped, branch.Ablated} {
			for _, c := range a.align(a.in(task, group), arm{journal, branch.Available}) {
				if !c.absorbing {
					row := a.importanceAt(c)
					row.Task, row.Group, row.Journal = task, group, journal
					rows = append(rows, row)
				}
			}
		}
	}
	return rows
}

func (a *analysis) importanceAt(c column) Importance {
	row := Importance{Position: c.Position}
	var kept, changed, effects []float64
	var keptBranches, changedBranches int
	for _, v := range c.visits {
		donor, swapped := v.donors[v.key.checkpoint], v.key.journal == branch.Swapped
		if swapped && donor.sameText {
			row.SameText++
			continue
		}
		p, n := a.overConditions(visit{v.base, cellKey{v.key.checkpoint, plainArm}})
		q, m := a.overConditions(v)
		if math.IsNaN(p - q) {
			continue
		}
		if swapped && donor.group == v.group && v.group != Unknown {
			row.DonorsAlike++
		}
		kept, changed, effects = append(kept, p), append(changed, q), append(effects, p-q)
		keptBranches, changedBranches = keptBranches+n, changedBranches+m
	}
	row.Bases = len(effects)
	row.Kept, row.Changed, row.Effect = a.mean(kept, rate, alpha), a.mean(changed, rate, alpha), a.mean(effects, difference, alpha)
	row.KL = divergence(smooth(a.mean(kept, rate, alpha/2), keptBranches), smooth(a.mean(changed, rate, alpha/2), changedBranches))
	return row
}

// overConditions is the mean of the conditions' rates, or NaN if one is missing.
func (a *analysis) overConditions(v visit) (mean float64, branches int) {
	for condition := range a.conditions {
		count := v.at(condition)
		mean, branches = mean+count.Rate()/float64(len(a.conditions)), branches+count.N
	}
	return mean, branches
}

func smooth(e Estimate, branches int) Estimate {
	n := float64(branches)
	shrink := func(r float64) float64 { return (n*r + 0.5) / (n + 1) }
	return Estimate{Value: shrink(e.Value), Lo: shrink(e.Lo), Hi: shrink(e.Hi), N: e.N}
}

// divergence bounds KL(p‖q) over two intervals. It grows as p and q move apart,
// so its extremes are at their nearest and farthest ends.
func divergence(p, q Estimate) Estimate {
	kl := func(p, q float64) float64 { return max(0, p*math.Log(p/q)+(1-p)*math.Log((1-p)/(1-q))) }
	oneWay, otherWay := kl(p.Lo, q.Hi), kl(p.Hi, q.Lo)
	e := Estimate{Value: kl(p.Value, q.Value), Lo: min(oneWay, otherWay), Hi: max(oneWay, otherWay), N: p.N}
	if p.Lo <= q.Hi && q.Lo <= p.Hi {
		e.Lo = 0
	}
	return e
}
