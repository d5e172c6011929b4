package surrogate_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/twin"
)

// The shapes reach past eight rounds, and past the degrees at which three lags,
// two and one fit in a packed row.
var shapes = []struct {
	agents, rounds int
	density        float64
}{{1, 3, 1}, {7, 1, 0.3}, {9, 19, 0.3}, {33, 4, 0.1}, {40, 3, 0.9}, {150, 2, 0.9}, {300, 1, 1}}

func TestPackedRowsScoreLikeThePlainDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range shapes {
		var episodes []*data.Episode
		for k := range 5 {
			episodes = append(episodes, randomEpisode(rng, fmt.Sprint(k%2), randomGraph(rng, shape.agents, shape.density), shape.rounds+k/4))
		}
		sample := must(surrogate.NewSample(episodes))
		for _, policy := range []*surrogate.Features{everything, surrogate.History1, surrogate.Anchored, surrogate.Graph, surrogate.Free} {
			fit, from := randomFit(rng, policy, 0.1), rng.IntN(shape.rounds)
			got, want := must(sample.Score(fit, from)), must(sample.Score(plain{fit}, from))
			gap := math.Abs(got.LogLoss["0"]-want.LogLoss["0"]) + math.Abs(got.LogLoss["1"]-want.LogLoss["1"]) + math.Abs(got.BalancedAccuracy-want.BalancedAccuracy)
			if !(gap < 1e-9) || want.LogLoss["1"] == 0 {
				t.Errorf("%+v, %s from %d: got %v, want %v", shape, policy.Name(), from, got, want)
			}
		}
	}
}

func TestTheGradientVanishesAtAFit(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	slow := everything.With("slow", surrogate.Own.Lag(3))
	for _, policy := range []*surrogate.Features{everything, slow} {
		var episodes []*data.Episode
		for k := range 4 {
			episodes = append(episodes, randomEpisode(rng, fmt.Sprint(k), randomGraph(rng, 9, 0.3), 9+k))
		}
		sample := must(surrogate.NewSample(episodes))
		fit := fitOf(t, policy, sample, sample)
		gradient, n := make([]float64, 1+len(fit.Columns)), 0.0
		for _, e := range episodes {
			var path [][]int8
			for round := range e.Rounds {
				path = append(path, e.State(round))
				for i, next := range e.State(round + 1) {
					miss := logistic(logitByHand(fit, e.Graph, path, i)) - float64(next+1)/2
					gradient[0], n = gradient[0]+miss, n+1
					for j, c := range fit.Columns {
						gradient[1+j] += miss * byHand(c.String(), e.Graph, path, i, 12)
					}
				}
			}
		}
		for j, w := range slices.Insert(fit.Weights, 0, 0) {
			if g := gradient[j]/n + fit.Lambda*w; !(math.Abs(g) < 1e-8) {
				t.Errorf("%s: gradient entry %d is %v", policy.Name(), j, g)
			}
		}
	}
}

func TestPlantedWeightsAreRecoveredAndCovered(t *testing.T) {
	truth := &surrogate.Fit{Policy: "truth", Columns: []surrogate.Column{surrogate.Own, surrogate.FriendlySum, surrogate.HostileSum}, Weights: []float64{0.8, 0.4, -0.3}, Intercept: -0.2}
	want, covered := []float64{-0.2, 0.8, 0.4, -0.3}, 0
	const studies = 100
	for seed := range int64(studies) {
		sample := sampleOf(must(twin.Planted(truth, twin.Design{Seed: seed, Questions: 8, Replicas: 2})))
		for j, w := range must(fitOf(t, surrogate.Logistic("mine", truth.Columns...), sample, sample).Intervals(sample)) {
			if math.Abs(w.Value-want[j]) > 0.15 {
				t.Errorf("seed %d: %s is %v, planted %v", seed, w.Column, w.Value, want[j])
			}
			if !w.Excludes(want[j]) {
				covered++
			}
		}
	}
	if share := float64(covered) / (4 * studies); share < 0.92 || share > 0.98 {
		t.Errorf("95%% intervals cover %.3f", share)
	}
}

func episode(agents int, states ...int8) *data.Episode {
	return &data.Episode{ID: "e", Agents: agents, Rounds: len(states)/agents - 1, States: states}
}

func TestLocalScoresByHand(t *testing.T) {
	// Three agents stay at +1 and one falls; of two at -1, both stay. Nobody rises.
	sample := must(surrogate.NewSample([]*data.Episode{episode(6, 1, 1, 1, 1, -1, -1, 1, 1, 1, -1, -1, -1)}))
	sticky := &surrogate.Fit{Columns: []surrogate.Column{surrogate.Own}, Weights: []float64{math.Log(4)}} // stays with probability 0.8
	got := must(sample.Score(sticky, 0))
	if want := -(5*math.Log(0.8) + math.Log(0.2)) / 6; math.Abs(got.LogLoss[""]-want) > 1e-12 || math.Abs(got.BalancedAccuracy-2.0/3) > 1e-12 {
		t.Errorf("got %+v; want loss %v, and recalls 1, 0 and 1", got, want)
	}
	if coin := must(sample.Score(&surrogate.Fit{}, 0)); math.Abs(coin.BalancedAccuracy-1.0/3) > 1e-12 {
		t.Errorf("p = 1/2 predicts +1, for recalls 1, 0 and 0; got %v", coin.BalancedAccuracy)
	}
}

func TestOneClassGivesTheStatedConstant(t *testing.T) {
	sample := must(surrogate.NewSample([]*data.Episode{episode(2, 1, -1, -1, -1, -1, -1)}))
	fit := fitOf(t, surrogate.Global, sample, sample)
	if p := logistic(fit.Intercept); math.Abs(p-0.5/5) > 1e-12 || slices.Max(fit.Weights) != 0 || !strings.Contains(fmt.Sprint(fit.Notes), "constant") {
		t.Errorf("got %+v", fit)
	}
}

func TestSeparableDataStillConverges(t *testing.T) {
	sample := sampleOf(must(twin.Planted(surrogate.Persistence{}, twin.Design{Questions: 2})))
	if fit := fitOf(t, everything, sample, sample); fit.Lambda != 1e-5 || fit.ValidationLoss > 1e-3 {
		t.Errorf("got %+v", fit)
	}
}

func TestUnidentifiedLagsAreNoted(t *testing.T) {
	for rounds, want := range map[int][]bool{2: {true, true}, 3: {false, true}, 5: {false, false}} {
		rng := rand.New(rand.NewPCG(3, 3))
		var episodes []*data.Episode
		for range 20 {
			episodes = append(episodes, randomEpisode(rng, "q", randomGraph(rng, 12, 0.3), rounds))
		}
		sample := must(surrogate.NewSample(episodes))
		notes := fmt.Sprint(fitOf(t, surrogate.History2, sample, sample).Notes)
		if got := []bool{strings.Contains(notes, "collinear columns (s lag 2"), strings.Contains(notes, "do not identify lag 2")}; !slices.Equal(got, want) {
			t.Errorf("%d rounds: %s", rounds, notes)
		}
	}
}

func TestBestKeepsTheLagsThatMatter(t *testing.T) {
	truth := &surrogate.Fit{Columns: []surrogate.Column{surrogate.Own.Lag(2)}, Weights: []float64{1}}
	sample := sampleOf(must(twin.Planted(truth, twin.Design{Questions: 4})))
	if fit := fitOf(t, surrogate.History, sample, sample); fit.Policy != "history2" {
		t.Errorf("kept %s", fit.Policy)
	}
	if fit := fitOf(t, surrogate.Best("tie", surrogate.Free, surrogate.Free.With("same")), sample, sample); fit.Policy != "free" {
		t.Errorf("a tie went to %s", fit.Policy)
	}
}

func TestBadPoliciesAreExplained(t *testing.T) {
	sample := must(surrogate.NewSample([]*data.Episode{episode(2, 1, -1, -1, 1)}))
	nan := func(*surrogate.View) float64 { return math.NaN() }
	for want, policy := range map[string]surrogate.Policy{
		"needs a graph":            surrogate.Graph,
		`"mine" is NaN in episode`: surrogate.Logistic("p", surrogate.Custom("mine", nan)),
		"cannot have that lag":     surrogate.Logistic("p", surrogate.Clock.Lag(1)),
		"name of another column":   surrogate.Free.With("p", surrogate.Custom("m", nan)),
		"a name and a function":    surrogate.Logistic("p", surrogate.Static("x", nil)),
		"probability from 0 to 1":  surrogate.Fixed("p", nan),
		"a weight per column":      &surrogate.Fit{Weights: []float64{1}},
	} {
		rule, err := policy.Fit(sample, sample)
		if err == nil {
			_, err = sample.Score(rule, 0)
		}
		if !input.IsBad(err) || !strings.Contains(err.Error(), want) || errors.Is(err, surrogate.ErrNoGraph) != (want == "needs a graph") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
