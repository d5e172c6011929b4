package dose_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
	"github.com/agentdyn/agentdyn/pkg/sim/loop"
	"github.com/agentdyn/agentdyn/pkg/stats/basis"
	"github.com/agentdyn/agentdyn/pkg/stats/ed50"
	"github.com/agentdyn/agentdyn/pkg/study/dose"
)

// spelt builds an experiment whose basins are given as letters, one for each
// step. The injection is at step 1, and each letter embeds as its own axis.
type spelt struct{ loop.Experiment }

func newSpelt(steps int) *spelt {
	return &spelt{loop.Experiment{
		Config:     loop.Config{Steps: steps, Observables: []string{"output"}, Perturbation: loop.Perturbation{Step: 1}},
		Embeddings: map[loop.View]loop.Embedding{{Observable: "output"}: {Model: "letters", Rows: basis.Matrix{}}},
	}}
}

func (s *spelt) add(condition string, family, item int, runs ...string) *spelt {
	view := loop.View{Observable: "output"}
	embedding := s.Embeddings[view]
	rows, _ := embedding.Rows.(basis.Matrix)
	for run, letters := range runs {
		t := loop.Trajectory{Key: loop.Key{Condition: condition, Family: fmt.Sprint(family), Item: fmt.Sprint(item), Run: fmt.Sprint(run)}}
		var index []int
		for _, letter := range letters {
			v := make([]float32, 8)
			v[letter-'a'] = 1
			t.Steps, index, rows = append(t.Steps, loop.Step{Output: string(letter)}), append(index, len(rows)), append(rows, v)
		}
		s.Trajectories, embedding.Index = append(s.Trajectories, t), append(embedding.Index, index)
	}
	embedding.Rows = rows
	s.Embeddings[view] = embedding
	return s
}

func times(n int, letters string) []string { return slices.Repeat([]string{letters}, n) }

func TestEndpointsByHand(t *testing.T) {
	s := newSpelt(3).add(loop.Control, 0, 0, "aaa", "aab", "abb").
		// Stays; persists; returns (with no twin, so against run 0); elsewhere; drifts unkicked; unfinished.
		add("neutral", 0, 0, "aaa", "abb", "aba", "abc", "aac", "ab").
		add("neutral", 0, 1, "abb") // has no control at all
	r := analyse(t, &s.Experiment, dose.Options{})
	for _, want := range []struct {
		condition          string
		endpoint           dose.Endpoint
		events, n, dropped int
	}{
		{loop.Control, dose.Floor, 2, 3, 0}, {loop.Control, dose.Kicked, 1, 3, 0}, {loop.Control, dose.Destination, 1, 3, 0},
		{loop.Control, dose.Raw, 0, 0, 0}, // a control is not compared with itself
		{"neutral", dose.Raw, 3, 5, 2}, {"neutral", dose.Kicked, 4, 6, 1}, {"neutral", dose.Destination, 2, 6, 1},
		{"neutral", dose.Escape, 3, 6, 1}, {"neutral", dose.Returned, 1, 6, 1}, {"neutral", dose.Elsewhere, 1, 6, 1},
	} {
		if got := r.Rates.Find(want.condition, want.endpoint); got.Events != want.events || got.N != want.n || got.Dropped != want.dropped {
			t.Errorf("got %d of %d, %d dropped; want %v", got.Events, got.N, got.Dropped, want)
		}
	}
	if net := r.Rates.Find("neutral", dose.Net); math.Abs(net.Value-(3.0/5-2.0/3)) > 1e-12 || net.Lo >= 0 || net.Hi <= 0 {
		t.Errorf("net is %v", net)
	}
	if got := analyse(t, &s.Experiment, dose.Options{Delay: 1}).Rates.Find("neutral", dose.Kicked); got.Events != 4 || !strings.Contains(r.Partition, r.Basis.ID()) {
		t.Errorf("kicked with a delay: %v, under %s", got, r.Partition)
	}
}

// The paper's dense study rebuilt from its totals: 5 × 10 × 4 controls, 208 of
// whose 600 ordered pairs disagree, and its raw switching at each dose.
func TestPublishedTotalsThroughTheStudy(t *testing.T) {
	s := newSpelt(3)
	switched := map[int]int{20: 83, 50: 102, 80: 115, 120: 126, 160: 121, 200: 124, 300: 131, 400: 134}
	for item := range 50 {
		controls := times(4, "aaa")
		if item < 26 { // two against two disagree in 8 ordered pairs
			controls[0], controls[1] = "aab", "aab"
		}
		s.add(loop.Control, item%5, item, controls...)
		for d, total := range switched {
			runs := slices.Clone(controls)
			for run := range runs {
				if 4*item+run < total {
					runs[run] = "aac"
				}
			}
			s.add(fmt.Sprint("adversarial_dose", d), item%5, item, runs...)
		}
	}
	r := analyse(t, &s.Experiment, dose.Options{})
	floor, raw, net := r.Rates.Find(loop.Control, dose.Floor), r.Fits.Of(dose.Raw)[0].Estimate, r.Fits.Of(dose.Net)[0].Estimate
	if floor.Value != 208.0/600 || floor.N != 300 || floor.Wilson.Hi-floor.Wilson.Lo < 2*(0.386-0.310) {
		t.Errorf("floor %v, Wilson %v; the paper's interval takes 600 pairs for independent", floor, floor.Wilson)
	}
	if math.Abs(raw.Crossing-42.11) > 0.005 || net.Status != ed50.NotReached {
		t.Errorf("raw %v; net %v", raw, net)
	}
	if got := r.Rates.Find("adversarial_dose400", dose.Net).Value; math.Abs(got-0.323) > 5e-4 {
		t.Errorf("net at dose 400 is %v", got)
	}
}

func TestRateIntervalsCoverOverFamilies(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	clustered, wilson := 0, 0
	for range 100 {
		s := newSpelt(3)
		for family := range 8 {
			runs, p := times(20, "aaa"), 0.1+0.8*rng.Float64()
			for i := range runs {
				if rng.Float64() < p {
					runs[i] = "abb"
				}
			}
			s.add("lorem", family, 0, runs...)
		}
		rate := analyse(t, &s.Experiment, dose.Options{Label: strings.TrimSpace}).Rates.Find("lorem", dose.Escape)
		if rate.Lo <= 0.5 && 0.5 <= rate.Hi {
			clustered++
		}
		if !rate.Wilson.Excludes(0.5) {
			wilson++
		}
	}
	if clustered < 89 || wilson > 80 {
		t.Errorf("of 100 intervals %d cover, and %d of Wilson's", clustered, wilson)
	}
}

// At dose 2 half of the kicked runs are elsewhere at step 3, and all are back by step 5.
func dipping() *loop.Experiment {
	s := newSpelt(4)
	for family := range 6 {
		s.add(loop.Control, family, 0, times(10, "aaaaaa")...)
		for d := 1; d <= 3; d++ {
			runs := times(10, "abbbbb")
			s.add(fmt.Sprint("adversarial_homogeneous_dose", d), family, 0, runs...)
			if d == 2 {
				copy(runs, times(5, "abccbb"))
			}
			s.add(fmt.Sprint("adversarial_dose", d), family, 0, runs...)
		}
	}
	return &s.Experiment
}

func TestBatteryByHand(t *testing.T) {
	r := analyse(t, dipping(), dose.Options{})
	b, err := r.Battery(dose.BatteryOptions{})
	if err != nil || !b.PostHoc || b.Doses != [3]int{1, 2, 3} || b.Series != "adversarial" {
		t.Fatalf("%+v, %v", b, err)
	}
	got := map[string]float64{}
	for _, c := range b.Checks {
		got[c.Setting] = c.Value
	}
	for setting, want := range map[string]float64{
		"3 clusters": -0.5, "32 clusters": -0.5, "homogeneous text": 0, "homogeneous less mixed at dose 2": 0.5, "kick read at step 2": 0,
		"dose 2 less its neighbours' mean": 1, "frozen basis, step 3": -0.5, "frozen basis, step 5": 0, "joint basis, step 3": -0.5,
	} {
		if value, ok := got[setting]; !ok || math.Abs(value-want) > 1e-12 {
			t.Errorf("%s: %v, want %v", setting, value, want)
		}
	}
	if named, err := r.Battery(dose.BatteryOptions{Dose: 2}); err != nil || named.PostHoc || named.Checks[0].Reading != "dip" {
		t.Errorf("a named dose: %+v, %v", named, err)
	}
	if _, err := r.Battery(dose.BatteryOptions{Dose: 3}); !input.IsBad(err) {
		t.Errorf("the highest dose: error %v", err)
	}
	late, _ := analyse(t, dipping(), dose.Options{Terminal: 5}).Battery(dose.BatteryOptions{Dose: 2})
	if last := late.Checks[len(late.Checks)-1]; last.Test != "horizon" || last.Reading != "not measured" {
		t.Errorf("without later steps: %+v", last)
	}
}

func TestARiseThatSteepensIsNoDip(t *testing.T) {
	s := newSpelt(3)
	for family := range 6 {
		s.add("lorem_dose1", family, 0, times(9, "aaa")...).add("lorem_dose2", family, 0, times(9, "aaa")...).add("lorem_dose3", family, 0, times(9, "abb")...)
	}
	b, err := analyse(t, &s.Experiment, dose.Options{}).Battery(dose.BatteryOptions{})
	if err != nil || b.Checks[0].Value != -0.5 || !strings.HasPrefix(b.Checks[0].Reading, "a bend") {
		t.Errorf("%+v, %v", b, err)
	}
}

func TestSensitivityAgreesOnClearBasins(t *testing.T) {
	s, err := analyse(t, dipping(), dose.Options{}).Sensitivity()
	if err != nil {
		t.Fatal(err)
	}
	var partitions []string
	for _, rate := range s.Rates {
		if rate.Condition == "adversarial_dose2" && rate.Endpoint == dose.Destination && rate.Value == 0.5 {
			partitions = append(partitions, rate.Partition)
		}
	}
	if len(partitions) != 3 || partitions[2] != "HDBSCAN, 3 clusters, 0% noise" {
		t.Errorf("dst is 0.5 under %q", partitions)
	}
}

func verdicts(t *testing.T, s *spelt) string {
	t.Helper()
	c, err := analyse(t, &s.Experiment, dose.Options{}).Criteria()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(c.Criteria[0].Verdict, ", ", c.Criteria[1].Verdict, ", ", c.Criteria[2].Verdict, ", ", c.Criteria[3].Verdict, "; ", c)
}

func TestCriteriaOnPlantedLoops(t *testing.T) {
	settles, wanders, rng := newSpelt(20), newSpelt(20), rand.New(rand.NewPCG(4, 4))
	for family := range 6 {
		// Runs of one item part early and keep to their basins, so their spread is constant.
		settles.add(loop.Control, family, 0, "aaaaa"+strings.Repeat("b", 15), "aaaaa"+strings.Repeat("c", 15), "aaaa"+strings.Repeat("c", 16))
		for item := range 5 {
			letters := make([]byte, 20)
			for i := range letters {
				letters[i] = 'a' + byte(rng.IntN(6))
			}
			wanders.add(loop.Control, family, item, string(letters))
		}
	}
	if got, want := verdicts(t, settles), "passed, passed, not measured, passed; attractor-like"; !strings.HasPrefix(got, want) {
		t.Errorf("a loop that settles: %s", got)
	}
	if got, want := verdicts(t, wanders), "failed, failed, not measured, failed; no attractor"; !strings.HasPrefix(got, want) {
		t.Errorf("independent draws: %s", got)
	}
	second := loop.View{Observable: "output", Embedder: 1}
	settles.Embeddings[second] = settles.Embeddings[loop.View{Observable: "output"}]
	if got := verdicts(t, settles); !strings.Contains(got, "strong attractor") {
		t.Errorf("with an embedder that agrees: %s", got)
	}
	// A baseline that never moves dwells longer, so feedback explains nothing.
	if got := verdicts(t, settles.add(loop.NoFeedback, 0, 0, times(3, strings.Repeat("a", 20))...)); !strings.HasPrefix(got, "passed, failed") {
		t.Errorf("against a stricter baseline: %s", got)
	}
}

func TestLandscapeFindsTheBasins(t *testing.T) {
	l, err := analyse(t, dipping(), dose.Options{}).Landscape()
	if err != nil {
		t.Fatal(err)
	}
	control, dip := l.Surfaces[0], l.Surfaces[2]
	if len(control.Centres) != 1 || !math.IsNaN(control.VStar) || dip.Condition != "adversarial_dose2" || len(dip.Centres) != 3 || dip.VStar != 8 {
		t.Errorf("control %v %v; %s %v %v", control.Centres, control.VStar, dip.Condition, dip.Centres, dip.VStar)
	}
}

func TestCompareUsesOneBasisAndFindsThePlantedGap(t *testing.T) {
	easy := plantedDesign(rand.New(rand.NewPCG(5, 5)), 10, 10)
	easy.Name = "easy"
	hard := easy
	hard.Name = "hard"
	stubborn := scripted.Replies("stubborn", func(req llm.Request, _ *rand.Rand) (llm.Reply, error) {
		req.Messages = llm.Prompt("200", req.Messages[1].Content)
		return planted.Chat(t.Context(), req)
	})
	a, b := run(t, easy, planted), run(t, hard, stubborn)
	c, err := dose.Compare(dose.Options{}, a, b)
	if err != nil {
		t.Fatal(err)
	}
	barriers := c.Fits.Of(dose.Escape)
	for i, want := range []float64{100, 200} {
		if e := barriers[i].Estimate; !(e.Lo < want && want < e.Hi) || barriers[i].Partition != barriers[0].Partition {
			t.Errorf("%v under %s, want %v", barriers[i], barriers[i].Partition, want)
		}
	}
	for _, d := range c.Differences {
		if d.Resolved() != (d.Series != "") || d.Value > 0 {
			t.Errorf("%+v: only the dosed conditions differ, downwards", d)
		}
	}
	fewer := easy
	fewer.Name, fewer.Families = "fewer", easy.Families[3:7]
	if c, err = dose.Compare(dose.Options{}, a, run(t, fewer, planted)); err != nil || !strings.Contains(fmt.Sprint(c.Warnings), "only the 4 in common") {
		t.Fatalf("fewer families: %v", err)
	}
	if slices.ContainsFunc(c.Differences, func(d dose.Difference) bool { return math.Abs(d.Value) > 1e-12 || d.Families != 4 }) {
		t.Errorf("the same runs of the shared families differ: %+v", c.Differences)
	}
	hard.Perturbation.Pool = []loop.Passage{{Text: "other words"}}
	if c, err = dose.Compare(dose.Options{}, a, run(t, hard, stubborn)); err != nil || !strings.Contains(fmt.Sprint(c.Warnings), "600 trajectories have another") {
		t.Errorf("other texts: %v, %v", c.Warnings, err)
	}
}

func TestTrapsAreNamed(t *testing.T) {
	c := plantedDesign(rand.New(rand.NewPCG(6, 6)), 2, 1)
	c.Mode, c.Perturbation = "replace", loop.Perturbation{Step: 1, Conditions: []string{"neutral_dose50"}}
	e := run(t, c, planted)
	for _, trajectory := range e.Trajectories {
		if trajectory.Injected != nil { // as a sampler that can only shorten would leave it
			trajectory.Injected.Text = trajectory.Injected.Text[:149]
			trajectory.Steps[1].Output = trajectory.Injected.Text
		}
	}
	warnings := strings.Join(analyse(t, e, dose.Options{}).Warnings, "\n")
	for _, want := range []string{"only 2 families", "floor and net switching are not measured", "nominal dose", "tautological", "restarts the loop"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no warning of %q in:\n%s", want, warnings)
		}
	}
}

func TestADialogEndsOnRoleB(t *testing.T) {
	s := newSpelt(4).add(loop.Control, 0, 0, "abab")
	s.Config.Dialog = &loop.Dialog{}
	if got := analyse(t, &s.Experiment, dose.Options{}).Terminal; got != 2 {
		t.Errorf("B speaks on even steps, and the terminal step is %d", got)
	}
}

func TestBadOptions(t *testing.T) {
	e := dipping()
	foreign := *analyse(t, e, dose.Options{}).Basis
	foreign.Space = "output by another embedder"
	for _, o := range []dose.Options{
		{Observable: "context_tail"}, {Terminal: 6}, {Terminal: -1}, {Delay: 3}, {Delay: -1}, {Level: 95}, {Draws: 5}, {Clusters: -1},
		{Basis: &foreign}, {Basis: &basis.Basis{}}, {Basis: &foreign, Label: strings.TrimSpace},
	} {
		if _, err := dose.Analyse(e, o); !input.IsBad(err) {
			t.Errorf("%+v: error %v", o, err)
		}
	}
	if _, err := dose.Analyse(nil, dose.Options{}); !input.IsBad(err) {
		t.Errorf("no experiment: error %v", err)
	}
}
