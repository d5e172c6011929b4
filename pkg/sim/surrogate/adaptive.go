package surrogate

import (
	"math"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/data"
)

// Adaptive is a rule that first studies what has been observed.
type Adaptive interface {
	Rule
	// Given returns the rule for each start. The starts are all the episodes of
	// one cell, question and size that are to be forecast, so it may pool them.
	Given(starts []Start) ([]Rule, error)
}

// Adapt returns the rule for each episode once its states up to round have been
// observed. A rule that is not [Adaptive] serves them all.
func Adapt(rule Rule, episodes []*data.Episode, round int) ([]Rule, error) {
	rules := make([]Rule, len(episodes))
	adaptive, ok := adapts(rule)
	if !ok {
		for k := range rules {
			rules[k] = rule
		}
		return rules, nil
	}
	for _, members := range pools(episodes) {
		starts := make([]Start, len(members))
		for j, k := range members {
			var err error
			if starts[j], err = Observe(episodes[k], round); err != nil {
				return nil, err
			}
		}
		given, err := given(adaptive, starts)
		if err != nil {
			return nil, err
		}
		for j, k := range members {
			rules[k] = given[j]
		}
	}
	return rules, nil
}

func adapts(rule Rule) (Adaptive, bool) {
	if fit, ok := rule.(*Fit); ok {
		return fit, fit != nil && fit.Leans != nil
	}
	adaptive, ok := rule.(Adaptive)
	return adaptive, ok
}

func given(rule Adaptive, starts []Start) ([]Rule, error) {
	rules, err := rule.Given(starts)
	if err == nil && len(rules) != len(starts) {
		err = input.Errorf("Given returned %d rules for %d starts; return one for each", len(rules), len(starts))
	}
	return rules, err
}

// pools lists the positions of the episodes of each cell, question and size.
func pools(episodes []*data.Episode) (members [][]int) {
	type identity struct {
		model, mode, question string
		agents                int
	}
	index := map[identity]int{}
	for k, e := range episodes {
		id := identity{e.Model, e.Mode, e.Question, e.Agents}
		if _, seen := index[id]; !seen {
			index[id], members = len(members), append(members, nil)
		}
		members[index[id]] = append(members[index[id]], k)
	}
	return members
}

// eachPool gives rules for starts, from all of them together or from each alone.
func eachPool(starts []Start, pooled bool, rule func([]Start) (Rule, error)) ([]Rule, error) {
	rules := make([]Rule, len(starts))
	for k := range rules {
		var err error
		switch {
		case !pooled:
			rules[k], err = rule(starts[k : k+1])
		case k == 0:
			rules[k], err = rule(starts)
		default:
			rules[k] = rules[0]
		}
		if err != nil {
			return nil, err
		}
	}
	return rules, nil
}

type twoState struct{ pooled bool }

var (
	// TwoState learns nothing from training. It takes P(+1 | +1) and P(+1 | −1)
	// from an episode's own observed rounds, each as (k+½)/(n+1). With none
	// observed it tosses a coin.
	TwoState Policy = twoState{}
	// TwoStatePooled is TwoState counted over all of a question's episodes.
	TwoStatePooled Policy = twoState{pooled: true}
)

func (p twoState) Name() string {
	if p.pooled {
		return "two-state-pooled"
	}
	return "two-state"
}

func (p twoState) Fit(_, _ *Sample) (Rule, error) { return p, nil }
func (twoState) Prob(*View) float64               { return 0.5 }

func (p twoState) Given(starts []Start) ([]Rule, error) {
	return eachPool(starts, p.pooled, func(pool []Start) (Rule, error) {
		counts := [2][2]float64{{0.5, 0.5}, {0.5, 0.5}} // by opinion, then next opinion
		for _, s := range pool {
			for k, next := range s.prefix.States[s.prefix.Agents:] {
				counts[(s.prefix.States[k]+1)/2][(next+1)/2]++
			}
		}
		down, up := math.Log(counts[0][1]/counts[0][0]), math.Log(counts[1][1]/counts[1][0])
		return &Fit{Policy: p.Name(), Columns: []Column{Own}, Weights: []float64{(up - down) / 2}, Intercept: (up + down) / 2}, nil
	})
}

// variant is a policy that changes another's fit.
type variant struct {
	name   string
	base   Policy
	change func(*Fit)
}

func (p *variant) Name() string { return p.name }

func (p *variant) Fit(train, validation *Sample) (Rule, error) {
	rule, err := p.base.Fit(train, validation)
	if err != nil {
		return nil, err
	}
	fit, ok := rule.(*Fit)
	if !ok || fit.Leans != nil {
		return nil, input.Errorf("policy %q needs a plain logistic policy, and %q is not one", p.name, p.base.Name())
	}
	changed := *fit
	changed.Policy = p.name
	p.change(&changed)
	return &changed, nil
}

// Offset is a logistic policy with one more intercept per episode: the mode,
// given the episode's observed rounds, under a standard normal prior.
func Offset(p Policy) Policy { return offset("offset "+p.Name(), p, false) }

func offset(name string, p Policy, pooled bool) Policy {
	return &variant{name, p, func(f *Fit) { f.Leans = &Leans{QuestionSD: 1, Pooled: pooled} }}
}

// Capped is a logistic policy whose clock stops at its largest training value.
func Capped(p Policy) Policy {
	return &variant{"capped " + p.Name(), p, func(f *Fit) { f.CapClock = true }}
}
