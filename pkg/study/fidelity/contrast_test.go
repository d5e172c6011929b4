package fidelity_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/twin"
	"github.com/agentdyn/agentdyn/pkg/study/fidelity"
)

// withGains makes a result in which policy b beats a by the given MAE on each question.
func withGains(gains map[fidelity.Cell][]float64) *fidelity.Result {
	r := &fidelity.Result{}
	for cell, values := range gains {
		a := fidelity.Evaluation{Case: fidelity.Case{Cell: cell, Setting: fidelity.NewQuestions}, Policy: "a"}
		b := fidelity.Evaluation{Case: a.Case, Policy: "b"}
		for k, gain := range values {
			a.Questions = append(a.Questions, fidelity.Question{Statement: strconv.Itoa(k), Scores: fidelity.Scores{MAE: 2 + gain}})
			b.Questions = append(b.Questions, fidelity.Question{Statement: strconv.Itoa(k), Scores: fidelity.Scores{MAE: 2}})
		}
		r.Evaluations = append(r.Evaluations, a, b)
	}
	return r
}

// The models average to (.1, .4, -.2) and (1.3, 1.25, 1.05). The interval is
// SciPy's for Welch's ttest_ind of the first and minus the second, halved.
func TestPoolingAveragesModelsWithinQuestions(t *testing.T) {
	pooled := must(withGains(map[fidelity.Cell][]float64{
		{Model: "x", Mode: "subjective"}: {0, .6, -.2}, {Model: "y", Mode: "subjective"}: {.2, .2, -.2},
		{Model: "x", Mode: "objective"}: {1.3, 1.25, 1.05},
	}).Contrasts()).Pooled(fidelity.MAE)
	c := pooled.Rows[0]
	if len(pooled.Rows) != 1 || c.Questions != 6 || !within(c.Reduction, 0.65, 1e-12) || !within(c.T.Lo, 0.33264598950807106, 1e-9) || c.Verdict() != "favours b" {
		t.Errorf("got %+v", c)
	}
	// Resampling within mode cannot go below (-.2 + 1.05)/2, or above (.4 + 1.3)/2.
	if c.Bootstrap.Lo < 0.425 || c.Bootstrap.Hi > 0.85 || !c.Bootstrap.Excludes(c.T.Lo) {
		t.Errorf("bootstrap %v", c.Bootstrap)
	}
}

// SciPy's ttest_1samp gives -0.2031 to 0.5031 at 99%, the level of a family of five.
func TestBonferroni(t *testing.T) {
	gains := map[fidelity.Cell][]float64{}
	for k := range 5 {
		gains[fidelity.Cell{Model: strconv.Itoa(k)}] = []float64{.1, .4, -.2, .3, .25, .05}
	}
	cells := must(withGains(gains).Contrasts()).Where(func(c fidelity.Contrast) bool { return c.Metric == fidelity.MAE && c.Cell != fidelity.Pooled })
	family := must(cells.Bonferroni())
	if c := family.Rows[0]; !within(c.T.Lo, -0.20305243799194764, 1e-9) || c.Verdict() != "unresolved" || c.Unstable || !within(cells.Rows[0].T.Lo, -0.07507886943260386, 1e-9) {
		t.Errorf("got %+v", c)
	}
}

func TestABorderlineBootstrapIsFlagged(t *testing.T) {
	rng, values := rand.New(rand.NewPCG(1, 1)), make([]float64, 18)
	for k := range values {
		values[k] = rng.NormFloat64()
	}
	contrasts := func() *fidelity.Contrasts {
		return must(withGains(map[fidelity.Cell][]float64{{}: values}).Contrasts()).Pooled(fidelity.MAE)
	}
	limit := contrasts().Rows[0].Bootstrap.Lo
	unstable := 0
	for _, shift := range []float64{1e-9 - limit, -2e-9} { // the lower limit lies just above 0, then just below
		for k := range values {
			values[k] += shift
		}
		if must(contrasts().Bonferroni()).Rows[0].Unstable {
			unstable++
		}
	}
	if unstable == 0 {
		t.Error("neither side of the border was flagged")
	}
}

func TestOneQuestionIsUnresolved(t *testing.T) {
	c := must(withGains(map[fidelity.Cell][]float64{{}: {1}}).Contrasts()).Pooled(fidelity.MAE).Rows[0]
	if c.Reduction != 1 || !math.IsNaN(c.T.Lo) || c.Verdict() != "unresolved" {
		t.Errorf("got %+v", c)
	}
}

// Two fixed rules are compared on planted societies whose questions differ in
// lean. The truth is their contrast over all the studies' questions together.
func TestIntervalsCoverOnPlantedSocieties(t *testing.T) {
	const studies = 400
	rules := []*surrogate.Fit{{Policy: "own", Columns: follower.Columns[:1], Weights: []float64{1.2}}, follower}
	for _, questions := range []int{6, 18} {
		var all [2][]fidelity.Contrast
		var truth [2]float64
		for seed := range int64(studies) {
			d := planted(twin.Design{Seed: seed, Questions: questions, Replicas: 2, Agents: 16, Rounds: 4, Lean: 0.5, Graphs: chain})
			cs := must(must(fidelity.Score(d, rules, fidelity.Options{Draws: 16, Seed: seed})).Contrasts(fidelity.Pair{A: "own", B: "truth"}))
			for k, c := range cs.Pooled(fidelity.LogLoss, fidelity.MAE).Rows {
				all[k], truth[k] = append(all[k], c), truth[k]+c.Reduction/studies
			}
		}
		for k, contrasts := range all {
			student, bootstrap := coverage(contrasts, truth[k])
			t.Logf("%d questions, %s: t covers %.3f, the bootstrap %.3f", questions, contrasts[0].Metric, student, bootstrap)
			if student < 0.9 || student > 0.98 || bootstrap >= student {
				t.Error("the t interval should cover about 95%, and more than the bootstrap")
			}
		}
	}
}

func coverage(contrasts []fidelity.Contrast, truth float64) (student, bootstrap float64) {
	for _, c := range contrasts {
		if !c.T.Excludes(truth) {
			student++
		}
		if !c.Bootstrap.Excludes(truth) {
			bootstrap++
		}
	}
	return student / float64(len(contrasts)), bootstrap / float64(len(contrasts))
}
