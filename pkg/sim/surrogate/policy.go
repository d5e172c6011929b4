package surrogate

import (
	"errors"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
)

// ErrNoGraph means that a policy needs the graph, and an episode has none.
var ErrNoGraph = errors.New("the policy needs a graph")

func noGraph(episode string) error {
	return input.Errorf("%w, and episode %q has none; add an edge list", ErrNoGraph, episode)
}

// Rule gives the probability that an agent's next opinion is +1. Agents are
// drawn independently of each other.
type Rule interface {
	Prob(v *View) float64
}

// Policy is a way to learn a rule.
type Policy interface {
	// Name labels the policy in tables and figures.
	Name() string
	// Fit learns from train, and may use validation to choose its settings.
	Fit(train, validation *Sample) (Rule, error)
}

type fixed struct {
	name string
	prob func(*View) float64
}

// Fixed is a policy that learns nothing: prob is its rule.
func Fixed(name string, prob func(*View) float64) Policy { return fixed{name, prob} }

func (f fixed) Name() string         { return f.name }
func (f fixed) Prob(v *View) float64 { return f.prob(v) }

func (f fixed) Fit(_, _ *Sample) (Rule, error) {
	if f.prob == nil {
		return nil, input.Errorf("policy %q has no function; give Fixed one", f.name)
	}
	return f, nil
}

// Persistence is the policy and rule under which opinions never change.
type Persistence struct{}

// Name returns "persistence".
func (Persistence) Name() string { return "persistence" }

// Fit returns p itself.
func (p Persistence) Fit(_, _ *Sample) (Rule, error) { return p, nil }

// Prob is 1 if the agent holds +1, and otherwise 0.
func (Persistence) Prob(v *View) float64 { return (v.Own(0) + 1) / 2 }

// The fitted policies of the standard study.
var (
	// Free knows nothing of other agents.
	Free = Logistic("free", Own, Clock)
	// Global adds the group's mean.
	Global = Free.With("global", Mean)
	// Degree adds how many senders of each sign an agent has.
	Degree = Global.With("degree", FriendlyDegree, HostileDegree)
	// Graph adds the senders' opinions.
	Graph = Degree.With("graph", FriendlySum, HostileSum)
	// Normalised is Graph with means over senders in place of sums.
	Normalised = Degree.With("normalised", FriendlyMean, HostileMean)
	// History1 is Graph with one earlier round.
	History1 = Graph.With("history1", Own.Lag(1), Mean.Lag(1), FriendlySum.Lag(1), HostileSum.Lag(1))
	// History2 is Graph with two earlier rounds.
	History2 = History1.With("history2", Own.Lag(2), Mean.Lag(2), FriendlySum.Lag(2), HostileSum.Lag(2))
	// History is whichever of History1 and History2 validates better.
	History = Best("history", History1, History2)
	// Anchored remembers an agent's first opinion and leaves out the degrees. It
	// is not in the paper, and was chosen after looking at one cell of its data.
	Anchored = Free.With("anchored", First, FriendlyMean, HostileMean)
)

// Standard lists the policies of the standard study.
func Standard() []Policy {
	return []Policy{Persistence{}, Free, Global, Degree, Graph, Normalised, History1, History2, History, Anchored}
}

var (
	// OffsetGraph is [Offset] of [Graph], under the name "offset".
	OffsetGraph = offset("offset", Graph, false)
	// OffsetPooled is OffsetGraph with one intercept for all of a question's episodes.
	OffsetPooled = offset("offset-pooled", Graph, true)
)

// Conditional lists the policies that learn from observed rounds: first those
// that see one episode, and then those that pool a question's.
func Conditional() []Policy {
	return []Policy{TwoState, OffsetGraph, LatentAlone, TwoStatePooled, OffsetPooled, Latent}
}

// Named looks up standard and conditional policies, in any letter case.
func Named(names ...string) ([]Policy, error) {
	known := append(Standard(), Conditional()...)
	var found []Policy
	for _, name := range names {
		spelt := strings.Replace(strings.ToLower(strings.TrimSpace(name)), "normalized", "normalised", 1)
		k := slices.IndexFunc(known, func(p Policy) bool { return p.Name() == spelt })
		if k < 0 {
			all := make([]string, len(known))
			for k, p := range known {
				all[k] = p.Name()
			}
			return nil, input.Errorf("there is no policy %q; choose from %s", name, strings.Join(all, ", "))
		}
		found = append(found, known[k])
	}
	return found, nil
}

// Choice is a policy that keeps the best of several. See [Best].
type Choice struct {
	name       string
	candidates []*Features
}

// Best fits every candidate and keeps the one with the least validation log
// loss. A tie goes to the earlier.
func Best(name string, candidates ...*Features) *Choice {
	return &Choice{name, slices.Clone(candidates)}
}

// Name returns the policy's name.
func (c *Choice) Name() string { return c.name }

// Candidates lists the policies chosen from.
func (c *Choice) Candidates() []*Features { return slices.Clone(c.candidates) }

// Fit returns the winner's [*Fit], which keeps the winner's name.
func (c *Choice) Fit(train, validation *Sample) (Rule, error) {
	var best *Fit
	for _, candidate := range c.candidates {
		fit, err := candidate.fit(train, validation)
		if err != nil {
			return nil, err
		}
		if best == nil || fit.ValidationLoss < best.ValidationLoss {
			best = fit
		}
	}
	if best == nil {
		return nil, input.Errorf("policy %q has no candidates; give Best one or more", c.name)
	}
	return best, nil
}
