package fidelity

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

const level = 0.95

// Pair names two policies to compare. Its reduction is score(A) − score(B), so
// a positive one favours B.
type Pair struct{ A, B string }

func (p Pair) String() string { return p.A + ">" + p.B }

var standardPairs = []Pair{
	{"global", "graph"}, {"degree", "graph"}, {"graph", "normalised"}, {"graph", "history"}, {"persistence", "graph"},
}

// Contrast is the reduction in one score from one policy to another, paired by
// question. Its intervals are conditional on the fits. They are NaN with a
// single question, or an infinite score.
type Contrast struct {
	Case // its Cell may be [Pooled]
	Pair
	Metric Metric

	Reduction float64
	Questions int
	// T is the t interval over questions, stratified by mode. Conclusions rest on it.
	T boot.Interval
	// Bootstrap is the paper's interval: 10,000 resamples of questions within mode.
	// With few questions it is too narrow.
	Bootstrap boot.Interval
	// Unstable is set by [Contrasts.Bonferroni] if whether Bootstrap excludes 0
	// changes across 10 bootstrap seeds.
	Unstable bool

	gains perQuestion
}

// Resolved reports whether the t interval excludes 0. If not, the two policies
// are not thereby equal.
func (c Contrast) Resolved() bool { return c.T.Excludes(0) }

// Verdict is "favours" and the better policy, or "unresolved".
func (c Contrast) Verdict() string {
	switch {
	case c.T.Lo > 0:
		return "favours " + c.B
	case c.T.Hi < 0:
		return "favours " + c.A
	}
	return "unresolved"
}

// String states the contrast in a sentence, with its t interval and verdict.
func (c Contrast) String() string {
	interval := "no interval"
	if !math.IsNaN(c.T.Lo) {
		interval = fmt.Sprintf("t interval %+.4f to %+.4f", c.T.Lo, c.T.Hi)
	}
	return fmt.Sprintf("from %s to %s the reduction in %s is %+.4f (%s; questions: %d): %s", c.A, c.B, c.Metric, c.Reduction, interval, c.Questions, c.Verdict())
}

// Contrasts is a list of contrasts with their intervals' level.
type Contrasts struct {
	Rows   []Contrast
	Level  float64 // of each interval: 0.95, or more after [Contrasts.Bonferroni]
	Source provenance.Source

	family bool
}

// Contrasts compares pairs of policies on every score, in every case and pooled
// over cells. Pooling averages the models within a question, since they are
// repeated measurements of it.
//
// With no pairs it takes those of global>graph, degree>graph, graph>normalised,
// graph>history and persistence>graph that were evaluated, and compares graph
// (or else the first policy) with every policy that those leave out.
func (r *Result) Contrasts(pairs ...Pair) (*Contrasts, error) {
	policies := r.Policies()
	if len(pairs) == 0 {
		pairs = defaultPairs(policies)
	}
	for _, p := range pairs {
		if !slices.Contains(policies, p.A) || !slices.Contains(policies, p.B) {
			return nil, input.Errorf("cannot compare %q with %q; the result has the policies %q", p.A, p.B, policies)
		}
	}
	all := &Contrasts{Level: level, Source: r.Source}
	for _, scope := range r.scopes() {
		for _, pair := range pairs {
			for _, metric := range metrics {
				if c := scope.contrast(pair, metric); !math.IsNaN(c.Reduction) {
					all.Rows = append(all.Rows, c)
				}
			}
		}
	}
	return all, all.setIntervals(1)
}

func defaultPairs(policies []string) []Pair {
	pairs := slices.DeleteFunc(slices.Clone(standardPairs), func(p Pair) bool {
		return !slices.Contains(policies, p.A) || !slices.Contains(policies, p.B)
	})
	if len(policies) == 0 {
		return nil
	}
	base := policies[max(0, slices.Index(policies, "graph"))]
	for _, name := range policies {
		covered := slices.ContainsFunc(pairs, func(p Pair) bool {
			return p.A == name || p.B == name || p.B == "history" && (name == "history1" || name == "history2")
		})
		if name != base && !covered {
			pairs = append(pairs, Pair{base, name})
		}
	}
	return pairs
}

func (s scope) contrast(pair Pair, m Metric) Contrast {
	gains := s.byQuestion([]string{pair.A, pair.B}, func(e []*Evaluation, k int) float64 {
		return e[0].Questions[k].Get(m) - e[1].Questions[k].Get(m)
	})
	return Contrast{Case: s.Case, Pair: pair, Metric: m, Reduction: gains.mean(), Questions: len(gains.values), gains: gains}
}

// setIntervals sets both intervals of every row at cs.Level. With several
// bootstrap seeds, the first gives the interval and the rest test its stability.
func (cs *Contrasts) setIntervals(seeds int64) error {
	for offset := range seeds {
		var shared sync.Map // rows with the same strata share their resamples
		err := parallel.For(len(cs.Rows), func(k int) error {
			c := &cs.Rows[k]
			if c.Questions < 2 || math.IsInf(c.Reduction, 0) {
				c.T = boot.Interval{Lo: math.NaN(), Hi: math.NaN()}
				c.Bootstrap = c.T
				return nil
			}
			draw, _ := shared.LoadOrStore(strings.Join(c.gains.modes, "\x00"), sync.OnceValues(func() (*boot.Resamples, error) {
				return boot.Resample(c.Questions, boot.Options{Seed: offset, Strata: c.gains.modes})
			}))
			resamples, err := draw.(func() (*boot.Resamples, error))()
			if err != nil {
				return err
			}
			return c.setIntervals(resamples, cs.Level, offset == 0)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Contrast) setIntervals(resamples *boot.Resamples, level float64, first bool) error {
	iv, err := resamples.MeanInterval(c.gains.values, level)
	if err != nil || !first {
		c.Unstable = c.Unstable || iv.Excludes(0) != c.Bootstrap.Excludes(0)
		return err
	}
	c.Bootstrap, c.Unstable = iv, false
	c.T, err = boot.StratifiedT(c.gains.values, c.gains.modes, level)
	return err
}

// Where returns the contrasts that keep accepts.
func (cs *Contrasts) Where(keep func(Contrast) bool) *Contrasts {
	part := *cs
	part.Rows = slices.DeleteFunc(slices.Clone(cs.Rows), func(c Contrast) bool { return !keep(c) })
	return &part
}

// Pooled returns the contrasts over all cells, on the given scores or on all.
func (cs *Contrasts) Pooled(only ...Metric) *Contrasts {
	return cs.Where(func(c Contrast) bool { return c.Cell == Pooled && (len(only) == 0 || slices.Contains(only, c.Metric)) })
}

// Find returns the first contrast of a pair in one setting, on one score.
func (cs *Contrasts) Find(s Setting, pair Pair, m Metric) (Contrast, error) {
	for _, c := range cs.Rows {
		if c.Setting == s && c.Pair == pair && c.Metric == m {
			return c, nil
		}
	}
	return Contrast{}, input.Errorf("there is no %s contrast of %s in the %s setting; the result's warnings say what was skipped", m, pair, s)
}

// Bonferroni treats the K contrasts as one declared family. It widens each
// interval to the level 1 − 0.05/K, so that all hold together at 95%, and sets
// [Contrast.Unstable]. Choose the family before looking at its members.
func (cs *Contrasts) Bonferroni() (*Contrasts, error) {
	if len(cs.Rows) == 0 {
		return nil, input.Errorf("the family is empty; select one or more contrasts")
	}
	family := &Contrasts{slices.Clone(cs.Rows), 1 - (1-level)/float64(len(cs.Rows)), cs.Source, true}
	return family, family.setIntervals(10)
}
