// Package transfer asks whether a surrogate that was fitted to some societies
// holds for others: larger, longer, run by another model or on new questions.
//
// Every study takes [Parts], which may come from a campaign of package society,
// from the public episodes or from anywhere else. Each model is fitted and
// scored apart, on both modes together. The studies are those of
// arXiv:2609.35813; docs/live-societies.md lists our choices.
package transfer

import (
	"cmp"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/society"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

const maxDraws = 100_000

// Parts are the episodes to fit on, to choose the penalty on, and to score.
// Episodes that fail the audit are left out.
type Parts struct{ Train, Validation, Test *data.Dataset }

// PartsOf takes a campaign's parts as [society.Campaign.Part] gives them.
func PartsOf(c *society.Campaign) Parts {
	return Parts{c.Part(society.Train), c.Part(society.Validation), c.Part(society.Test)}
}

// Cut divides a data set by a function, such as d.SplitQuestions(0).Part.
func Cut(d *data.Dataset, partOf func(*data.Episode) data.Part) Parts {
	part := func(p data.Part) *data.Dataset {
		return d.Where(func(e *data.Episode) bool { return partOf(e) == p })
	}
	return Parts{part(data.Train), part(data.Validation), part(data.Test)}
}

func (p Parts) all() []*data.Dataset { return []*data.Dataset{p.Train, p.Validation, p.Test} }

func (p Parts) where(keep func(*data.Episode) bool) Parts {
	return Parts{p.Train.Where(keep), p.Validation.Where(keep), p.Test.Where(keep)}
}

// sourceOnly drops the calibration episodes that answer a test question.
func (p Parts) sourceOnly() (Parts, error) {
	tested := levels(p.Test, questionOf)
	source := p.where(func(e *data.Episode) bool { return !slices.Contains(tested, e.Question) })
	if source.Test = p.Test; len(source.Train.Episodes) == 0 || len(source.Validation.Episodes) == 0 {
		return source, input.Errorf("the study needs training and validation episodes on other questions than the test's; add batches with other statements")
	}
	return source, nil
}

// upTo cuts the calibration episodes off after some rounds.
func (p Parts) upTo(rounds int) Parts {
	return Parts{truncated(p.Train, rounds), truncated(p.Validation, rounds), p.Test}
}

// truncated cuts episodes off after some rounds. Agents are not told how long
// they will go on, so the start of a long episode is a short one.
func truncated(d *data.Dataset, rounds int) *data.Dataset {
	short := &data.Dataset{Episodes: slices.Clone(d.Episodes), Source: d.Source}
	for k := range short.Episodes {
		e := &short.Episodes[k]
		e.Rounds, e.Votes = min(e.Rounds, rounds), nil
		e.States = e.States[:(e.Rounds+1)*e.Agents]
	}
	return short
}

func questionOf(e *data.Episode) string { return e.Question }
func agentsOf(e *data.Episode) int      { return e.Agents }
func roundsOf(e *data.Episode) int      { return e.Rounds }

// levels lists the distinct values of a factor, ascending.
func levels[T cmp.Ordered](d *data.Dataset, factor func(*data.Episode) T) []T {
	values := make([]T, len(d.Episodes))
	for k := range d.Episodes {
		values[k] = factor(&d.Episodes[k])
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func at[T comparable](d *data.Dataset, factor func(*data.Episode) T, level T) *data.Dataset {
	return d.Where(func(e *data.Episode) bool { return factor(e) == level })
}

// Options configure a study. The zero value has the paper's settings.
type Options struct {
	// Policies must be logistic; nil means global, graph and history2.
	// Persistence is always scored.
	Policies []surrogate.Policy
	Draws    int   // rollouts per test episode; 0 means 200, or 1,000 in [Prefix] and [Controls]
	Seed     int64 // of the rollouts
	Apart    bool  // fit and score each input regime on its own, and not pooled
}

// OptionsOf reads the options from a configuration's study block.
func OptionsOf(c society.Config) (Options, error) {
	policies, err := surrogate.Named(c.Study.Policies...)
	return Options{policies, c.Study.Draws, c.Seed, c.Study.Apart}, err
}

func (o Options) withDefaults(draws int) (Options, error) {
	if o.Draws = cmp.Or(o.Draws, draws); o.Draws < 2 || o.Draws > maxDraws {
		return o, input.Errorf("cannot score %d draws; give 2 to %d", o.Draws, maxDraws)
	}
	given, names := o.Policies, map[string]bool{}
	o.Policies = nil
	for k, p := range given {
		if p == nil || p.Name() == "" || names[p.Name()] {
			return o, input.Errorf("policy %d is nil, has no name or has the name of another; give each its own", k+1)
		}
		if _, always := p.(surrogate.Persistence); !always {
			o.Policies, names[p.Name()] = append(o.Policies, p), true
		}
	}
	if len(o.Policies) == 0 {
		o.Policies = []surrogate.Policy{surrogate.Global, surrogate.Graph, surrogate.History2}
	}
	return o, nil
}

// population names the episodes that are fitted and scored together.
func (o *Options) population(e *data.Episode) string {
	if o.Apart {
		return e.Model
	}
	return society.Backend(e)
}
