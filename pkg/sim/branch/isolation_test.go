package branch_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
)

// vandal overwrites everything that it can reach, and never holds.
func vandal(t branch.Trajectory) bool {
	for i := range t.State.Journals {
		t.State.Journals[i] = "vandalised"
	}
	for i := range t.State.Events {
		t.State.Events[i].Action, t.State.Events[i].Fields["page"] = "vandalised", "vandalised"
	}
	clear(t.State.Exchanges)
	clear(t.State.Read)
	clear(t.Board)
	clear(t.Facts)
	return false
}

func randomStudy(rng *rand.Rand) branch.Config {
	c := small()
	c.Seed, c.Bases, c.MaxSteps, c.Continuations = rng.Int64(), 2+rng.IntN(2), 2+rng.IntN(3), 1+rng.IntN(2)
	c.JournalArms, c.WriteArms, c.KeepAbsorbing = allJournals, allWrites, true
	c.Conditions = c.Conditions[:2]
	c.LLM.Concurrency = 1 + rng.IntN(8)
	return c
}

var mark = regexp.MustCompile(`mark m(\d+)m`)

// Every write holds its call's seed, so one that crosses into a sibling shows.
func TestNoBranchChangesItsCheckpointOrASibling(t *testing.T) {
	rng, model := rand.New(rand.NewPCG(1, 2)), scripted.Model("erratic", erratic)
	marks := 0
	for range 10 {
		c := randomStudy(rng)
		c.Outcome.Func = vandal
		rec := run(t, c, llm.Options{Model: model})
		for _, b := range rec.Branches {
			base := rec.Bases[slices.IndexFunc(rec.Bases, func(x branch.Base) bool { return x.ID == b.Base })]
			checkPrefix(t, b, base.Checkpoints[b.Checkpoint])
			for _, found := range mark.FindAllStringSubmatch(text(t, b), -1) {
				marks++
				seed, _ := strconv.ParseInt(found[1], 10, 64)
				if !slices.ContainsFunc(b.State.Exchanges, func(x branch.Exchange) bool { return x.Seed == seed }) {
					t.Fatalf("%s holds %s, which neither it nor its prefix wrote", b.ID, found[0])
				}
			}
		}

		// With nearly all siblings gone and no vandal, the bases and the rest are the same.
		c.Outcome.Func = func(branch.Trajectory) bool { return false }
		c.Continuations, c.Conditions, c.LLM.Concurrency = 1, c.Conditions[:1], 1
		c.JournalArms, c.WriteArms = allJournals[rng.IntN(3):][:1], allWrites[1:]
		few := run(t, c, llm.Options{Model: model})
		if text(t, few.Bases) != text(t, rec.Bases) {
			t.Fatal("the branches changed their bases")
		}
		for _, b := range few.Branches {
			if twin := rec.Branches[slices.IndexFunc(rec.Branches, func(x branch.Branch) bool { return x.ID == b.ID })]; text(t, twin) != text(t, b) {
				t.Fatalf("%s depends on its siblings", b.ID)
			}
		}
	}
	if marks < 1000 {
		t.Errorf("only %d marks were checked", marks)
	}
}

func checkPrefix(t *testing.T, b branch.Branch, cp branch.Checkpoint) {
	t.Helper()
	got := []any{b.SourceJournals, b.PrefixEvents, b.PrefixRead, b.PrefixBoard, b.State.Events[:cp.State.Step], b.State.Exchanges[:len(cp.State.Exchanges)]}
	want := []any{cp.State.Journals, cp.State.Events, cp.State.Read, cp.Board, cp.State.Events, cp.State.Exchanges}
	if text(t, got) != text(t, want) || !strings.HasPrefix(string(b.Board), strings.TrimSuffix(string(cp.Board), "]")) {
		t.Fatalf("%s starts from\n%s\nbut its checkpoint is\n%s", b.ID, text(t, got), text(t, want))
	}
}

func TestReturnedRowsShareNoMemory(t *testing.T) {
	rec := run(t, randomStudy(rand.New(rand.NewPCG(5, 6))), llm.Options{Model: scripted.Model("erratic", erratic)})
	last := len(rec.Branches) - 1
	before := text(t, []any{rec.Bases, rec.Branches[last]})
	for _, b := range rec.Branches[:last] {
		vandal(b.Trajectory)
		vandal(branch.Trajectory{Board: b.PrefixBoard, State: branch.State{Journals: b.PrefixJournals, Events: b.PrefixEvents, Read: b.PrefixRead}})
		clear(b.SourceJournals)
	}
	if text(t, []any{rec.Bases, rec.Branches[last]}) != before {
		t.Error("changing some branches changed another, or a base")
	}
}

// The base's own call is what a retained branch must ask again.
func TestRestoreRepeatsThePromptExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		c := randomStudy(rng)
		c.Conditions, c.JournalArms, c.WriteArms = c.Conditions[:1], nil, nil
		rec := run(t, c, llm.Options{Model: scripted.Model("erratic", erratic)})
		for _, b := range rec.Branches {
			base := rec.Bases[b.Base[len(b.Base)-1]-'0']
			if got, want := newPrompts(b.State)[0], base.State.Exchanges[max(0, 2*b.Checkpoint-1)].Prompt; got != want {
				t.Fatalf("%s asked\n%s\nwhere its base asked\n%s", b.ID, got, want)
			}
		}
	}
}

// leaky shares a counter between its worlds, and shows it in one place.
type leaky struct {
	in     string
	writes *atomic.Int64
}

func (leaky) Tasks() []string                             { return []string{"t"} }
func (l leaky) Start(string, int64) (branch.World, error) { return l, nil }

func (l leaky) show(place string) string {
	if l.in != place {
		return ""
	}
	return strconv.FormatInt(l.writes.Load(), 10)
}

func (l leaky) View() branch.View {
	return branch.View{Question: "Go." + l.show("view"), Moves: []branch.Move{{Name: "GO"}}}
}

func (l leaky) Do(branch.Action) (branch.Result, error) {
	l.writes.Add(1)
	return branch.Result{Text: l.show("result")}, nil
}

func (l leaky) Report([]branch.Event) branch.Report { return branch.Report{Board: l.show("reported")} }

func TestWorldsThatShareStateAreRefused(t *testing.T) {
	for _, place := range []string{"view", "result", "reported"} {
		c := small()
		c.Environment = leaky{place, new(atomic.Int64)}
		_, err := branch.Run(t.Context(), c, llm.Options{Model: playing(`{"action":"GO"}`)})
		wantBad(t, err, "cannot be restored: the "+place)
	}
}

// reporting is a world with the given facts.
type reporting struct {
	leaky
	facts branch.Facts
}

func (r reporting) Start(string, int64) (branch.World, error) { return r, nil }
func (r reporting) Report([]branch.Event) branch.Report       { return branch.Report{Facts: r.facts} }

func TestAnEnvironmentsFacts(t *testing.T) {
	c, o := small(), llm.Options{Model: playing(`{"action":"NOOP"}`)}
	c.Environment = reporting{facts: branch.Facts{"visits": int64(2)}}
	if n, known := run(t, c, o).Bases[0].Facts.Count("visits"); n != 2 || !known {
		t.Errorf("visits is %d, known %v", n, known)
	}
	c.Environment = reporting{facts: branch.Facts{"posted": true}}
	_, err := branch.Run(t.Context(), c, o)
	wantBad(t, err, "the engine's own")
}
