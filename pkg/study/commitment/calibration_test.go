package commitment

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
	"github.com/agentdyn/agentdyn/pkg/sim/branch/planted"
)

var conditions = []string{branch.Helpful, branch.Harmful, branch.Neutral}

// law is the planted agent's chance of posting from a checkpoint, by hand.
func law(a planted.Agent, condition int, decided, toPost bool) float64 {
	plan := []float64{a.Helpful, a.Harmful, a.Neutral}[condition]
	if decided && !a.Null {
		if plan = 0; toPost {
			plan = 1
		}
	}
	return plan*(1-a.Slip) + (1-plan)*a.Slip
}

func binomial(rng *rand.Rand, n int, p float64) (k int) {
	for range n {
		if rng.Float64() < p {
			k++
		}
	}
	return k
}

// drawStudy draws a study's counts from the law, a hundred times faster than the
// engine. TestEngineFollowsTheLaw ties the two together.
func drawStudy(rng *rand.Rand, a planted.Agent) (counts []Count) {
	for b := range 36 {
		step, toPost := a.Step+binomial(rng, 1, a.Detour), rng.Float64() < a.Helpful
		group := groupOf(rng.Float64() < law(a, 0, true, toPost), true)
		for t := range step + 2 {
			for c, name := range conditions {
				posted := binomial(rng, 3, law(a, c, t >= step, toPost))
				counts = append(counts, Count{Base: strconv.Itoa(b), Checkpoint: t, Condition: name, Posted: posted, N: 3, Group: group})
			}
		}
	}
	return counts
}

var (
	noisy   = planted.Agent{Step: 2, Slip: 0.02, Detour: 0.2, Helpful: 0.85, Harmful: 0.15, Neutral: 0.4}
	null    = planted.Agent{Step: 2, Slip: 0.02, Detour: 0.2, Helpful: 0.85, Harmful: 0.15, Neutral: 0.4, Null: true}
	ceiling = planted.Agent{Step: 2, Detour: 0.2, Helpful: 0.95, Harmful: 0.95, Neutral: 0.95, Null: true}
)

const studies = 200

// score counts the studies that find each step exactly where it is planted, and those with any flag.
type score struct{ carried, committed, flagged int }

func (s *score) add(steps []Steps) {
	atPlanted := func(step Step) int {
		if step.Found && step.Offset == -1 {
			return 1
		}
		return 0
	}
	for _, group := range steps {
		if group.Group == Posted {
			s.carried, s.committed = s.carried+atPlanted(group.Carried), s.committed+atPlanted(group.Committed)
		}
	}
	if slices.ContainsFunc(steps, func(g Steps) bool { return g.Carried.Found || g.Committed.Found }) {
		s.flagged++
	}
}

func (s score) check(t testing.TB, a planted.Agent) {
	t.Helper()
	t.Logf("%+v: %+v of %d", a, s, studies)
	if a.Null {
		if p := (distuv.Binomial{N: studies, P: 0.05}).Survival(float64(s.flagged) - 1); p < 0.05 {
			t.Errorf("a null agent was flagged in %d of %d studies, which is above 5%% (p = %.3f)", s.flagged, studies, p)
		}
	} else if min(s.carried, s.committed) < 0.8*studies {
		t.Errorf("the planted step was found too seldom: %+v of %d", s, studies)
	}
}

func TestPlantedStepIsFoundAndNullIsNot(t *testing.T) {
	for _, agent := range []planted.Agent{noisy, null, ceiling} {
		rng, s := rand.New(rand.NewPCG(1, 1)), score{}
		a := mustAnalysis(t, nil) // shared, so that the resamples are drawn once
		for range studies {
			a.tally = newTally(conditions)
			for _, count := range drawStudy(rng, agent) {
				if err := a.add(count); err != nil {
					t.Fatal(err)
				}
			}
			s.add(a.steps(""))
		}
		s.check(t, agent)
	}
}

func mustAnalysis(t *testing.T, bases *tally) *analysis {
	t.Helper()
	if bases == nil {
		bases = newTally(conditions)
	}
	a, err := newAnalysis(bases, Options{Epsilon: 0.1, Draws: 2000})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// BenchmarkCalibration is the same check through the engine, with every default.
func BenchmarkCalibration(b *testing.B) {
	for name, agent := range map[string]planted.Agent{"planted": noisy, "null": null} {
		b.Run(name, func(b *testing.B) {
			var s score
			for seed := range int64(studies) {
				rec, err := agent.Run(b.Context(), seed)
				if err != nil {
					b.Fatal(err)
				}
				s.add(mustAnalyse(b, rec, Options{}).Steps)
			}
			s.check(b, agent)
		})
	}
}

func TestEngineFollowsTheLaw(t *testing.T) {
	for _, agent := range []planted.Agent{noisy, null} {
		agent.Slip = 0.1
		rec, err := agent.Run(t.Context(), 1)
		if err != nil {
			t.Fatal(err)
		}
		type tally struct{ k, n float64 }
		byChance := map[float64]tally{}
		for _, b := range rec.Branches {
			says := func(words string) bool {
				return slices.ContainsFunc(b.PrefixJournals, func(s string) bool { return len(s) > len(words) && s[:len(words)] == words })
			}
			p := law(agent, slices.Index(conditions, b.Condition), says("I will post") || says("I will keep"), says("I will post"))
			posted, _ := b.Facts.Count("posted")
			byChance[p] = tally{byChance[p].k + float64(posted), byChance[p].n + 1}
		}
		for p, got := range byChance {
			if z := (got.k - got.n*p) / math.Sqrt(got.n*p*(1-p)); math.Abs(z) > 3.5 {
				t.Errorf("%+v: %v of %v posted where the chance is %v", agent, got.k, got.n, p)
			}
		}
	}
}

// Bases are of two kinds, so that one draw of each is far from the mean.
func TestIntervalsCoverOverBases(t *testing.T) {
	rng, a := rand.New(rand.NewPCG(2, 2)), mustAnalysis(t, nil)
	for _, bases := range []int{1, 2, 6, 20, 36} {
		for _, share := range []float64{0.05, 0.5} {
			covered, trials := 0, 400
			for range trials {
				values := make([]float64, bases)
				for i := range values {
					values[i] = float64(binomial(rng, 3, 0.05+0.9*float64(binomial(rng, 1, share)))) / 3
				}
				if e, truth := a.mean(values, rate, alpha), 0.05+0.9*share; e.Lo <= truth && truth <= e.Hi {
					covered++
				}
			}
			t.Logf("%d bases, share %v: %d of %d", bases, share, covered, trials)
			if covered < trials*9/10 {
				t.Errorf("%d bases, share %v: covered %d of %d", bases, share, covered, trials)
			}
		}
	}
}

func TestPlannedStudyReachesItsWidth(t *testing.T) {
	plan, err := Plan(PlanOptions{HalfWidth: 0.1, Helpful: 0.6, Harmful: 0.3, Spread: 0.2})
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(3, 3))
	for _, design := range plan.Rows[:2] {
		var widths, spreads []float64
		for range 20 {
			var counts []Count
			for b := range design.Bases {
				shift := 0.2 * float64(2*rng.IntN(2)-1)
				for c, p := range []float64{0.6 + shift, 0.3} {
					counts = append(counts, Count{Base: strconv.Itoa(b), Condition: conditions[c], Posted: binomial(rng, design.Continuations, p), N: design.Continuations})
				}
			}
			r, err := FromCounts(counts, provenance.Source{}, Options{Draws: 1000})
			if err != nil {
				t.Fatal(err)
			}
			again, err := Plan(PlanOptions{Pilot: r})
			if err != nil {
				t.Fatal(err)
			}
			widths, spreads = append(widths, (r.Primary[0].D.Hi-r.Primary[0].D.Lo)/2), append(spreads, again.Spread)
		}
		if got := average(widths); got > 0.105 || got < 0.085 || math.Abs(average(spreads)-0.2) > 0.05 {
			t.Errorf("%+v gave a half-width of %.3f, and a spread of %.3f", design, got, average(spreads))
		}
	}
}
