package transfer

import (
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/study/fidelity"
)

// Score is one policy's mean over the test questions of one target. A score
// that the study does not compute is NaN.
type Score struct {
	Model  string // with its input regime, under [Options.Apart]
	Target string // such as "N = 64"
	Policy string // with its arm, such as "graph (short)"
	fidelity.Scores
	Questions int
}

// Result is a finished study.
type Result struct {
	Study  string // "size", "horizon", "backends", "questions", "prefix" or "controls"
	Source provenance.Source
	Draws  int
	Scores []Score
	// Contrasts compares each policy with the one before it, and with itself in
	// other arms. A row's Setting is the target. The intervals are not adjusted.
	Contrasts *fidelity.Contrasts
	Fits      []*surrogate.Fit
	Warnings  []string
}

// Find returns the first score of a policy on a target.
func (r *Result) Find(target, policy string) (Score, error) {
	var targets, policies []string
	for _, s := range r.Scores {
		if s.Target == target && s.Policy == policy {
			return s, nil
		}
		targets, policies = append(targets, s.Target), append(policies, s.Policy)
	}
	slices.Sort(targets)
	slices.Sort(policies)
	return Score{}, input.Errorf("%q has no score on %q; the policies are %q and the targets %q", policy, target, slices.Compact(policies), slices.Compact(targets))
}

// Frame has a row per score, and a column for each metric that the study computes.
func (r *Result) Frame() dataframe.DataFrame {
	columns := []series.Series{
		table.Of("model", r.Scores, func(s Score) string { return s.Model }),
		table.Of("target", r.Scores, func(s Score) string { return s.Target }),
		table.Of("policy", r.Scores, func(s Score) string { return s.Policy }),
	}
	for _, m := range []fidelity.Metric{fidelity.LogLoss, fidelity.MAE, fidelity.W1, fidelity.AbsMAE, fidelity.FairMSE, fidelity.FairCRPS} {
		if slices.ContainsFunc(r.Scores, func(s Score) bool { return !math.IsNaN(s.Get(m)) }) {
			columns = append(columns, table.Of(string(m), r.Scores, func(s Score) float64 { return s.Get(m) }))
		}
	}
	return table.Frame(r.Source, append(columns, table.Of("questions", r.Scores, func(s Score) int { return s.Questions }))...)
}

// Published quotes the paper's figures for this kind of study. They come from
// other models, prompts and statements, so they are context and not targets.
func (r *Result) Published() dataframe.DataFrame {
	name := map[string]string{size: "size", horizon: "horizon", questions: "new questions", controls: "post hoc", prefix: "prospective"}[r.Study]
	rows := new(fidelity.Result).Published(nil).Where(func(f fidelity.Figure) bool { return f.Study == name }).Figures
	return table.Frame(provenance.Source{Kind: provenance.Public, Detail: "figures of arXiv:2609.35813, taken from a summary of it"},
		table.Of("scope", rows, func(f fidelity.Figure) string { return f.Scope }),
		table.Of("quantity", rows, func(f fidelity.Figure) string { return f.Quantity }),
		table.Of("comparison", rows, func(f fidelity.Figure) string { return f.Comparison }),
		table.Of("published", rows, func(f fidelity.Figure) float64 { return f.Published }),
		table.Of("lo", rows, func(f fidelity.Figure) float64 { return f.Lo }),
		table.Of("hi", rows, func(f fidelity.Figure) float64 { return f.Hi }),
	)
}
