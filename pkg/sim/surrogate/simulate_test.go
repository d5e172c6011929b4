package surrogate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/kernel"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/topology"
)

func ExampleSimulate() {
	// Five agents in a row, each of which all but surely follows its neighbours
	// and itself. The one dissenter is outvoted.
	row, _ := topology.Lattice(1, 5)
	follow := &surrogate.Fit{Columns: []surrogate.Column{surrogate.Own, surrogate.FriendlySum}, Weights: []float64{30, 30}}
	start, _ := surrogate.NewStart("example", []int8{1, 1, -1, 1, 1}, row)
	paths, err := surrogate.Simulate(follow, start, surrogate.Rollout{Rounds: 1, Draws: 3})
	fmt.Println(paths.Means(0), paths.Means(1), err)
	// Output: [0.6 0.6 0.6] [1 1 1] <nil>
}

// enumerate adds the exact probability of each final state, given the path so far.
func enumerate(final []float64, f *surrogate.Fit, g *data.Graph, path [][]int8, rounds int, chance float64) {
	up := make([]float64, g.Agents())
	for i := range up {
		up[i] = logistic(logitByHand(f, g, path, i))
	}
	for code := range final {
		next, p := make([]int8, len(up)), chance
		for i := range next {
			next[i] = int8(2*(code>>i&1) - 1)
			p *= (1-float64(next[i]))/2 + float64(next[i])*up[i]
		}
		if len(path) == rounds {
			final[code] += p
		} else {
			enumerate(final, f, g, append(slices.Clone(path), next), rounds, p)
		}
	}
}

func TestRolloutsMatchExactEnumeration(t *testing.T) {
	const draws, rounds = 100_000, 4
	rng := rand.New(rand.NewPCG(4, 4))
	for _, scale := range []float64{0.3, 0.6, 3} { // at 3, most probabilities are near 0 or 1
		g, fit, first := randomGraph(rng, 3, 0.7), randomFit(rng, everything, scale), []int8{1, -1, 1}
		want, got := make([]float64, 8), make([]float64, 8)
		enumerate(want, fit, g, [][]int8{first}, rounds, 1)
		paths := must(surrogate.Simulate(fit, must(surrogate.NewStart("", first, g)), surrogate.Rollout{Rounds: rounds, Draws: draws, KeepStates: true}))
		for draw := range draws {
			s := paths.State(draw, rounds)
			got[(s[0]+1)/2+(s[1]+1)+2*(s[2]+1)]++
		}
		for code, p := range want {
			if math.Abs(got[code]-draws*p) > 4.5*math.Sqrt(draws*p*(1-p))+1 {
				t.Errorf("scale %v, state %03b: %v draws, expected %.1f", scale, code, got[code], draws*p)
			}
		}
	}
}

func TestRareEventsKeepTheirRate(t *testing.T) {
	const agents, draws = 50_000, 800
	start := must(surrogate.NewStart("", topology.Halves(agents, 0), nil))
	for _, z := range []float64{-13, 13, -7, -40, 40} {
		rare := 0.0
		for _, m := range must(surrogate.Simulate(&surrogate.Fit{Intercept: z}, start, surrogate.Rollout{Rounds: 1, Draws: draws})).Means(1) {
			rare += math.Round((1 - math.Abs(m)) / 2 * agents)
		}
		if want := agents * draws * logistic(-math.Abs(z)); math.Abs(rare-want) > 4*math.Sqrt(want) {
			t.Errorf("logit %v: %v rare outcomes, expected %.1f", z, rare, want)
		}
	}
}

func differing(a, b *surrogate.Paths) (draws int) {
	for draw := range min(a.Draws, b.Draws) {
		last := min(a.Last, b.Last)
		if !slices.Equal(a.State(draw, last), b.State(draw, last)) || a.Means(last)[draw] != b.Means(last)[draw] {
			draws++
		}
	}
	return draws
}

// Both paths meet the same variates, so they agree draw for draw, except where
// a logit and its variate cancel to within float32 rounding.
func TestVectorRolloutsEqualPlainOnes(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	parity := surrogate.Static("parity", func(a surrogate.Agent) float64 { return float64(a.Index % 2) })
	for n := range 36 {
		g := randomGraph(rng, 1+rng.IntN(40), 0.15)
		o := surrogate.Rollout{Rounds: 5 + n%3, Draws: 1 + rng.IntN(100), Seed: int64(n), KeepStates: true}
		if n%12 == 0 { // large enough for several threads' spans
			g, o.Rounds, o.Draws = must(topology.Ring(9001+n, 0)), 4, 9+n/2
		}
		for k := 0; n%2 == 0 && k < o.Draws; k++ {
			o.Intercepts = append(o.Intercepts, rng.NormFloat64())
		}
		for k := 0; n%3 == 0 && k < g.Agents(); k++ {
			o.Held, o.Release = append(o.Held, int8(rng.IntN(3)-1)), n%4
		}
		fit := randomFit(rng, []*surrogate.Features{everything.With("all", parity), surrogate.History1, surrogate.Graph, surrogate.Free, surrogate.Anchored}[n%5], 0.4)
		start := must(surrogate.Observe(randomEpisode(rng, "q", g, 3), n%4))
		fast, slow := must(surrogate.Simulate(fit, start, o)), must(surrogate.Simulate(plain{fit}, start, o))
		if bad := differing(fast, slow); bad > 1 || bad == o.Draws {
			t.Errorf("case %d (%s, %d agents): %d of %d draws differ", n, fit.Policy, g.Agents(), bad, o.Draws)
		}
	}
}

func TestDrawsDependOnlyOnTheirIdentity(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	e, fit := randomEpisode(rng, "q", randomGraph(rng, 30, 0.1), 3), randomFit(rng, everything, 0.3)
	start, o := must(surrogate.Observe(e, 1)), surrogate.Rollout{Rounds: 6, Draws: 100, KeepStates: true}
	want := must(surrogate.Simulate(fit, start, o))
	same := func(name string, got *surrogate.Paths) {
		if differing(want, got) > 0 {
			t.Errorf("%s changed the draws", name)
		}
	}
	same("a smaller rollout", must(surrogate.Simulate(fit, start, surrogate.Rollout{Rounds: 4, Draws: 7, KeepStates: true})))

	var simulator surrogate.Simulator
	must(simulator.Run([]surrogate.Rule{fit, fit, fit}, must(surrogate.Observe(randomEpisode(rng, "r", randomGraph(rng, 50, 0.2), 3), 3)), o))
	same("company in a used simulator", &must(simulator.Run([]surrogate.Rule{randomFit(rng, surrogate.Graph, 1), surrogate.Persistence{}, fit}, start, o))[2])

	for k := 2 * e.Agents; k < len(e.States); k++ {
		e.States[k] *= -1
	}
	same("scrambling the future", must(surrogate.Simulate(fit, must(surrogate.Observe(e, 1)), o)))

	defer func(was bool) { kernel.Vector = was }(kernel.Vector)
	kernel.Vector = false
	same("the portable kernels", must(surrogate.Simulate(fit, start, o)))

	if o.Seed++; differing(want, must(surrogate.Simulate(fit, start, o))) < 90 {
		t.Error("another seed gave the same draws")
	}
}

func TestHeldAgentsAndIntercepts(t *testing.T) {
	start := must(surrogate.NewStart("", []int8{-1, -1, -1, -1}, nil))
	paths := must(surrogate.Simulate(&surrogate.Fit{}, start, surrogate.Rollout{
		Rounds: 3, Draws: 2, Intercepts: []float64{-50, 50}, Held: []int8{1, 0, 0, -1}, Release: 2,
	}))
	if got := fmt.Sprint(paths.Means(1), paths.Means(2), paths.Means(3)); got != "[-0.5 0.5] [-0.5 0.5] [-1 1]" {
		t.Error(got)
	}
}

func TestBadRolloutsAreRefused(t *testing.T) {
	start := must(surrogate.NewStart("", []int8{1, -1}, nil))
	for _, o := range []surrogate.Rollout{
		{}, {Rounds: 1, Draws: -1}, {Rounds: 1 << 40}, {Rounds: 1, Intercepts: []float64{0}},
		{Rounds: 1, Draws: 1, Intercepts: []float64{math.NaN()}}, {Rounds: 1, Held: []int8{1}}, {Rounds: 1, Held: []int8{2, 0}},
	} {
		if _, err := surrogate.Simulate(&surrogate.Fit{}, start, o); !input.IsBad(err) {
			t.Errorf("%+v: %v", o, err)
		}
	}
	if _, err := surrogate.NewStart("", []int8{1, 0}, nil); !input.IsBad(err) {
		t.Errorf("an opinion of 0: %v", err)
	}
}
