package twin

import (
	"cmp"
	"fmt"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/topology"
)

// Design sizes a planted society. Zero values take the defaults shown.
type Design struct {
	Seed      int64
	Questions int // 20
	Replicas  int // 4
	Agents    int // 32
	Rounds    int // 8
	// Graphs are each used for every question; an entry may be nil. The default
	// is a signed ring and an unsigned chain.
	Graphs []*data.Graph
	// Lean is the standard deviation of a normal shift of the logit, one per question.
	Lean float64
}

func (d Design) withDefaults() (Design, error) {
	d.Questions, d.Replicas, d.Agents, d.Rounds = cmp.Or(d.Questions, 20), cmp.Or(d.Replicas, 4), cmp.Or(d.Agents, 32), cmp.Or(d.Rounds, 8)
	size := float64(d.Questions) * float64(d.Replicas) * float64(d.Agents) * float64(d.Rounds+1) * float64(max(len(d.Graphs), 2))
	if min(d.Questions, d.Replicas, d.Agents, d.Rounds) < 1 || size > 1<<30 {
		return d, input.Errorf("cannot plant %d questions × %d replicas × %d agents × %d rounds; give positive sizes, and under 2^30 opinions", d.Questions, d.Replicas, d.Agents, d.Rounds)
	}
	if len(d.Graphs) > 0 {
		return d, nil
	}
	ring, err := topology.Ring(d.Agents, d.Seed)
	if err != nil {
		return d, err
	}
	chain, err := topology.Lattice(1, d.Agents)
	d.Graphs = []*data.Graph{ring, chain}
	return d, err
}

// Planted returns episodes in which every agent follows a known rule, so that a
// method can be checked against the truth. Each agent starts at ±1 with equal chance.
func Planted(rule surrogate.Rule, d Design) (*data.Dataset, error) {
	d, err := d.withDefaults()
	if err != nil {
		return nil, err
	}
	each := len(d.Graphs) * d.Replicas
	episodes := make([]data.Episode, d.Questions*each)
	err = parallel.With(len(episodes), func(s *surrogate.Simulator, k int) error {
		q, g := k/each+1, k%each/d.Replicas
		episodes[k] = data.Episode{
			ID: fmt.Sprintf("q%d/g%d/r%d", q, g+1, k%d.Replicas), Model: "planted", Question: fmt.Sprintf("Planted statement %d", q),
			Replica: k % d.Replicas, Agents: d.Agents, Graph: d.Graphs[g],
		}
		return d.play(s, rule, &episodes[k])
	})
	if err != nil {
		return nil, err
	}
	return &data.Dataset{Episodes: episodes, Source: provenance.Source{Kind: provenance.Synthetic, Detail: "a society that follows a planted rule"}}, nil
}

func (d Design) play(s *surrogate.Simulator, rule surrogate.Rule, e *data.Episode) error {
	rng := seed.Rand(d.Seed, "start", e.ID)
	for range e.Agents {
		e.States = append(e.States, int8(2*rng.IntN(2)-1))
	}
	start, err := surrogate.Observe(e, 0)
	if err != nil {
		return err
	}
	paths, err := s.Run([]surrogate.Rule{rule}, start, surrogate.Rollout{
		Rounds: d.Rounds, Draws: 1, Seed: int64(seed.Derive(d.Seed, "planted")), KeepStates: true,
		Intercepts: []float64{d.Lean * seed.Rand(d.Seed, "lean", e.Question).NormFloat64()},
	})
	for ; err == nil && e.Rounds < d.Rounds; e.Rounds++ {
		e.States = append(e.States, paths[0].State(0, e.Rounds+1)...)
	}
	return err
}
