package tipping

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

const (
	maxFolds     = 10
	fewQuestions = 8
)

// start is a recorded episode that is rolled out.
type start struct {
	*data.Episode
	fold   int
	weight float64 // 1 over the starts of its question
}

// panel is the episodes of a study, and the rules fitted to them.
type panel struct {
	kept             []*data.Episode
	chosen           [][]*data.Episode // by question
	starts           []start
	agents, rounds   int
	questions, folds int
	// rules[0] is fitted on every question, and rules[1+g] without those of fold g.
	rules    []surrogate.Rule
	source   provenance.Source // of the episodes
	warnings []string
}

// newPanel keeps the episodes that pass the audit. They must be of one society.
func newPanel(dataset *data.Dataset) (*panel, error) {
	if dataset == nil {
		return nil, input.Errorf("the data set is nil; read one with fidelity.Episodes or data.Read")
	}
	if err := dataset.Validate(); err != nil {
		return nil, err
	}
	p := &panel{source: dataset.Source}
	for k := range dataset.Episodes {
		if e := &dataset.Episodes[k]; e.Passes() {
			p.kept = append(p.kept, e)
		}
	}
	if len(p.kept) == 0 {
		return nil, input.Errorf("none of the %d episodes passes the audit; see why with Dataset.Audit", len(dataset.Episodes))
	}
	first := p.kept[0]
	for _, e := range p.kept {
		if e.Model != first.Model || e.Mode != first.Mode || e.Agents != first.Agents || e.Rounds != first.Rounds {
			return nil, input.Errorf("the episodes mix %s with %s; keep one kind with Dataset.Where", kind(first), kind(e))
		}
	}
	p.agents, p.rounds = first.Agents, first.Rounds
	if dropped := len(dataset.Episodes) - len(p.kept); dropped > 0 {
		p.warn("%d of %d episodes fail the audit and are left out.", dropped, len(dataset.Episodes))
	}
	return p, nil
}

func kind(e *data.Episode) string {
	return fmt.Sprintf("%q (%s, %d agents, %d rounds)", e.Model, e.Mode, e.Agents, e.Rounds)
}

func (p *panel) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

// choose picks the starts among the episodes that have a majority in one state,
// and deals their questions into folds. The order of the file changes neither.
func (p *panel) choose(state int, o Options) {
	byQuestion, tied := map[string][]*data.Episode{}, 0
	for _, e := range p.kept {
		if majority(e.Mean(state)) == 0 {
			tied++
			continue
		}
		byQuestion[e.Question] = append(byQuestion[e.Question], e)
	}
	if tied > 0 {
		p.warn("%d of %d episodes are tied in state %d, so they inform the fit and are not rolled out.", tied, len(p.kept), state)
	}
	shuffled := func(a, b string) int {
		return cmp.Compare(seed.Derive(o.Seed, "choose", a), seed.Derive(o.Seed, "choose", b))
	}
	for _, question := range slices.SortedFunc(maps.Keys(byQuestion), shuffled) {
		episodes := byQuestion[question]
		slices.SortStableFunc(episodes, func(a, b *data.Episode) int { return shuffled(a.ID, b.ID) })
		p.chosen = append(p.chosen, episodes[:min(len(episodes), o.Starts)])
	}
	p.deal(p.chosen)
}

// deal makes the starts from the episodes of each question.
func (p *panel) deal(byQuestion [][]*data.Episode) {
	p.questions, p.folds = len(byQuestion), min(len(byQuestion), maxFolds)
	for q, episodes := range byQuestion {
		for _, e := range episodes {
			p.starts = append(p.starts, start{e, q % p.folds, 1 / float64(len(episodes))})
		}
	}
	if p.questions == 1 {
		p.warn("One question gives no interval. Collect %d or more.", fewQuestions)
	} else if p.questions < fewQuestions {
		p.warn("Intervals over %d questions are rough. Collect %d or more.", p.questions, fewQuestions)
	}
}

// extrapolation is the source of what a policy did from the panel's episodes.
func (p *panel) extrapolation(policy surrogate.Policy) provenance.Source {
	detail := fmt.Sprintf("extrapolation by policy %s from %s", cmp.Or(policy.Name(), "(unnamed)"), p.source)
	return provenance.Source{Kind: provenance.Synthetic, Detail: detail, Notice: p.source.Notice}
}

// majority returns the sign of a mean opinion: 0 is a tie.
func majority(m float64) int8 { return int8(cmp.Compare(m, 0)) }

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
