package transfer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/study/fidelity"
	"github.com/agentdyn/agentdyn/pkg/study/internal/ledger"
)

const persistence = "persistence"

// study is a [Result] in the making.
type study struct {
	Options
	parts  Parts
	result Result
	scores ledger.Ledger
	pairs  []fidelity.Pair

	doubts   []string            // in order of first appearance
	subjects map[string][]string // what each applies to
}

func begin(kind string, p Parts, o Options, draws int) (*study, error) {
	o, err := o.withDefaults(draws)
	if err != nil {
		return nil, err
	}
	s := &study{Options: o, subjects: map[string][]string{}}
	for k, d := range p.all() {
		if d == nil || len(d.Episodes) == 0 {
			return nil, input.Errorf("the %s part has no complete episodes; a study needs batches with each of part: train, validation and test", data.Part(k))
		}
		if err := d.Validate(); err != nil {
			return nil, err
		}
	}
	s.parts = p.where((*data.Episode).Passes)
	for k, d := range p.all() {
		if dropped := len(d.Episodes) - len(s.parts.all()[k].Episodes); dropped > 0 {
			s.doubt(fmt.Sprintf("%d in the %s part", dropped, data.Part(k)), "The audit dropped some episodes")
		}
		if d.Source.Kind != p.Test.Source.Kind {
			s.doubt("the "+data.Part(k).String()+" part", "The fits rest on "+d.Source.String())
		}
	}
	s.result = Result{Study: kind, Source: p.Test.Source, Draws: o.Draws}
	return s, nil
}

func (s *study) doubt(subject, text string) {
	if s.subjects[text] == nil {
		s.doubts = append(s.doubts, text)
	}
	if !slices.Contains(s.subjects[text], subject) {
		s.subjects[text] = append(s.subjects[text], subject)
	}
}

func (s *study) of(population string) Parts {
	return s.parts.where(func(e *data.Episode) bool { return s.population(e) == population })
}

// each does work for every population that has test episodes, and finishes the result.
func (s *study) each(work func(population string, p Parts) error) (*Result, error) {
	for _, population := range levels(s.parts.Test, s.population) {
		if err := work(population, s.of(population)); err != nil {
			return nil, fmt.Errorf("%s: %w", population, err)
		}
	}
	return s.finish()
}

// arm is one way to calibrate the policies.
type arm struct {
	name     string // "" for the only or the usual one
	parts    Parts
	from, to int // if to > 0, only the transitions that leave states from … to-1
}

// named is the name of a policy in an arm, such as "graph (short)".
func named(policy, arm string) string {
	if arm == "" {
		return policy
	}
	return policy + " (" + arm + ")"
}

func (a arm) sample(d *data.Dataset) (*surrogate.Sample, error) {
	sample, err := surrogate.NewSample(ledger.Pointers(d.Episodes))
	if err != nil || a.to == 0 {
		return sample, err
	}
	return sample.Between(a.from, a.to), nil
}

// fit returns a fit per policy, or none if the arm lacks calibration episodes.
func (s *study) fit(population string, a arm) ([]*surrogate.Fit, error) {
	if len(a.parts.Train.Episodes) == 0 || len(a.parts.Validation.Episodes) == 0 {
		s.doubt(named(population, a.name), "Skipped for lack of complete training or validation episodes")
		return nil, nil
	}
	train, errTrain := a.sample(a.parts.Train)
	validation, errValidation := a.sample(a.parts.Validation)
	if err := cmp.Or(errTrain, errValidation); err != nil {
		return nil, err
	}
	fits := make([]*surrogate.Fit, len(s.Policies))
	err := parallel.For(len(fits), func(k int) error {
		name := s.Policies[k].Name()
		rule, err := s.Policies[k].Fit(train, validation)
		if err != nil {
			return err
		}
		fit, logistic := rule.(*surrogate.Fit)
		if !logistic {
			return input.Errorf("policy %q gives no logistic fit to carry over; build it with surrogate.Logistic", name)
		}
		labelled := *fit
		labelled.Policy, labelled.Model, labelled.Setting, labelled.Source = named(name, a.name), population, s.result.Study, a.parts.Train.Source
		fits[k] = &labelled
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, fit := range fits {
		for _, note := range fit.Notes {
			s.doubt(fit.Policy, "For "+population+", "+note)
		}
		if a.name != calibrated && slices.ContainsFunc(levels(a.parts.Test, questionOf), fit.Saw) {
			s.doubt(population, "Some test questions were also fitted on, so the scores say nothing about new questions")
		}
	}
	s.result.Fits = append(s.result.Fits, fits...)
	return fits, nil
}

func (s *study) fitArms(population string, arms ...arm) (all []*surrogate.Fit, err error) {
	for _, a := range arms {
		fits, err := s.fit(population, a)
		if err != nil {
			return nil, err
		}
		all = append(all, fits...)
	}
	return all, nil
}

// score enters the scores of fits and of persistence under some targets. Within
// a question, input regimes and sizes get equal weight.
func (s *study) score(population string, fits []*surrogate.Fit, test *data.Dataset, targets ...string) error {
	if len(fits) == 0 {
		return nil
	}
	for _, agents := range levels(test, agentsOf) {
		r, err := fidelity.Score(at(test, agentsOf, agents), fits, fidelity.Options{Draws: s.Draws, RolloutSeed: s.Seed, NoCache: true})
		if err != nil {
			return err
		}
		for _, e := range r.Evaluations {
			if len(e.Outside) > 0 {
				s.doubt(e.Policy, "Extrapolation: on test episodes a column leaves its training range")
			}
			for _, q := range e.Questions {
				for _, target := range targets {
					s.scores.Add(ledger.Key{Population: population, Target: target, Policy: e.Policy}, ledger.Question{Mode: e.Mode, Statement: q.Statement}, q.Scores)
				}
			}
		}
	}
	return nil
}

// compareWithin compares each policy with the one before it in an arm, and the first with persistence.
func (s *study) compareWithin(arm string) {
	before := persistence
	for _, p := range s.Policies {
		s.pairs, before = append(s.pairs, fidelity.Pair{A: before, B: named(p.Name(), arm)}), named(p.Name(), arm)
	}
}

// compareArms compares each policy in one arm with itself in another.
func (s *study) compareArms(a, b string) {
	for _, p := range s.Policies {
		s.pairs = append(s.pairs, fidelity.Pair{A: named(p.Name(), a), B: named(p.Name(), b)})
	}
}

func (s *study) finish() (r *Result, err error) {
	r = &s.result
	for _, k := range s.scores.Keys {
		if scores, n := s.scores.Mean(k); k.Target != ledger.Difference {
			r.Scores = append(r.Scores, Score{k.Population, k.Target, k.Policy, scores, n})
			if doubt := ledger.Small(n); doubt != "" {
				s.doubt(k.Population, doubt)
			}
		}
	}
	for _, text := range s.doubts {
		r.Warnings = append(r.Warnings, text+". Applies to "+strings.Join(s.subjects[text], "; ")+".")
	}
	if len(r.Scores) == 0 {
		return nil, input.Errorf("nothing can be scored; each model needs training, validation and test episodes that pass the audit. %s", strings.Join(r.Warnings, " "))
	}
	if r.Contrasts, err = s.scores.Contrasts(r.Source, s.pairs); err != nil {
		return nil, err
	}
	return r, nil
}
