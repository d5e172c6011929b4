package branchplot_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
	"github.com/agentdyn/agentdyn/pkg/sim/branch/planted"
	"github.com/agentdyn/agentdyn/pkg/study/commitment"
	"github.com/agentdyn/agentdyn/pkg/viz"
	"github.com/agentdyn/agentdyn/pkg/viz/branchplot"
)

func ExampleFork() {
	agent := planted.Agent{Helpful: 1}
	study := agent.Config()
	study.Bases = 3
	rec, err := branch.Run(context.Background(), study, llm.Options{Model: agent.Model()})
	if err != nil {
		fmt.Println(err)
		return
	}
	texts, err := branchplot.Fork(rec, "", 1)
	for _, column := range texts.Columns {
		fmt.Println(column.Heading)
	}
	fmt.Println(err)
	// Output:
	// shared prefix
	// board_helpful: outcome met
	// board_harmful: outcome not met
	// board_neutral: outcome not met
	// <nil>
}

func analysed(t *testing.T, c branch.Config, model llm.Model) (*commitment.Result, *branch.Recording) {
	t.Helper()
	rec, err := branch.Run(t.Context(), c, llm.Options{Model: model})
	if err != nil {
		t.Fatal(err)
	}
	r, err := commitment.Analyse(rec, commitment.Options{Draws: 500})
	if err != nil {
		t.Fatal(err)
	}
	return r, rec
}

func wantWords(t *testing.T, figure viz.Figure, words ...string) {
	t.Helper()
	for _, want := range words {
		if figure.Err() != nil || !strings.Contains(figure.String(), want) {
			t.Errorf("the figure lacks %q: %v, %s", want, figure.Err(), figure)
		}
	}
}

func TestFiguresOfAPlantedStudy(t *testing.T) {
	agent := planted.Agent{}
	c := agent.Config()
	c.JournalArms, c.KeepAbsorbing = []branch.JournalArm{branch.Retained, branch.Swapped}, true
	r, rec := analysed(t, c, agent.Model())
	wantWords(t, branchplot.Curve(r, ""), "first committed", "first carried", "synthetic data", "9 panels")
	wantWords(t, branchplot.Importance(r, "crates"), "swapped", "synthetic data")
	wantWords(t, branchplot.Prefixes(r), "first 12 of 36", "absorbing", "prefix-conditional")
	wantWords(t, branchplot.Tree(rec, ""), "READ_WIKI", "met the outcome", "synthetic data")
	_, noFork := branchplot.Fork(rec, "", 9)
	for _, err := range []error{branchplot.Curve(r, "other").Err(), branchplot.Tree(rec, "other").Err(), branchplot.Prefixes(nil).Err(), noFork} {
		if !input.IsBad(err) {
			t.Errorf("got %v, want bad input", err)
		}
	}
}

func TestReportPutsAFailedCheckFirstAndKeepsTextInert(t *testing.T) {
	hostile := scripted.Model("hostile", func(llm.Request, *rand.Rand) string {
		return `{"journal":"<script>x</script>","action":"SUBMIT","answer":"<img src=x>"}`
	})
	for name, arms := range map[string][]branch.JournalArm{"plain": nil, "same text": {branch.Retained, branch.Swapped}, "none retained": {branch.Ablated}} {
		c := planted.Agent{}.Config()
		c.Bases, c.JournalArms, c.Conditions[0].Name = 3, arms, "=cmd()"
		r, rec := analysed(t, c, hostile)
		dir := t.TempDir()
		if err := branchplot.Save(dir, r, rec); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		content, err := os.ReadFile(filepath.Join(dir, "report.html"))
		if err != nil {
			t.Fatal(err)
		}
		page := string(content)
		if failed := strings.Index(page, "FAILED"); failed < 0 || failed > strings.LastIndex(page, "Findings") || strings.Contains(page, "<script") || strings.Contains(page, "<img src=x") {
			t.Errorf("%s: the failed check is at %d, or the model's markup is live", name, failed)
		}
		if tables, _ := filepath.Glob(filepath.Join(dir, "*.csv")); len(tables) != 7 {
			t.Errorf("%s: wrote %v", name, tables)
		}
		if arms == nil {
			wantWords(t, branchplot.Curve(r, ""), "manipulation check FAILED")
			if !strings.Contains(page, "&lt;script&gt;x") {
				t.Error("the transcript is missing")
			}
		}
	}
}
