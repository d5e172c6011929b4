// Package topology builds the graphs that societies run on. All ties are mutual.
package topology

import (
	"math/rand/v2"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/data"
)

const maxAgents = 1 << 24

func mutual(ties []data.Tie, i, j int, sign int8) []data.Tie {
	return append(ties, data.Tie{From: int32(i), To: int32(j), Sign: sign}, data.Tie{From: int32(j), To: int32(i), Sign: sign})
}

func coin(rng *rand.Rand) int8 { return int8(2*(rng.Uint64()&1)) - 1 }

// Ring joins each agent to two neighbours on either side. Each tie is friendly
// or hostile with equal chance.
func Ring(agents int, graphSeed int64) (*data.Graph, error) {
	if agents < 5 || agents > maxAgents {
		return nil, input.Errorf("a ring of degree 4 cannot have %d agents; choose from 5 to %d", agents, maxAgents)
	}
	rng, ties := seed.Rand(graphSeed, "ring"), make([]data.Tie, 0, 4*agents)
	for i := range agents {
		ties = mutual(ties, i, (i+1)%agents, coin(rng))
		ties = mutual(ties, i, (i+2)%agents, coin(rng))
	}
	return data.NewGraph(agents, ties)
}

// Lattice is a grid of friendly ties, with open edges. Agents are numbered row by row.
func Lattice(rows, cols int) (*data.Graph, error) {
	if rows < 1 || cols < 1 || rows > maxAgents/cols {
		return nil, input.Errorf("a lattice cannot be %d by %d; give it 1 to %d agents", rows, cols, maxAgents)
	}
	var ties []data.Tie
	for i := range rows * cols {
		if (i+1)%cols != 0 {
			ties = mutual(ties, i, i+1, 1)
		}
		if i+cols < rows*cols {
			ties = mutual(ties, i, i+cols, 1)
		}
	}
	return data.NewGraph(rows*cols, ties)
}

// Random ties a number of distinct pairs, chosen uniformly. Each tie is friendly
// or hostile with equal chance.
func Random(agents, pairs int, graphSeed int64) (*data.Graph, error) {
	if agents < 2 || agents > maxAgents || pairs < 0 || pairs > min(agents*(agents-1)/2, maxAgents) {
		return nil, input.Errorf("cannot tie %d pairs of %d agents; give 2 or more agents, and at most N(N-1)/2 pairs (limit %d)", pairs, agents, maxAgents)
	}
	rng, taken := seed.Rand(graphSeed, "random graph"), map[[2]int]bool{}
	var ties []data.Tie
	for len(taken) < pairs {
		i, j := rng.IntN(agents), rng.IntN(agents)
		if pair := [2]int{min(i, j), max(i, j)}; i != j && !taken[pair] {
			taken[pair], ties = true, mutual(ties, i, j, coin(rng))
		}
	}
	return data.NewGraph(agents, ties)
}

// Halves returns shuffled opinions, half of them +1. An odd one out is -1.
func Halves(agents int, startSeed int64) []int8 {
	opinions := make([]int8, max(agents, 0))
	for i := range opinions {
		opinions[i] = int8(2*(i%2) - 1)
	}
	seed.Rand(startSeed, "halves").Shuffle(len(opinions), func(i, j int) { opinions[i], opinions[j] = opinions[j], opinions[i] })
	return opinions
}
