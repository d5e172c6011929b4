package surrogate

import (
	"slices"
	"sync"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/data"
)

// Sample is the transitions of some episodes. Equal transitions are collapsed
// into weighted rows when first needed, and samples cut from one another share
// that work. It is safe for concurrent use; its episodes must not change.
type Sample struct {
	groups   []*group
	from, to int // see Between; to of 0 means all
}

// group is episodes of one question and shape, which splits keep together.
type group struct {
	episodes []*data.Episode

	mu      sync.Mutex
	layout  *layout
	tallies []*tally
}

// NewSample collects episodes whose every opinion is ±1.
func NewSample(episodes []*data.Episode) (*Sample, error) {
	type identity struct {
		model, mode, question string
		agents, rounds        int
		graph, signed         bool
	}
	s, groups := &Sample{}, map[identity]*group{}
	for _, e := range episodes {
		if err := checkEpisode(e); err != nil {
			return nil, err
		}
		id := identity{e.Model, e.Mode, e.Question, e.Agents, e.Rounds, e.Graph != nil, e.Graph.Signed()}
		if groups[id] == nil {
			groups[id] = &group{}
			s.groups = append(s.groups, groups[id])
		}
		groups[id].episodes = append(groups[id].episodes, e)
	}
	return s, nil
}

func checkEpisode(e *data.Episode) error {
	if e.Agents < 1 || e.Rounds < 1 || len(e.States) != e.Agents*(e.Rounds+1) {
		return input.Errorf("episode %q has %d opinions for %d agents and %d rounds; it needs a round or more, and agents × (rounds+1) opinions", e.ID, len(e.States), e.Agents, e.Rounds)
	}
	return checkStates(e)
}

func checkStates(e *data.Episode) error {
	switch {
	case e.Graph != nil && e.Graph.Agents() != e.Agents:
		return input.Errorf("episode %q has %d agents and a graph of %d; make them equal", e.ID, e.Agents, e.Graph.Agents())
	case !e.Binary():
		return input.Errorf("episode %q has an opinion that is not ±1; keep only episodes that pass the audit", e.ID)
	}
	return nil
}

// Where returns the sample of the episodes that keep accepts.
func (s *Sample) Where(keep func(*data.Episode) bool) *Sample {
	part := &Sample{from: s.from, to: s.to}
	var kept []*data.Episode
	for _, g := range s.groups {
		kept = kept[:0]
		for _, e := range g.episodes {
			if keep(e) {
				kept = append(kept, e)
			}
		}
		if len(kept) == len(g.episodes) {
			part.groups = append(part.groups, g)
		} else if len(kept) > 0 {
			part.groups = append(part.groups, &group{episodes: slices.Clone(kept)})
		}
	}
	return part
}

// Between returns the sample of the transitions that leave states from to to−1.
// Their lags still reach back before the window. It is empty if there are none.
func (s *Sample) Between(from, to int) *Sample {
	part := &Sample{from: max(from, s.from), to: to}
	if s.to > 0 {
		part.to = min(to, s.to)
	}
	for _, g := range s.groups {
		if part.from < min(part.to, g.episodes[0].Rounds) {
			part.groups = append(part.groups, g)
		}
	}
	return part
}

// Episodes lists the sample's episodes.
func (s *Sample) Episodes() []*data.Episode {
	var all []*data.Episode
	for _, g := range s.groups {
		all = append(all, g.episodes...)
	}
	return all
}

// Questions lists the sample's questions, in order of first appearance.
func (s *Sample) Questions() []string {
	var questions []string
	seen := map[string]bool{}
	for _, g := range s.groups {
		if q := g.episodes[0].Question; !seen[q] {
			seen[q] = true
			questions = append(questions, q)
		}
	}
	return questions
}

// Each calls visit for every transition, with the opinion that the agent took.
func (s *Sample) Each(visit func(v *View, next int8)) {
	for _, e := range s.Episodes() {
		_ = eachTransition(e, s.from, s.to, func(v *View, next int8) error { // it fails only if this function does
			visit(v, next)
			return nil
		})
	}
}

// rounds returns the last state that any transition reaches.
func (s *Sample) rounds() (longest int) {
	for _, g := range s.groups {
		longest = max(longest, lastRound(g.episodes[0], s.to))
	}
	return longest
}

// checkGraphs returns [ErrNoGraph] if a column needs a graph that an episode lacks.
func (s *Sample) checkGraphs(columns []Column) error {
	for _, g := range s.groups {
		if e := g.episodes[0]; e.Graph == nil && anyUsesGraph(columns) {
			return noGraph(e.ID)
		}
	}
	return nil
}
