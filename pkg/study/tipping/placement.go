package tipping

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/data"
)

// Placement says which agents are committed. Either way they are taken from the
// whole society, so some already held the opinion that they are committed to.
type Placement string

// The placements. A larger dose adds agents to those of a smaller one.
const (
	Random Placement = "random" // any agents, with equal chance
	Hubs   Placement = "hubs"   // those whom most others hear, by ties of either sign; equals in random order
)

// order lists an episode's agents, the first to be committed first.
func (p Placement) order(e *data.Episode, studySeed int64, repeat int) []int {
	order := seed.Rand(studySeed, "placement", e.ID, strconv.Itoa(repeat)).Perm(e.Agents)
	if p == Hubs {
		heard := listeners(e.Graph)
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(heard[b], heard[a]) })
	}
	return order
}

// listeners counts the agents who hear each agent.
func listeners(g *data.Graph) []int {
	heard := make([]int, g.Agents())
	for i := range heard {
		for _, senders := range [][]int32{g.Friendly(i), g.Hostile(i)} {
			for _, j := range senders {
				heard[j]++
			}
		}
	}
	return heard
}

// committed holds the first agents of an order at one opinion.
func committed(order []int, dose int, opinion int8) []int8 {
	held := make([]int8, len(order))
	for _, agent := range order[:dose] {
		held[agent] = opinion
	}
	return held
}

// placements lists those that the panel's graphs allow.
func (p *panel) placements() []Placement {
	hubs := false
	for _, s := range p.starts {
		if s.Graph == nil {
			p.warn("Episode %q has no graph, so agents are placed at random only.", s.ID)
			return []Placement{Random}
		}
		heard := listeners(s.Graph)
		hubs = hubs || slices.Min(heard) < slices.Max(heard)
	}
	if !hubs {
		p.warn("Every agent is heard by equally many, so there are no hubs and agents are placed at random only.")
		return []Placement{Random}
	}
	return []Placement{Random, Hubs}
}
