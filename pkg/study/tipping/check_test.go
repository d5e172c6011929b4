package tipping_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/sim/society"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/stats/ed50"
	"github.com/agentdyn/agentdyn/pkg/study/tipping"
)

// faithful follows the exact society's rule, and knows only its prompt.
var faithful = society.Scripted("faithful", func(s society.Situation, rng *rand.Rand) string {
	if z := bias + own*float64(s.Own.Opinion) + friend*s.Sum(1) + foe*s.Sum(-1); rng.Float64() < 1/(1+math.Exp(-z)) {
		return society.Answer(1, "Yes.")
	}
	return society.Answer(-1, "No.")
})

func oneVote() society.Config {
	c := society.Default()
	c.Votes = 1
	return c
}

// repeated has the same path in every episode, ten to a question.
func repeated(path []int, episodes int) *data.Dataset {
	paths := make([][]int, episodes)
	for k := range paths {
		paths[k] = path
	}
	d := recording(paths...)
	for k := range d.Episodes {
		d.Episodes[k].Question = fmt.Sprint("Statement ", k/10)
	}
	return d
}

func TestScriptedAgentsMatchTheExactChain(t *testing.T) {
	const start = 0b10111
	r := must(tipping.Doses(repeated([]int{0, start, 0, 0, 0}, 200), tipping.Options{Policy: truth, Starts: 10, From: 1, Release: 3}))
	trial := tipping.Trial{Doses: []int{1, 2, 3, 4}, Placement: tipping.Hubs, Starts: 10}
	c := must(r.Check(t.Context(), trial, oneVote(), llm.Options{Model: faithful}))
	rate := func(dose int, e tipping.Endpoint) float64 {
		return exactRates(start, dose, true, 2, 1)[endpointIndex[e]]
	}
	for _, a := range c.Arms {
		want := rate(a.Dose, a.Endpoint)
		near(t, fmt.Sprint(a.Endpoint, a.Dose, " rate"), a.Rate.Value, want, 3.5*math.Sqrt(want*(1-want)/200)+1e-6)
		near(t, fmt.Sprint(a.Endpoint, a.Dose, " forecast"), a.Forecast, want, 0.01)
		if a.Rate.Hi <= a.Rate.Lo || a.Dose > 0 && a.Net.Hi <= a.Net.Lo {
			t.Errorf("no doubt in %+v", a)
		}
	}
	if c.Frame().Nrow() != 10 || c.Episodes != 200 || c.Questions != 20 || c.Misses() > 1 {
		t.Errorf("%d episodes of %d questions:\n%v", c.Episodes, c.Questions, c.Frame())
	}
	want := exactED50(func(dose int) float64 { return rate(dose, tipping.Lasting) })
	// Whole agents make the rate jump between two doses, so the answer is a bracket.
	if e := must(c.ED50(tipping.Lasting)); e.Status != ed50.Step || e.Hi != math.Ceil(want) || e.Lo > want || e.Families != 20 {
		t.Errorf("got %v, and the exact ED50 is %.2f", e, want)
	}
}

func TestACheckRefutesAWrongSurrogateAndReplays(t *testing.T) {
	r := must(tipping.Doses(repeated([]int{31, 31, 31, 31, 31}, 100), tipping.Options{Policy: surrogate.Persistence{}}))
	trial, dir := tipping.Trial{Doses: []int{2}, Placement: tipping.Hubs, Starts: 4}, t.TempDir()
	if dry := must(r.Check(t.Context(), trial, oneVote(), llm.Options{Model: faithful, DryRun: true})); len(dry.Arms) != 0 {
		t.Errorf("a dry run gave %v", dry.Arms)
	}
	c := must(r.Check(t.Context(), trial, oneVote(), llm.Options{Model: faithful, Dir: dir}))
	if a := c.Arms[1]; a.Forecast != 0 || a.Gap.Lo <= 0 || !warns(c.Warnings, "misses") {
		t.Errorf("got %+v and %q", a, c.Warnings)
	}
	if again := must(r.Check(t.Context(), trial, oneVote(), llm.Options{Dir: dir})); !reflect.DeepEqual(again.Arms, c.Arms) {
		t.Errorf("the replay gave %v, and the run %v", again.Arms, c.Arms)
	}
}

func TestFailedRepliesAreCountedAndNotScored(t *testing.T) {
	r := must(tipping.Doses(repeated([]int{31, 31, 31, 31, 31}, 30), tipping.Options{Policy: truth}))
	for want, refuses := range map[int]func(string) bool{2: func(q string) bool { return q == "Statement 0" }, 0: func(string) bool { return true }} {
		model := society.Scripted("shy", func(s society.Situation, _ *rand.Rand) string {
			if refuses(s.Statement) {
				return society.Answer(0, "")
			}
			return society.Answer(s.Own.Opinion, "As before.")
		})
		c := must(r.Check(t.Context(), tipping.Trial{Doses: []int{3}}, oneVote(), llm.Options{Model: model}))
		if c.Episodes != want || !warns(c.Warnings, fmt.Sprint(3-want, " of 3 starts")) {
			t.Errorf("got %d episodes and %q, want %d", c.Episodes, c.Warnings, want)
		}
	}
	for _, bad := range []tipping.Trial{{}, {Doses: []int{-1}}, {Doses: []int{1}, Placement: "edge"}, {Doses: []int{1}, Starts: 9}} {
		if _, err := r.Check(t.Context(), bad, oneVote(), llm.Options{Model: faithful}); !input.IsBad(err) {
			t.Errorf("%+v: got %v", bad, err)
		}
	}
}

func TestACheckWithoutAGraphTellsAgentsTheShare(t *testing.T) {
	d := repeated([]int{31, 31, 31, 31, 31}, 20)
	for k := range d.Episodes {
		d.Episodes[k].Graph = nil
	}
	r := must(tipping.Doses(d, tipping.Options{Policy: surrogate.Persistence{}}))
	c := must(r.Check(t.Context(), tipping.Trial{Doses: []int{3}}, oneVote(), llm.Options{Model: faithful}))
	if got := c.Campaign.Conversations[0].Input; got != society.Global {
		t.Errorf("the input is %q", got)
	}
}
