package main

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/store"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/sim/twin"
)

func plantedEpisodesFile(t *testing.T) string {
	t.Helper()
	t.Setenv("AGENTDYN_CACHE", t.TempDir())
	truth := &surrogate.Fit{Columns: []surrogate.Column{surrogate.Own, surrogate.FriendlySum}, Weights: []float64{0.8, 0.5}, Intercept: -1}
	d, err := twin.Planted(truth, twin.Design{Questions: 14})
	path := filepath.Join(t.TempDir(), "episodes.json")
	if err != nil || store.Write(path, d.WriteRecords) != nil {
		t.Fatal(err)
	}
	return path
}

func societyOutput(t *testing.T, args ...string) string {
	t.Helper()
	status, stdout, stderr := execute(t, append([]string{"society"}, args...)...)
	if status != 0 {
		t.Fatalf("%v: status %d: %s", args, status, stderr)
	}
	return stdout
}

func TestSocietyStudyWritesItsFiles(t *testing.T) {
	file, out := plantedEpisodesFile(t), t.TempDir()
	societyOutput(t, "study", file, "--out", out, "--seed", "5", "--splits", "2", "--policies", "persistence,Graph", "--draws", "10")
	text := func(name string) string {
		content, err := os.ReadFile(filepath.Join(out, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	scores := strings.Split(strings.TrimSpace(text("scores.csv")), "\n")
	if len(scores) != 1+2*2*2 || !strings.HasPrefix(scores[0], "seed,model,mode,setting,policy,lambda,log_loss,mae,w1,abs_mae,fair_mse,fair_crps,") ||
		!strings.HasPrefix(scores[1], "5,planted,,question,persistence,,,0.") || !strings.HasPrefix(scores[8], "6,planted,,joint,graph,") {
		t.Errorf("scores:\n%s", text("scores.csv"))
	}
	if !strings.Contains(text("contrasts.csv"), "5,pooled,pooled,question,persistence>graph,mae,") {
		t.Errorf("contrasts:\n%s", text("contrasts.csv"))
	}
	if page := text("report.html"); !strings.Contains(page, "data:image/png") || !strings.Contains(page, "synthetic data") || strings.Contains(page, `src="http`) {
		t.Error("the report is not a self-contained, labelled page")
	}
}

func TestSocietySimulateTakesEpisodesOrASavedFit(t *testing.T) {
	file, out := plantedEpisodesFile(t), t.TempDir()
	societyOutput(t, "study", file, "--out", out, "--policies", "history,latent", "--no-report")
	for _, policy := range []string{"history", "latent"} {
		simulate := func(fit string) string {
			return societyOutput(t, "simulate", "--fit", fit, "--policy", policy, "--agents", "1000", "--rounds", "6", "--draws", "3")
		}
		got := simulate(file)
		rows, err := csv.NewReader(strings.NewReader(got)).ReadAll()
		if err != nil || len(rows) != 1+3*7 || [3]string(rows[1]) != [3]string{"0", "0", "0"} || !strings.HasPrefix(rows[21][2], "-0.") || got != simulate(filepath.Join(out, "fits.json")) {
			t.Errorf("%s: %v\n%s", policy, err, got)
		}
	}
}

func TestSocietyVerdictPrintsJSON(t *testing.T) {
	file := plantedEpisodesFile(t)
	for policy, want := range map[string]string{"graph": "fit", "persistence": "not_fit"} {
		var got struct{ Verdict string }
		page := filepath.Join(t.TempDir(), "verdict.html")
		if err := json.Unmarshal([]byte(societyOutput(t, "verdict", file, "--policy", policy, "--tolerance", "0.15", "--json", "--out", page)), &got); err != nil || got.Verdict != want {
			t.Errorf("%s: %q, %v", policy, got.Verdict, err)
		}
		if _, err := os.Stat(page); err != nil {
			t.Error(err)
		}
	}
}

func TestSocietyMistakesExitWithTwo(t *testing.T) {
	file, out := plantedEpisodesFile(t), t.TempDir()
	for want, args := range map[string][]string{
		`"out" not set`:         {"study", file},
		"missing.json":          {"study", "missing.json", "--out", out},
		"is not a folder":       {"study", file, "--out", file},
		"choose from persist":   {"study", file, "--out", out, "--policies", "grap"},
		"--draws is 0":          {"study", file, "--out", out, "--draws", "0"},
		"observe fewer":         {"study", file, "--out", out, "--observe", "8"},
		"choose from 5 to":      {"simulate", "--fit", file, "--agents", "2000000000"},
		"choose a fitted":       {"simulate", "--fit", file, "--policy", "persistence"},
		"check --model":         {"simulate", "--fit", file, "--model", "other"},
		"give a positive":       {"verdict", file, "--tolerance", "0"},
		"unknown command \"x\"": {"x"},
	} {
		if status, _, stderr := execute(t, append([]string{"society"}, args...)...); status != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%v: status %d, %q; want %q", args, status, stderr, want)
		}
	}
}
