package surrogate_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/twin"
)

func adapted(t *testing.T, p surrogate.Policy, round int, episodes ...*data.Episode) *surrogate.Fit {
	t.Helper()
	fit, ok := must(surrogate.Adapt(must(p.Fit(nil, nil)), episodes, round))[0].(*surrogate.Fit)
	if !ok {
		t.Fatal("the adapted rule is not a fit")
	}
	return fit
}

func TestTwoStateByHand(t *testing.T) {
	// In the first update, two of three stay at +1 and the one at -1 stays there.
	a, b := episode(4, 1, 1, 1, -1, 1, 1, -1, -1, 1, 1, 1, 1), episode(4, -1, -1, -1, -1, 1, 1, 1, 1, 1, 1, 1, 1)
	for policy, want := range map[surrogate.Policy][2]float64{surrogate.TwoState: {2.5 / 4, 0.5 / 2}, surrogate.TwoStatePooled: {2.5 / 4, 4.5 / 6}} {
		fit := adapted(t, policy, 1, a, b)
		if up, down := logistic(fit.Intercept+fit.Weights[0]), logistic(fit.Intercept-fit.Weights[0]); math.Abs(up-want[0])+math.Abs(down-want[1]) > 1e-12 {
			t.Errorf("%s: got %v and %v, want %v", policy.Name(), up, down, want)
		}
	}
}

// With four of four rising under a fair coin, the mode b solves 4(1 − p(b)) = b.
func TestOffsetIsThePosteriorMode(t *testing.T) {
	e := episode(4, -1, -1, -1, -1, 1, 1, 1, 1, -1, -1, -1, -1)
	fit := adapted(t, surrogate.Offset(&surrogate.Fit{Policy: "coin"}), 1, e)
	must(surrogate.NewSample([]*data.Episode{e})).Each(func(v *surrogate.View, _ int8) {
		if p := fit.Prob(v); math.Abs(4*(1-p)-math.Log(p/(1-p))) > 1e-6 {
			t.Fatalf("p is %v", p)
		}
	})
}

func TestACappedClockStops(t *testing.T) {
	// The logit is -30 in round 0, +30 in round 1 and +90 in round 2; the intercepts take off 0 and 60.
	rising := &surrogate.Fit{Policy: "rising", Columns: []surrogate.Column{surrogate.Clock}, Weights: []float64{120}, Intercept: -30, Horizon: 2}
	start, o := must(surrogate.NewStart("", []int8{1}, nil)), surrogate.Rollout{Rounds: 3, Draws: 2, Intercepts: []float64{0, -60}}
	capped := must(surrogate.Capped(rising).Fit(nil, nil))
	if free, stopped := must(surrogate.Simulate(rising, start, o)).Means(3), must(surrogate.Simulate(capped, start, o)).Means(3); !slices.Equal(free, []float64{1, 1}) || !slices.Equal(stopped, []float64{1, -1}) {
		t.Errorf("running %v, capped %v", free, stopped)
	}
	sample := must(surrogate.NewSample([]*data.Episode{episode(1, 1, -1, 1, -1)}))
	if loss := must(sample.Score(capped, 2)).LogLoss[""]; math.Abs(loss-30) > 1e-9 {
		t.Errorf("falling in round 2 costs %v, want 30", loss)
	}
}

func TestAWindowFitsItsOwnRounds(t *testing.T) {
	// Of two agents, rounds 0 to 3 end with 2, 1, 0 and 1 at +1.
	sample := must(surrogate.NewSample([]*data.Episode{episode(2, 1, 1, 1, 1, 1, -1, -1, -1, 1, -1)}))
	for window, want := range map[[2]int]float64{{0, 2}: 0.75, {1, 3}: 0.25, {3, 9}: 0.5} {
		part := sample.Between(window[0], window[1])
		for _, columns := range [][]surrogate.Column{nil, {surrogate.Custom("nothing", func(*surrogate.View) float64 { return 0 })}} {
			if fit := fitOf(t, surrogate.Logistic("constant", columns...), part, part); math.Abs(logistic(fit.Intercept)-want) > 1e-8 || fit.Horizon != min(window[1], 4) {
				t.Errorf("window %v: %+v", window, fit)
			}
		}
	}
}

// leaning plants the logit 0.5·s + α + a, with spreads 0.8 and 1.2, and random starts.
func leaning(rng *rand.Rand, questions, replicas int) (episodes []*data.Episode, leans [][]float64) {
	const agents, rounds = 16, 6
	for q := range questions {
		common := 0.8 * rng.NormFloat64()
		leans = append(leans, make([]float64, agents))
		for i := range agents {
			leans[q][i] = common + 1.2*rng.NormFloat64()
		}
		for r := range replicas {
			e := &data.Episode{ID: strconv.Itoa(r), Question: strconv.Itoa(q), Agents: agents, Rounds: rounds}
			for k := range agents * (rounds + 1) {
				p := 0.5
				if k >= agents {
					p = logistic(0.5*float64(e.States[k-agents]) + leans[q][k%agents])
				}
				e.States = append(e.States, int8(math.Copysign(1, p-rng.Float64())))
			}
			episodes = append(episodes, e)
		}
	}
	return episodes, leans
}

func TestLatentRecoversPlantedLeans(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	episodes, _ := leaning(rng, 120, 10)
	fit := fitOf(t, surrogate.Latent, must(surrogate.NewSample(episodes[:1000])), must(surrogate.NewSample(episodes[1000:])))
	if l := fit.Leans; math.Abs(fit.Weights[0]-0.5) > 0.04 || math.Abs(l.QuestionSD-0.8) > 0.15 || math.Abs(l.AgentSD-1.2) > 0.1 {
		t.Errorf("weights %v, leans %+v", fit.Weights, *l)
	}

	// Having seen three rounds of a new question, it knows who leans which way.
	episodes, leans := leaning(rng, 1, 40)
	rule, expected := must(surrogate.Adapt(fit, episodes, 3))[0], make([]float64, 16)
	must(surrogate.NewSample(episodes[:1])).Between(3, 4).Each(func(v *surrogate.View, _ int8) {
		expected[v.Index] = math.Log(rule.Prob(v)/(1-rule.Prob(v))) - 0.5*v.Own(0)
	})
	if r := stat.Correlation(expected, leans[0], nil); r < 0.95 {
		t.Errorf("expected and planted leans correlate by %v", r)
	}

	path := filepath.Join(t.TempDir(), "fits.json")
	if err := surrogate.Save(path, fit); err != nil || !reflect.DeepEqual(must(surrogate.Load(path))[0], fit) {
		t.Errorf("the fit changed on its way through a file: %v", err)
	}
}

// With nothing observed, an agent's chance is the mean of logistic(α + a), by quadrature.
func TestDrawnLeansFollowTheirPrior(t *testing.T) {
	fit := &surrogate.Fit{Intercept: 1, Leans: &surrogate.Leans{QuestionSD: 1.2, AgentSD: 1.6, Drawn: true}}
	var want, total float64
	for z := -6.0; z < 6; z += 0.01 {
		want, total = want+math.Exp(-z*z/2)*(2*logistic(1+2*z)-1), total+math.Exp(-z*z/2)
	}
	for _, agents := range []int{100, 7000} { // a small society, and one that is stepped in runs
		start := must(surrogate.NewStart("", slices.Repeat([]int8{1}, agents), nil))
		mean, sd := stat.MeanStdDev(must(surrogate.Simulate(fit, start, surrogate.Rollout{Rounds: 1, Draws: 1200})).Means(1), nil)
		if math.Abs(mean-want/total) > 0.035 || sd < 0.3 {
			t.Errorf("%d agents: mean %v, want %v; spread %v", agents, mean, want/total, sd)
		}
	}
}

func TestLatentCopesWithDegenerateSocieties(t *testing.T) {
	for _, truth := range []surrogate.Rule{surrogate.Persistence{}, &surrogate.Fit{Intercept: -40}, &surrogate.Fit{Intercept: -7}} {
		sample := sampleOf(must(twin.Planted(truth, twin.Design{Questions: 2})))
		for _, policy := range []surrogate.Policy{surrogate.Latent, surrogate.LatentAlone} {
			for _, loss := range must(sample.Score(fitOf(t, policy, sample, sample), 1)).LogLoss {
				if !(loss < 0.02) {
					t.Errorf("%s on %v: log loss %v", policy.Name(), truth, loss)
				}
			}
		}
	}
}

func TestExtrapolationIsNamed(t *testing.T) {
	train := must(surrogate.NewSample([]*data.Episode{episode(4, 1, 1, -1, -1, 1, -1, 1, -1, -1, 1, 1, -1)}))
	test := must(surrogate.NewSample([]*data.Episode{episode(4, 1, 1, 1, -1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)}))
	for policy, want := range map[surrogate.Policy][]string{
		surrogate.Global: {"clock", "m"}, surrogate.Capped(surrogate.Global): {"m"}, surrogate.Latent: {"m"},
	} {
		fit := fitOf(t, policy, train, train)
		if got := must(test.Score(fit, 0)).Outside; !slices.Equal(got, want) || must(train.Score(fit, 0)).Outside != nil {
			t.Errorf("%s: got %q, want %q", policy.Name(), got, want)
		}
	}
}
