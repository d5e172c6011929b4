package tipping_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/study/tipping"
)

func TestForksMatchTheExactChain(t *testing.T) {
	const threshold = 0.85
	paths := [][]int{
		{0b00000, 0b00101, 0b00111, 0b11111, 0b01111},
		{0b11111, 0b11111, 0b11100, 0b10111, 0b11111}, // sure, then in doubt, then sure again
		{0b11111, 0b11111, 0b11111, 0b11111, 0b00001}, // an upset
		{0b01000, 0b01000, 0b01000, 0b01000, 0b01000},
	}
	s := must(tipping.Forks(recording(paths...), tipping.Options{Policy: truth, Draws: 40000, Threshold: threshold}))
	mean := 0.0
	for _, h := range s.Histories {
		path, settled := paths[h.Episode.Replica], 0
		for round, state := range path {
			want := exactChance(state, winner(path[rounds]), rounds-round)
			near(t, fmt.Sprint("episode ", h.Episode.ID, " chance in state ", round), h.Chance[round], want, 0.01)
			if want < threshold {
				settled = round + 1
			}
		}
		if led := []int{2, 0, 4, 0}[h.Episode.Replica]; h.Settled != settled || h.Led != led || h.Earliest > settled || h.Latest < settled {
			t.Errorf("want settled %d and led %d, got %+v", settled, led, h)
		}
		t.Log(h.Episode.ID, settled, h.Chance)
		mean += float64(settled) / float64(len(paths))
	}
	near(t, "mean settled round", s.Settled.Value, mean, 1e-9)
	if s.Frame().Nrow() != len(paths)*(rounds+1) || !warns(s.Warnings, "Extrapolation") || !math.IsNaN(s.Kept.Value) {
		t.Errorf("got %d rows, kept %v and %q", s.Frame().Nrow(), s.Kept, s.Warnings)
	}
}

// exactSettled is the mean settled round over uniform starts: the sum over t of
// the chance that some state from t on is below the threshold for the winner.
func exactSettled(threshold float64) (mean float64) {
	var now [states]float64
	for state := range now {
		now[state] = 1.0 / states
	}
	for t := range rounds {
		mean++
		for _, side := range []int{-1, 1} {
			p := now
			for u := t; u < rounds; u++ {
				for state := range p {
					if exactChance(state, side, rounds-u) < threshold {
						p[state] = 0
					}
				}
				p = step(p, 0, 0)
			}
			mean -= keep(&p, side)
		}
		now = step(now, 0, 0)
	}
	return mean
}

func TestIntervalsCoverTheExactSettledRound(t *testing.T) {
	const studies = 100
	want, covered, accused, width := exactSettled(0.8), 0, 0, 0.0
	for seed := range int64(studies) {
		s := must(tipping.Forks(planted(seed, 10, 4), tipping.Options{Policy: surrogate.Logistic("fitted", columns...), Seed: seed, Threshold: 0.8}))
		if width += (s.Settled.Hi - s.Settled.Lo) / studies; s.Settled.Lo <= want && want <= s.Settled.Hi {
			covered++
		}
		if warns(s.Warnings, "too sure") {
			accused++
		}
	}
	t.Logf("exact mean %.3f: covered in %d of %d, mean width %.2f; called too sure in %d", want, covered, studies, width, accused)
	if covered < 88 || accused > 8 || !(width < 2.5) {
		t.Errorf("covered %d and accused %d of %d, with mean width %.2f", covered, accused, studies, width)
	}
}

func TestASurrogateThatIsTooSureIsReported(t *testing.T) {
	s := must(tipping.Forks(planted(1, 12, 8), tipping.Options{Policy: surrogate.Persistence{}}))
	if s.Promised != 1 || s.Settled != s.Led || !warns(s.Warnings, "too sure") {
		t.Errorf("promised %g, kept %v, settled %v, led %v: %q", s.Promised, s.Kept, s.Settled, s.Led, s.Warnings)
	}
}

// The two-state rule counts the transitions seen so far, as (k+½)/(n+1).
func TestAdaptiveRulesSeeThePastAlone(t *testing.T) {
	d := recording([]int{31, 31, 31, 0}) // the collapse at the end must not leak into a fork
	o := tipping.Options{Policy: surrogate.TwoState, Draws: 20000, From: 1, Release: 2, Doses: []int{2}}
	h := must(tipping.Forks(d, o)).Histories[0]
	near(t, "chance with nothing seen", h.Chance[0], 0.5, 0.015)
	near(t, "chance after ten stays", h.Chance[2], distuv.Binomial{N: agents, P: 10.5 / 11}.CDF(2), 0.002)
	c := must(must(tipping.Doses(d, o)).Curve(tipping.Random, tipping.Flipped))
	near(t, "flip by two, after five stays", c.Points[1].Rate, 1-distuv.Binomial{N: 3, P: 5.5 / 6}.Prob(3), 0.015)
}
