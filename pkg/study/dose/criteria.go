package dose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/attractor"
	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/loop"
	"github.com/agentdyn/agentdyn/pkg/stats/basis"
)

// Verdict is the outcome of a [Criterion].
type Verdict string

// A criterion that is not measured does not count as passed.
const (
	Passed      Verdict = "passed"
	Failed      Verdict = "failed"
	NotMeasured Verdict = notMeasured
)

// Criterion is one of the paper's four marks of an attractor.
type Criterion struct {
	Name     string
	Verdict  Verdict
	Evidence string
}

// Criteria says whether the unperturbed loop behaves as if it had attractors.
type Criteria struct {
	Criteria [4]Criterion
	Geometry Geometry
	Source   provenance.Source
}

// String gives the verdict: four passes make a strong attractor, three an attractor-like loop.
func (c *Criteria) String() string {
	n := map[Verdict]int{}
	for _, criterion := range c.Criteria {
		n[criterion.Verdict]++
	}
	name := "no attractor shown"
	switch n[Passed] {
	case 4:
		name = "strong attractor"
	case 3:
		name = "attractor-like"
	}
	return fmt.Sprintf("%s: %d passed, %d failed, %d not measured", name, n[Passed], n[Failed], n[NotMeasured])
}

// Frame has a row for each criterion.
func (c *Criteria) Frame() dataframe.DataFrame {
	return frame(c.Criteria[:], func(k Criterion) row {
		return row{{"criterion", k.Name}, {"verdict", string(k.Verdict)}, {"evidence", k.Evidence}, from(c.Source)}
	})
}

// Criteria tests C1 to C4 on the control trajectories, against their own
// shuffled steps and whichever baselines were run.
func (r *Result) Criteria() (*Criteria, error) {
	if err := r.needsBasis("testing the criteria"); err != nil {
		return nil, err
	}
	if len(r.whole(r.Paths, loop.Control)) == 0 || r.Terminal < 3 {
		return nil, input.Errorf("dose: the criteria need control trajectories of 4 or more steps, each embedded; run or resume those")
	}
	g, period, err := r.geometry()
	if err != nil {
		return nil, err
	}
	c := &Criteria{Geometry: g, Source: r.Source}
	if c.Criteria[0], err = r.predictability(); err != nil {
		return nil, err
	}
	c.Criteria[1] = anyOf("C2 recurrence or dwell", g.beatsBaseline(recurrence), g.beatsBaseline(dwell))
	if c.Criteria[2], err = r.robustness(g.find(loop.Control, recurrence).Mean); err != nil {
		return nil, err
	}
	c.Criteria[3], err = r.contraction(g, period)
	return c, err
}

// clause is one way to pass. It is not measured if any of its inputs is NaN.
func clause(holds bool, evidence string, inputs ...float64) Criterion {
	switch {
	case slices.ContainsFunc(inputs, math.IsNaN):
		return Criterion{Verdict: NotMeasured}
	case holds:
		return Criterion{Verdict: Passed, Evidence: evidence + ": passes"}
	}
	return Criterion{Verdict: Failed, Evidence: evidence + ": fails"}
}

// anyOf passes if a clause does, and is not measured if none is.
func anyOf(name string, clauses ...Criterion) Criterion {
	c := Criterion{Name: name, Verdict: NotMeasured}
	var evidence []string
	for _, k := range clauses {
		if k.Verdict != NotMeasured {
			if evidence = append(evidence, k.Evidence); c.Verdict != Passed {
				c.Verdict = k.Verdict
			}
		}
	}
	if missing := len(clauses) - len(evidence); missing > 0 {
		evidence = append(evidence, fmt.Sprintf("%d of its %d tests need more steps or runs", missing, len(clauses)))
	}
	c.Evidence = strings.Join(evidence, "; ")
	return c
}

// predictability is C1: step 10, or a quarter of the way in a run too short for
// that, predicts the late basin with accuracy 0.70 under both kinds of fold.
func (r *Result) predictability() (Criterion, error) {
	steps, at := r.Terminal+1, 10
	if 2*at > steps {
		at = steps / 4
	}
	var examples []attractor.Example
	for _, i := range r.whole(r.Paths, loop.Control) {
		p := r.Paths[i]
		examples = append(examples, attractor.Example{Point: p.Points[at], Class: attractor.LateBasin(p.Labels[:steps]), Family: p.Family})
	}
	a, err := attractor.Predictability(examples)
	c := Criterion{"C1 predictability", NotMeasured, "fewer than two late basins hold two or more runs, so there is nothing to predict"}
	if err != nil || math.IsNaN(a.Stratified) {
		return c, err
	}
	c.Evidence = fmt.Sprintf("accuracy from step %d is %.2f, where the commonest basin has %.2f", at, a.Stratified, a.Majority)
	if math.IsNaN(a.Grouped) {
		c.Evidence += "; there is no second family to hold out"
	} else if c.Evidence += fmt.Sprintf("; with whole families held out, %.2f", a.Grouped); a.Stratified-a.Grouped >= 0.1 {
		c.Evidence += ", a gap that shows leakage"
	}
	if c.Verdict = Passed; a.Stratified < 0.7 || a.Grouped < 0.7 {
		c.Verdict = Failed
	}
	return c, nil
}

// beatsBaseline is C2's gate: against the baseline with the highest mean,
// (mean − null mean)/null SD ≥ 2 and Cohen's d ≥ 0.5.
func (g Geometry) beatsBaseline(name string) Criterion {
	own, null := g.find(loop.Control, name), g.find(timeShuffled, name)
	for _, regime := range []string{loop.NoFeedback, loop.Regeneration} {
		if s := g.find(regime, name); s.Mean > null.Mean || math.IsNaN(null.Mean) {
			null = s
		}
	}
	var z, d float64
	if gap := own.Mean - null.Mean; gap != 0 {
		z, d = gap/null.SD, gap/math.Sqrt((own.SD*own.SD+null.SD*null.SD)/2)
	}
	return clause(z >= 2 && d >= 0.5, fmt.Sprintf("%s %.2f against %.2f for %s (z %.1f, d %.1f)", name, own.Mean, null.Mean, null.Regime, z, d), z, d)
}

func recurrenceClass(r float64) string {
	switch {
	case r >= 0.7:
		return "high"
	case r <= 0.4:
		return "low"
	}
	return "mid"
}

// robustness is C3: recurrence is in the same class under another embedder.
func (r *Result) robustness(own float64) (Criterion, error) {
	const name = "C3 embedder robustness"
	var clauses []Criterion
	for embedder := 1; embedder <= len(r.experiment.Embeddings); embedder++ {
		other, ok := r.experiment.Embeddings[loop.View{Observable: r.options.Observable, Embedder: embedder}]
		if !ok {
			continue
		}
		var rows selection
		rows.add(other, r.lastFitted())
		b, _, err := basis.Fit(rows, basis.Options{Dims: r.options.Dims, Clusters: 1, Starts: 1, Seed: r.options.Seed})
		if err != nil {
			return Criterion{}, err
		}
		paths, err := project(r.experiment, other, b)
		if err != nil {
			return Criterion{}, err
		}
		runs := r.whole(paths, loop.Control)
		theirs := r.summarise(runs, func(j int) float64 { return r.recurrence(attractor.Cosine(paths[runs[j]].Points[:r.Terminal+1])) }).Mean
		evidence := fmt.Sprintf("recurrence %.2f (%s) is %.2f (%s) under %s", own, recurrenceClass(own), theirs, recurrenceClass(theirs), other.Model)
		clauses = append(clauses, clause(recurrenceClass(own) == recurrenceClass(theirs), evidence, own, theirs))
	}
	if clauses == nil {
		return Criterion{name, NotMeasured, "no other embedder has read this observable; add one to other_embedders and resume"}, nil
	}
	return anyOf(name, clauses...), nil
}

// contraction is C4, which has four ways to pass.
func (r *Result) contraction(g Geometry, period int) (Criterion, error) {
	leading, sharpness, err := r.spread()
	recurs, score := g.find(loop.Control, recurrence).Mean, g.find(loop.Control, periodTwo).Mean
	spread := fmt.Sprintf("late spread exponent %.3f", leading)
	if leading > 0 {
		spread += " (the spread still grows)"
	}
	return anyOf("C4 re-entry or contraction",
		clause(leading <= 0.015, spread, leading),
		clause(period == 2 && score > 0, fmt.Sprintf("best period %d, period-2 score %.3f", period, score), score),
		clause(recurs >= 0.9 && sharpness <= 1.5, fmt.Sprintf("recurrence %.2f with sharpness dimension %.2f", recurs, sharpness), recurs, sharpness),
		g.beatsBaseline(exitReturn),
	), err
}
