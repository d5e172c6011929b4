package ledger

import (
	"math"
	"reflect"
	"testing"

	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/twin"
	"github.com/agentdyn/agentdyn/pkg/study/fidelity"
)

// Expected: scoringrules 0.10 crps_ensemble(estimator="fair"), and NumPy for the MSE.
func TestScoresMatchScoringrules(t *testing.T) {
	e := &data.Episode{Agents: 4, Rounds: 3, States: []int8{-1, -1, -1, -1, 1, 1, 1, 1, 1, 1, 1, -1, 1, -1, 1, -1}}
	s, err := Forecast{{-1, -0.5, 0, 0.5, 0.5}, {0, 0.5, 1, 1, 1}}.Score(e)
	if err != nil || math.Abs(s.FairCRPS-0.325) > 1e-12 || math.Abs(s.FairMSE-0.3625) > 1e-12 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestScramblingTheFutureChangesNoForecast(t *testing.T) {
	fit := &surrogate.Fit{Policy: "f", Columns: []surrogate.Column{surrogate.Own, surrogate.Mean.Lag(1), surrogate.FriendlySum.Lag(2)}, Weights: []float64{1, 1, 0.5}}
	_, rules, err := Rules([]*surrogate.Fit{fit}, true)
	if err != nil {
		t.Fatal(err)
	}
	forecasts := func(seen, scrambleFrom int) (all [][]Forecast) {
		d, err := twin.Planted(fit, twin.Design{Questions: 2, Replicas: 2, Agents: 16, Rounds: 6})
		if err != nil {
			t.Fatal(err)
		}
		rng, episodes := seed.Rand(1), Pointers(d.Episodes)
		for _, e := range episodes {
			for k := scrambleFrom * e.Agents; k < len(e.States); k++ {
				e.States[k] = int8(2*rng.IntN(2) - 1)
			}
		}
		forecast, err := Task{Seen: seen, After: 3, Draws: 20}.forecaster(append(rules, surrogate.TwoStatePooled.(surrogate.Rule)), episodes)
		for k := 0; k < len(episodes) && err == nil; k++ {
			all = append(all, nil)
			all[k], err = forecast(episodes[k])
		}
		if err != nil {
			t.Fatal(err)
		}
		return all
	}
	for _, seen := range []int{0, 3} {
		if !reflect.DeepEqual(forecasts(seen, 7), forecasts(seen, seen+1)) {
			t.Errorf("a forecast from state %d read a later state", seen)
		}
		if reflect.DeepEqual(forecasts(seen, 7), forecasts(seen, seen)) {
			t.Errorf("a forecast from state %d ignored that state", seen)
		}
	}
}

// By hand: a draw that is always 0 misses m = 1 by 1 and m = 0 by 0. Three
// episodes of one size and one of another give ½, and not ¾.
func TestSizesGetEqualWeight(t *testing.T) {
	small, large := data.Episode{Agents: 1, Rounds: 1, States: []int8{1, 1}}, data.Episode{Agents: 2, Rounds: 1, States: []int8{1, 1, 1, -1}}
	var l Ledger
	err := l.AddForecasts(Key{}, []string{"zero"}, []data.Episode{small, small, small, large}, func(*data.Episode) ([]Forecast, error) {
		return []Forecast{{{0, 0}}}, nil
	})
	if s, n := l.Mean(Key{Policy: "zero"}); err != nil || n != 1 || s.FairMSE != 0.5 {
		t.Errorf("got %+v over %d questions, %v", s, n, err)
	}
}

// The conditional gains are 3, 5, 7 and the autonomous ones 2, 3, 4. Their
// differences 1, 2, 3 have the t interval 2 ± 4.302653/√3.
func TestDifferenceOfGains(t *testing.T) {
	var l Ledger
	for k, statement := range []string{"a", "b", "c"} {
		q, x := Question{Statement: statement}, float64(k)
		l.Add(Key{"m", Conditional, "A"}, q, fairOnly(4+2*x, 0))
		l.Add(Key{"m", Conditional, "B"}, q, fairOnly(1, 0))
		l.Add(Key{"m", Autonomous, "A"}, q, fairOnly(12+x, 0))
		l.Add(Key{"m", Autonomous, "B"}, q, fairOnly(10, 0))
	}
	l.AddDifference("m")
	pair := fidelity.Pair{A: "A", B: "B"}
	cs, err := l.Contrasts(provenance.Source{}, []fidelity.Pair{pair})
	if err != nil {
		t.Fatal(err)
	}
	c, err := cs.Find(Difference, pair, fidelity.FairMSE)
	if err != nil || c.Reduction != 2 || math.Abs(c.T.Hi-2-4.302653/math.Sqrt(3)) > 1e-5 || c.Model != "m" {
		t.Errorf("got %v, %v", c, err)
	}
}
