// Package ledger gathers scores by question from several evaluations, so that
// arms which were fitted or forecast in different ways can be contrasted.
package ledger

import (
	"fmt"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/study/fidelity"
)

// Key names a column of scores: one policy on one target in one population.
type Key struct{ Population, Target, Policy string }

// Question identifies a question.
type Question struct{ Mode, Statement string }

// Ledger holds scores by key and question. The zero value is empty.
type Ledger struct {
	Keys    []Key // in order of first appearance
	columns map[Key]*column
}

type column struct {
	questions []Question
	scores    map[Question][]fidelity.Scores
}

// Add enters one score. Several for one key and question get equal weight.
func (l *Ledger) Add(k Key, q Question, s fidelity.Scores) {
	if l.columns == nil {
		l.columns = map[Key]*column{}
	}
	c := l.columns[k]
	if c == nil {
		c = &column{scores: map[Question][]fidelity.Scores{}}
		l.columns[k], l.Keys = c, append(l.Keys, k)
	}
	if c.scores[q] == nil {
		c.questions = append(c.questions, q)
	}
	c.scores[q] = append(c.scores[q], s)
}

func average(all []fidelity.Scores) (mean fidelity.Scores) {
	n := float64(len(all))
	for _, s := range all {
		mean.LogLoss += s.LogLoss / n
		mean.MAE += s.MAE / n
		mean.W1 += s.W1 / n
		mean.AbsMAE += s.AbsMAE / n
		mean.FairMSE += s.FairMSE / n
		mean.FairCRPS += s.FairCRPS / n
	}
	return mean
}

// Mean returns the mean over questions of a key in Keys, and their number.
func (l *Ledger) Mean(k Key) (fidelity.Scores, int) {
	c := l.columns[k]
	means := make([]fidelity.Scores, len(c.questions))
	for j, q := range c.questions {
		means[j] = average(c.scores[q])
	}
	return average(means), len(means)
}

// Small returns a doubt about means over so few questions, or "".
func Small(questions int) string {
	const few = 6 // where a 95% percentile interval covers about 86%
	if questions > few {
		return ""
	}
	return fmt.Sprintf("A small study (test questions: %d), so go by the t intervals: the bootstrap's are too narrow", questions)
}

// AddDifference enters a population's [Difference] for each policy that has both kinds of forecast.
func (l *Ledger) AddDifference(population string) {
	for _, k := range l.Keys {
		conditional, autonomous := l.columns[k], l.columns[Key{population, Autonomous, k.Policy}]
		if k != (Key{population, Conditional, k.Policy}) || autonomous == nil {
			continue
		}
		for _, q := range conditional.questions {
			c, a := average(conditional.scores[q]), average(autonomous.scores[q])
			l.Add(Key{population, Difference, k.Policy}, q, fairOnly(c.FairMSE-a.FairMSE, c.FairCRPS-a.FairCRPS))
		}
	}
}

// Contrasts compares each pair wherever both of its policies have scores, on
// the questions that both have. A row's Model is the population, and its
// Setting the target.
func (l *Ledger) Contrasts(source provenance.Source, pairs []fidelity.Pair) (*fidelity.Contrasts, error) {
	all := &fidelity.Contrasts{Level: 0.95, Source: source}
	var scopes []Key
	for _, k := range l.Keys {
		if k.Policy = ""; !slices.Contains(scopes, k) {
			scopes = append(scopes, k)
		}
	}
	for _, scope := range scopes {
		for _, pair := range pairs {
			r := l.paired(scope, pair)
			if len(r.Evaluations) == 0 {
				continue
			}
			cs, err := r.Contrasts(pair)
			if err != nil {
				return nil, err
			}
			for _, c := range cs.Pooled().Rows {
				c.Cell = fidelity.Cell{Model: scope.Population}
				all.Rows = append(all.Rows, c)
			}
		}
	}
	return all, nil
}

// paired lays the scores of two policies out as a study whose cells are the modes.
func (l *Ledger) paired(scope Key, pair fidelity.Pair) *fidelity.Result {
	r := &fidelity.Result{}
	a, b := l.columns[Key{scope.Population, scope.Target, pair.A}], l.columns[Key{scope.Population, scope.Target, pair.B}]
	if a == nil || b == nil {
		return r
	}
	first := map[string]int{} // by mode, where its two evaluations are
	for _, q := range a.questions {
		if b.scores[q] == nil {
			continue
		}
		if _, seen := first[q.Mode]; !seen {
			c := fidelity.Case{Cell: fidelity.Cell{Model: "model", Mode: q.Mode}, Setting: fidelity.Setting(scope.Target)}
			first[q.Mode] = len(r.Evaluations)
			r.Evaluations = append(r.Evaluations, fidelity.Evaluation{Case: c, Policy: pair.A}, fidelity.Evaluation{Case: c, Policy: pair.B})
		}
		for side, c := range []*column{a, b} {
			e := &r.Evaluations[first[q.Mode]+side]
			e.Questions = append(e.Questions, fidelity.Question{Statement: q.Statement, Scores: average(c.scores[q])})
		}
	}
	return r
}

// fairOnly marks every other score as not computed.
func fairOnly(mse, crps float64) fidelity.Scores {
	none := math.NaN()
	return fidelity.Scores{LogLoss: none, MAE: none, W1: none, AbsMAE: none, FairMSE: mse, FairCRPS: crps}
}
