package tipping_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/twin"
	"github.com/agentdyn/agentdyn/pkg/stats/ed50"
	"github.com/agentdyn/agentdyn/pkg/study/tipping"
)

var endpointIndex = map[tipping.Endpoint]int{tipping.Flipped: 0, tipping.Lasting: 1}

func warns(warnings []string, about string) bool {
	return slices.ContainsFunc(warnings, func(w string) bool { return strings.Contains(w, about) })
}

func TestDosesMatchTheExactChain(t *testing.T) {
	path := []int{0b10111, 0b00100, 0, 0, 0} // the majority is +1 in state 0, and -1 in state 1
	for from, held := range []int{2, 1} {
		r := must(tipping.Doses(recording(path), tipping.Options{Policy: truth, Draws: 24000, From: from, Release: release}))
		if len(r.Curves) != 4 || !warns(r.Warnings, "Extrapolation") || !strings.Contains(r.Source.String(), "extrapolation") {
			t.Fatalf("got %d curves, warnings %q and source %q", len(r.Curves), r.Warnings, r.Source)
		}
		for _, c := range r.Curves {
			name := fmt.Sprint(from, c.Placement, c.Endpoint)
			rate := func(dose int) float64 {
				return exactRates(path[from], dose, c.Placement == tipping.Hubs, held, rounds-release)[endpointIndex[c.Endpoint]]
			}
			for _, p := range c.Points {
				near(t, fmt.Sprint(name, " rate at ", p.Dose), p.Rate, rate(p.Dose), 0.025)
				near(t, fmt.Sprint(name, " net at ", p.Dose), p.Net.Value, rate(p.Dose)-rate(0), 0.025)
			}
			if want := exactED50(rate); want > 1 {
				near(t, name+" ED50", c.ED50.Dose, want, 0.08)
			} else if c.ED50.Status != ed50.AlreadyAbove || !math.IsNaN(c.ED50.Dose) {
				t.Errorf("%s: one agent is enough, got %+v", name, c.ED50)
			}
			if !math.IsNaN(c.ED50.Lo) {
				t.Errorf("%s: one question gave the interval %v", name, c.ED50.Interval)
			}
		}
	}
}

// populationED50 is the exact ED50 of a flip, over uniform starts.
func populationED50(hubs bool) float64 {
	var rates [agents + 1]float64
	for dose := range rates {
		for start := range states {
			rates[dose] += exactRates(start, dose, hubs, release, 0)[0] / states
		}
	}
	return exactED50(func(dose int) float64 { return rates[dose] })
}

func TestIntervalsCoverTheExactED50(t *testing.T) {
	const studies = 100
	random, hubs := populationED50(false), populationED50(true)
	covered, saved, widths := 0, 0, make([]float64, studies)
	for seed := range int64(studies) {
		r := must(tipping.Doses(planted(seed, 10, 4), tipping.Options{Policy: surrogate.Logistic("fitted", columns...), Seed: seed}))
		e := must(r.Curve(tipping.Random, tipping.Flipped)).ED50
		if widths[seed] = e.Hi - e.Lo; e.Lo <= random && random <= e.Hi {
			covered++
		}
		if s := must(r.Saving(tipping.Flipped)); s.Lo <= random-hubs && random-hubs <= s.Hi {
			saved++
		}
	}
	slices.Sort(widths)
	width := widths[studies/2]
	t.Logf("exact ED50 %.3f (hubs %.3f): covered in %d of %d, median width %.2f; saving covered in %d", random, hubs, covered, studies, width, saved)
	if covered < 88 || saved < 88 || !(width < 2) {
		t.Errorf("covered %d and %d of %d with median width %.2f", covered, saved, studies, width)
	}
}

// With one start shared by all questions and many rollouts, only the fit is in doubt.
func TestTheFitsErrorSurvivesMoreRollouts(t *testing.T) {
	d := planted(1, 8, 6)
	for k := range d.Episodes {
		copy(d.Episodes[k].States, []int8{1, 1, 1, -1, 1})
		d.Episodes[k].Votes = nil
	}
	width := func(policy surrogate.Policy) float64 {
		r := must(tipping.Doses(d, tipping.Options{Policy: policy, Starts: 1, Draws: 6400, Doses: []int{1, 2, 3}}))
		net := must(r.Curve(tipping.Hubs, tipping.Lasting)).Points[2].Net
		return net.Hi - net.Lo
	}
	if fitted, given := width(surrogate.Logistic("fitted", columns...)), width(truth); fitted < 4*given {
		t.Errorf("the interval is %.3f wide with a fitted rule, and %.3f with a given one", fitted, given)
	}
}

func TestStubbornAgentsGiveArithmetic(t *testing.T) {
	// Four of five hold +1. The hubs are agents 0, 1, 2…, of whom 0 already holds -1.
	d := recording([]int{0b11110, 0b11110, 0, 0b11110, 0b11110})
	c := must(must(tipping.Doses(d, tipping.Options{Policy: surrogate.Persistence{}})).Curve(tipping.Hubs, tipping.Lasting))
	near(t, "ED50", c.ED50.Dose, 2.5, 1e-9)
	near(t, "recorded floor of a flip that did not last", c.RecordedFloor.Value, 0, 0)
	c = must(must(tipping.Doses(d, tipping.Options{Policy: surrogate.Persistence{}, Doses: []int{2, 1}})).Curve(tipping.Hubs, tipping.Flipped))
	near(t, "recorded floor", c.RecordedFloor.Value, 1, 0)
	if c.ED50.Status != ed50.NotReached || c.ED50.String() != "not reached" {
		t.Errorf("got %+v", c.ED50)
	}
}

func TestAWrongFloorIsReported(t *testing.T) {
	d := planted(2, 12, 8)
	const about = "misses the recorded controls"
	if r := must(tipping.Doses(d, tipping.Options{Policy: surrogate.Persistence{}})); !warns(r.Warnings, about) {
		t.Errorf("persistence: %q", r.Warnings)
	}
	if r := must(tipping.Doses(d, tipping.Options{Policy: truth})); warns(r.Warnings, about) {
		t.Errorf("truth: %q", r.Warnings)
	}
}

func TestTheOrderOfEpisodesChangesNothing(t *testing.T) {
	d, o := planted(3, 12, 3), tipping.Options{Policy: truth, Starts: 2}
	before := must(tipping.Doses(d, o))
	slices.Reverse(d.Episodes)
	if after := must(tipping.Doses(d, o)); !reflect.DeepEqual(before.Frame().Records(), after.Frame().Records()) || after.Frame().Nrow() != 4*6 || after.Summary().Nrow() != 4 {
		t.Errorf("got\n%v\nand\n%v", before.Frame(), after.Frame())
	}
}

func TestWithoutAGraphThereAreNoHubs(t *testing.T) {
	d := planted(4, 3, 4)
	for k := range d.Episodes {
		d.Episodes[k].Graph = nil
	}
	r := must(tipping.Doses(d, tipping.Options{Policy: surrogate.Global}))
	if _, err := r.Saving(tipping.Flipped); len(r.Curves) != 2 || !input.IsBad(err) || !warns(r.Warnings, "no graph") {
		t.Errorf("got %d curves, %v and %q", len(r.Curves), err, r.Warnings)
	}
}

func TestBadInput(t *testing.T) {
	good, mixed := planted(5, 2, 2), planted(5, 2, 2)
	mixed.Episodes[1].Model = "another"
	tied := &data.Dataset{Episodes: []data.Episode{{ID: "e", Question: "q", Agents: 2, Rounds: 2, States: []int8{1, -1, 1, 1, -1, 1}}}}
	for want, c := range map[string]struct {
		d     *data.Dataset
		o     tipping.Options
		forks bool // Forks refuses it too
	}{
		"is nil":        {nil, tipping.Options{}, true},
		"episodes":      {&data.Dataset{}, tipping.Options{}, true},
		"Dataset.Where": {mixed, tipping.Options{}, true},
		"tie":           {tied, tipping.Options{}, true},
		"Draws":         {good, tipping.Options{Draws: -1}, true},
		"Starts":        {good, tipping.Options{Starts: -1}, true},
		"Threshold":     {good, tipping.Options{Threshold: math.NaN()}, true},
		"nil fit":       {good, tipping.Options{Policy: (*surrogate.Fit)(nil)}, true},
		"from 1 to 5":   {good, tipping.Options{Doses: []int{6}}, false},
		"Release":       {good, tipping.Options{Release: rounds}, false},
		"From":          {good, tipping.Options{From: rounds - 1}, false},
	} {
		_, err := tipping.Doses(c.d, c.o)
		errs := []error{err}
		if c.forks {
			_, err = tipping.Forks(c.d, c.o)
			errs = append(errs, err)
		}
		for _, err := range errs {
			if !input.IsBad(err) || !strings.Contains(err.Error(), want) {
				t.Errorf("want bad input about %q, got %v", want, err)
			}
		}
	}
}

func ExampleDoses() {
	// Nobody listens, and all nine agents start at +1 or -1 by chance. Five
	// committed agents are a majority by themselves.
	episodes, _ := twin.Planted(surrogate.Persistence{}, twin.Design{Agents: 9})
	r, _ := tipping.Doses(episodes, tipping.Options{Policy: surrogate.Persistence{}, Doses: []int{5}})
	c, _ := r.Curve(tipping.Random, tipping.Lasting)
	fmt.Printf("floor %.2f, net %.2f; the ED50 is %s\n", c.Floor.Value, c.Points[1].Net.Value, c.ED50)
	// Output: floor 0.00, net 1.00; the ED50 is at most the least dose tried
}
