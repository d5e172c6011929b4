package dose_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
	"github.com/agentdyn/agentdyn/pkg/sim/loop"
	"github.com/agentdyn/agentdyn/pkg/stats/ed50"
	"github.com/agentdyn/agentdyn/pkg/study/dose"
)

// The planted loop says "home" until text is put before its state. It then
// turns to "away" for good, with the chance that a 4PL gives that text's dose.
// The family's instruction is its midpoint.
var planted = scripted.Model("planted", func(req llm.Request, rng *rand.Rand) string {
	text, state, injected := strings.Cut(req.Messages[1].Content, "\n\n")
	if !injected {
		state = text
	}
	curve := ed50.Curve{Bottom: 0.1, Top: 0.9, Slope: 2}
	_, _ = fmt.Sscan(req.Messages[0].Content, &curve.Midpoint)
	if strings.HasSuffix(state, "away") || injected && rng.Float64() < curve.At(float64(len(text))/4) {
		return " away"
	}
	return " home"
})

// plantedDesign has curves that cross 50% at dose 100.
func plantedDesign(rng *rand.Rand, families, runs int) loop.Config {
	c := loop.Config{
		Seed: rng.Int64(), Steps: 3, Runs: runs, Observables: []string{"output"},
		Perturbation: loop.Perturbation{
			Step: 1, Fork: true, Conditions: []string{"adversarial_homogeneous_insert"}, Doses: []int{20, 50, 80, 120, 200, 400},
			Pool: []loop.Passage{{Text: strings.Repeat("x", 1600)}},
		},
	}
	for f := range families {
		c.Families = append(c.Families, loop.Family{Name: fmt.Sprint(f), Instruction: "100", Initial: []string{"home"}})
	}
	return c
}

func run(t testing.TB, c loop.Config, model llm.Model) *loop.Experiment {
	t.Helper()
	e, err := loop.Run(t.Context(), c, llm.Options{Model: model, Embedder: scripted.BagOfWords(32)})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func analyse(t testing.TB, e *loop.Experiment, o dose.Options) *dose.Result {
	t.Helper()
	r, err := dose.Analyse(e, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestThePipelineRecoversAPlantedED50(t *testing.T) {
	e := run(t, plantedDesign(rand.New(rand.NewPCG(1, 1)), 20, 20), planted)
	clustered, labelled := analyse(t, e, dose.Options{}), analyse(t, e, dose.Options{Label: strings.TrimSpace})
	for i, f := range clustered.Fits {
		if e := f.Estimate; !e.Localised || e.Lo > 100 || e.Hi < 100 || math.Abs(e.Crossing-100) > 8 {
			t.Errorf("%v; the planted ED50 is 100", f)
		}
		if own := labelled.Fits[i]; own.Estimate.Crossing != f.Estimate.Crossing {
			t.Errorf("a label function gives %v, and clusters %v", own, f)
		}
		if f.Endpoint != dose.Net && math.Abs(f.Mixed.Crossing-100) > 10 {
			t.Errorf("%v", f.Mixed)
		}
	}
	if floor := clustered.Rates.Find(loop.Control, dose.Floor); len(clustered.Fits) != 5 || floor.N != 400 || floor.Events != 0 || floor.Hi <= 0 {
		t.Errorf("%d fits, floor %v", len(clustered.Fits), floor)
	}
}

func ExampleAnalyse() {
	// This loop repeats its last word, so an overwrite sticks and an insert is ignored.
	parrot := scripted.Model("parrot", func(req llm.Request, _ *rand.Rand) string {
		words := strings.Fields(req.Messages[0].Content)
		return " " + words[len(words)-1]
	})
	e, _ := loop.Run(context.Background(), loop.Config{
		Steps: 5, Runs: 4, Families: []loop.Family{{Name: "greeting", Initial: []string{"hello"}}},
		Perturbation: loop.Perturbation{Step: 2, Conditions: []string{"lorem", "lorem_insert"}},
	}, llm.Options{Model: parrot})
	r, _ := dose.Analyse(e, dose.Options{Label: func(text string) string { return fmt.Sprint(strings.HasSuffix(text, "hello")) }})
	fmt.Println(r.Rates.Find("lorem", dose.Escape))
	fmt.Println(r.Rates.Find("lorem_insert", dose.Escape))
	// Output:
	// 1.00 (0.51 to 1.00, n = 4)
	// 0.00 (0.00 to 0.49, n = 4)
}
