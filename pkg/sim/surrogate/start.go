package surrogate

import (
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/data"
)

// Start is all that a forecast may know of an episode: its question, its graph
// and a copy of its states and votes up to some round. Nothing later can be reached from it.
type Start struct {
	prefix data.Episode
}

// Observe returns the start that has seen states 0 to round of e.
func Observe(e *data.Episode, round int) (Start, error) {
	if round < 0 || round > e.Rounds || len(e.States) < (round+1)*e.Agents {
		return Start{}, input.Errorf("cannot observe state %d of episode %q; choose from 0 to %d", round, e.ID, e.Rounds)
	}
	return newStart(data.Episode{
		ID: e.ID, Model: e.Model, Mode: e.Mode, Question: e.Question, Graph: e.Graph,
		Agents: e.Agents, Rounds: round, States: e.States[:(round+1)*e.Agents],
		Votes: e.Votes[:len(e.Votes)/max(len(e.States), 1)*(round+1)*e.Agents],
	})
}

// NewStart returns the start of a new society: an opinion of ±1 for each agent,
// and a graph or nil. Starts with different names get different random streams.
func NewStart(name string, opinions []int8, graph *data.Graph) (Start, error) {
	return newStart(data.Episode{ID: name, Graph: graph, Agents: len(opinions), States: opinions})
}

func newStart(e data.Episode) (Start, error) {
	if e.Agents < 1 || e.Agents > maxAgents {
		return Start{}, input.Errorf("society %q has %d agents; give 1 to %d", e.ID, e.Agents, maxAgents)
	}
	e.States, e.Votes = slices.Clone(e.States), slices.Clone(e.Votes)
	return Start{e}, checkStates(&e)
}

// Round returns the number of the last observed state.
func (s Start) Round() int { return s.prefix.Rounds }

// Prefix returns a copy of the episode as far as it was observed.
func (s Start) Prefix() *data.Episode {
	e := s.prefix
	e.States, e.Votes = slices.Clone(e.States), slices.Clone(e.Votes)
	return &e
}

// view returns a view whose present is the last observed state.
func (s Start) view() *View {
	v := &View{Agent: agentOf(&s.prefix)}
	for t := range s.Round() + 1 {
		v.push(s.prefix.State(t))
	}
	return v
}
