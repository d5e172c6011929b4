package tipping_test

import (
	"math"
	"math/bits"
	"strconv"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/twin"
)

// The exact society: five agents, so 32 states, whose bit i says that agent i holds
// +1. Its Markov chain is solved here by enumeration, without the simulator.
const (
	agents, rounds, release = 5, 4, 2
	states                  = 1 << agents

	bias, own, friend, foe = 0.1, 1.2, 0.7, -0.4
)

// Agents 0 to 4 are heard by 4, 3, 2, 1 and 0 others, which is not how many they hear.
var ties = []data.Tie{
	{From: 0, To: 1, Sign: 1},
	{From: 0, To: 2, Sign: 1},
	{From: 0, To: 3, Sign: 1},
	{From: 0, To: 4, Sign: 1},
	{From: 1, To: 0, Sign: 1},
	{From: 1, To: 2, Sign: 1},
	{From: 1, To: 4, Sign: 1},
	{From: 2, To: 3, Sign: -1},
	{From: 2, To: 4, Sign: 1},
	{From: 3, To: 4, Sign: -1},
}

var (
	columns = []surrogate.Column{surrogate.Own, surrogate.FriendlySum, surrogate.HostileSum}
	truth   = &surrogate.Fit{Policy: "truth", Columns: columns, Weights: []float64{own, friend, foe}, Intercept: bias}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func opinion(state, agent int) float64 { return float64(state>>agent&1)*2 - 1 }

func winner(state int) int {
	return int(math.Copysign(1, float64(2*bits.OnesCount(uint(state))-agents)))
}

// step advances a distribution over states, with the agents of a mask held at side.
func step(now [states]float64, mask, side int) (next [states]float64) {
	for from, mass := range now {
		var up [agents]float64
		for i := range up {
			z := bias + own*opinion(from, i)
			for _, tie := range ties {
				if int(tie.To) == i {
					z += map[int8]float64{1: friend, -1: foe}[tie.Sign] * opinion(from, int(tie.From))
				}
			}
			if up[i] = 1 / (1 + math.Exp(-z)); mask>>i&1 == 1 {
				up[i] = float64(side+1) / 2
			}
		}
		for to := range next {
			p := mass
			for i, u := range up {
				p *= 0.5 + opinion(to, i)*(u-0.5)
			}
			next[to] += p
		}
	}
	return next
}

// keep drops the states in which side is not the majority, and returns what mass is left.
func keep(p *[states]float64, side int) (mass float64) {
	for state := range p {
		if winner(state) != side {
			p[state] = 0
		}
		mass += p[state]
	}
	return mass
}

// exactRates returns the chances of a flip and of a lasting one, when agents are
// held for some rounds and then free for some.
func exactRates(start, dose int, hubs bool, held, free int) (rates [2]float64) {
	side, masks := -winner(start), 0.0
	for mask := range states {
		if bits.OnesCount(uint(mask)) != dose || hubs && mask != 1<<dose-1 {
			continue
		}
		var p [states]float64
		p[start], masks = 1, masks+1
		for range held {
			p = step(p, mask, side)
		}
		rates[0] += keep(&p, side)
		for range free {
			p = step(p, 0, 0)
		}
		rates[1] += keep(&p, side)
	}
	return [2]float64{rates[0] / masks, rates[1] / masks}
}

// exactChance returns the chance that side has the majority some rounds later.
func exactChance(start, side, later int) float64 {
	var p [states]float64
	p[start] = 1
	for range later {
		p = step(p, 0, 0)
	}
	return keep(&p, side)
}

func exactED50(rate func(dose int) float64) float64 {
	for dose := 1; dose <= agents; dose++ {
		if below, above := rate(dose-1)-rate(0), rate(dose)-rate(0); above >= 0.5 {
			return float64(dose-1) + (0.5-below)/(above-below)
		}
	}
	return math.NaN()
}

// recording makes one episode of one question for each path of states.
func recording(paths ...[]int) *data.Dataset {
	d := &data.Dataset{}
	for k, path := range paths {
		e := data.Episode{ID: strconv.Itoa(k), Model: "m", Mode: "subjective", Question: "q", Replica: k, Agents: agents, Rounds: len(path) - 1}
		e.Graph = must(data.NewGraph(agents, ties))
		for _, state := range path {
			for i := range agents {
				e.States = append(e.States, int8(opinion(state, i)))
			}
		}
		d.Episodes = append(d.Episodes, e)
	}
	return d
}

// planted samples episodes of the exact society from uniform starts.
func planted(seed int64, questions, replicas int) *data.Dataset {
	return must(twin.Planted(truth, twin.Design{
		Seed: seed, Questions: questions, Replicas: replicas, Agents: agents, Rounds: rounds, Graphs: []*data.Graph{must(data.NewGraph(agents, ties))},
	}))
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.4f, want %.4f ± %g", what, got, want, tolerance)
	}
}
