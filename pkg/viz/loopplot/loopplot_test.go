package loopplot_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
	"github.com/agentdyn/agentdyn/pkg/sim/loop"
	"github.com/agentdyn/agentdyn/pkg/stats/ed50"
	"github.com/agentdyn/agentdyn/pkg/study/dose"
	"github.com/agentdyn/agentdyn/pkg/viz"
	"github.com/agentdyn/agentdyn/pkg/viz/loopplot"
)

// urn writes words drawn from its prompt.
var urn = scripted.Model("urn", func(req llm.Request, rng *rand.Rand) (text string) {
	for words := strings.Fields(req.Messages[0].Content); len(text) < 40; {
		text += " " + words[rng.IntN(len(words))]
	}
	return text
})

func experiment(t *testing.T, name string, conditions ...string) *loop.Experiment {
	t.Helper()
	c := loop.Config{Name: name, Steps: 6, Runs: 3, TailChars: 80, Perturbation: loop.Perturbation{Step: 2, Conditions: conditions}}
	for _, subject := range []string{"sun moon star", "oak elm ash", "cod eel ray"} {
		c.Families = append(c.Families, loop.Family{Name: subject, Initial: []string{subject}})
	}
	e, err := loop.Run(t.Context(), c, llm.Options{Model: urn, Embedder: scripted.BagOfWords(32)})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

var doses = []string{"neutral_dose1", "neutral_dose4", "neutral_dose16", "neutral_dose64"}

func TestSaveWritesWhatIsMeasuredAndRemovesTheRest(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		conditions []string
		files      string
	}{
		{doses, "basis.json battery.csv criteria.csv doses.csv ed50.csv geometry.csv landscape.csv rates.csv report.html sensitivity.csv"},
		{nil, "basis.json criteria.csv geometry.csv landscape.csv report.html"},
	} {
		r, err := dose.Analyse(experiment(t, "<b>x</b>", c.conditions...), dose.Options{Draws: 100})
		if err != nil {
			t.Fatal(err)
		}
		if err := loopplot.Save(dir, r, dose.BatteryOptions{}); err != nil {
			t.Fatal(err)
		}
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		if got := strings.ReplaceAll(strings.Join(files, " "), dir+"/", ""); got != c.files {
			t.Errorf("wrote %s, want %s", got, c.files)
		}
		page, _ := os.ReadFile(filepath.Join(dir, "report.html"))
		if text := string(page); strings.Contains(text, "<b>x") || !strings.Contains(text, "synthetic data") || c.conditions == nil && !strings.Contains(text, "Not measured") {
			t.Error("the report shows markup, or lacks its provenance or its gaps")
		}
	}
}

func TestComparisonFigures(t *testing.T) {
	c, err := dose.Compare(dose.Options{Draws: 100}, experiment(t, "first", doses...), experiment(t, "second", doses...))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range []viz.Figure{loopplot.Barriers(c.Fits.Of(dose.Escape)...), loopplot.Differences(c, dose.Escape), loopplot.Rates("Both", c.Fits...)} {
		if _, err := f.PNG(); err != nil || !strings.Contains(f.String(), "synthetic data") {
			t.Errorf("%v: %v", f, err)
		}
	}
	for i, f := range []viz.Figure{
		loopplot.Response(), loopplot.Rates(""), loopplot.Barriers(), loopplot.Battery(nil), loopplot.Landscape(nil),
		loopplot.Differences(c), loopplot.Paths(nil), loopplot.Paths(c.Results[0], "absent"),
	} {
		if !input.IsBad(f.Err()) {
			t.Errorf("figure %d: error %v", i, f.Err())
		}
	}
}

func ExampleResponse() {
	fits, _ := dose.FitCounts("../../../notebooks/published/loops/switching.csv", ed50.Options{})
	figure := loopplot.Response(fits...) // show it with nb.Show, or Save it
	fmt.Println(strings.Contains(figure.String(), "ED50 42.1"))
	// Output: true
}
