package surrogate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// everything has each built-in column, and every lag that the kernels take.
var everything = surrogate.History2.With("everything", surrogate.First,
	surrogate.FriendlyMean, surrogate.HostileMean, surrogate.FriendlyMean.Lag(1), surrogate.HostileMean.Lag(2))

// byHand computes a built-in column from a whole path, without the package's help.
func byHand(name string, g *data.Graph, path [][]int8, i, horizon int) float64 {
	base, lag := name, 0
	_, _ = fmt.Sscanf(name, "%s lag %d", &base, &lag)
	t := len(path) - 1
	state := path[max(t-lag, 0)]
	var mean float64
	for _, s := range state {
		mean += float64(s) / float64(len(state))
	}
	sum, degree := map[int8]float64{}, map[int8]float64{}
	for _, tie := range g.Ties() {
		if int(tie.To) == i {
			sum[tie.Sign] += float64(state[tie.From])
			degree[tie.Sign]++
		}
	}
	return map[string]float64{
		"s": float64(state[i]), "s0": float64(path[0][i]), "clock": float64(t) / float64(horizon), "m": mean,
		"d+": degree[1], "d-": degree[-1], "h+": sum[1], "h-": sum[-1],
		"h+/d+": sum[1] / max(degree[1], 1), "h-/d-": sum[-1] / max(degree[-1], 1),
	}[base]
}

func logitByHand(f *surrogate.Fit, g *data.Graph, path [][]int8, i int) float64 {
	z := f.Intercept
	for j, c := range f.Columns {
		z += f.Weights[j] * byHand(c.String(), g, path, i, f.Horizon)
	}
	return z
}

func logistic(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// randomGraph is directed, and may have loops and agents with no sender.
func randomGraph(rng *rand.Rand, agents int, density float64) *data.Graph {
	var ties []data.Tie
	for k := range agents * agents {
		if rng.Float64() < density {
			ties = append(ties, data.Tie{From: int32(k / agents), To: int32(k % agents), Sign: int8(2*rng.IntN(2) - 1)})
		}
	}
	return must(data.NewGraph(agents, ties))
}

func randomEpisode(rng *rand.Rand, question string, g *data.Graph, rounds int) *data.Episode {
	e := &data.Episode{ID: fmt.Sprint(rng.Int()), Question: question, Agents: g.Agents(), Rounds: rounds, Graph: g}
	for k := range (rounds + 1) * e.Agents {
		s := int8(2*rng.IntN(2) - 1)
		if k >= e.Agents && rng.Float64() < 0.6 {
			s = e.States[k-e.Agents]
		}
		e.States = append(e.States, s)
	}
	return e
}

func randomFit(rng *rand.Rand, p *surrogate.Features, scale float64) *surrogate.Fit {
	f := &surrogate.Fit{Policy: p.Name(), Columns: p.Columns(), Intercept: scale * rng.NormFloat64(), Horizon: 5}
	for range f.Columns {
		f.Weights = append(f.Weights, scale*rng.NormFloat64())
	}
	return f
}

// plain hides a fit's type, so that it takes the plain path.
type plain struct{ surrogate.Rule }

func sampleOf(d *data.Dataset) *surrogate.Sample {
	episodes := make([]*data.Episode, len(d.Episodes))
	for k := range episodes {
		episodes[k] = &d.Episodes[k]
	}
	return must(surrogate.NewSample(episodes))
}

func fitOf(t *testing.T, p surrogate.Policy, train, validation *surrogate.Sample) *surrogate.Fit {
	t.Helper()
	rule, err := p.Fit(train, validation)
	fit, ok := rule.(*surrogate.Fit)
	if !ok {
		t.Fatalf("got %v, %v", rule, err)
	}
	return fit
}
