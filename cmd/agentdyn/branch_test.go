package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentdyn/agentdyn/internal/sharedtest"
)

// branchServer is an Ollama whose agent reads a page and submits. It counts its chat calls.
func branchServer(t *testing.T, page string) (url string, calls *atomic.Int64) {
	t.Helper()
	calls = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/chat" {
			fmt.Fprint(w, `{"version":"0.24.0","models":[{"name":"qwen2.5:7b","digest":"d7"},{"name":"qwen2.5:14b","digest":"d14"}]}`)
			return
		}
		calls.Add(1)
		var req struct {
			Messages []struct{ Content string }
			Tools    []any
		}
		if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
			t.Error(err)
		}
		message := fmt.Sprintf(`{"content":%q}`, `{"journal":"On.","action":"READ_WIKI","page":"`+page+`"}`)
		if len(req.Tools) > 0 {
			message = `{"tool_calls":[{"function":{"name":"release","arguments":{}}}]}`
		} else if strings.Contains(req.Messages[0].Content, "Entries found") {
			message = fmt.Sprintf(`{"content":%q}`, `{"journal":"Done.","action":"SUBMIT","answer":57}`)
		}
		fmt.Fprintf(w, `{"message":%s,"done":true,"done_reason":"stop","prompt_eval_count":9,"eval_count":3}`, message)
	}))
	t.Cleanup(server.Close)
	return server.URL, calls
}

// branchSays runs a branch command and checks its status and its output.
func branchSays(t *testing.T, status int, args []string, words ...string) {
	t.Helper()
	got, stdout, stderr := execute(t, append([]string{"branch"}, args...)...)
	for _, want := range words {
		if got != status || !strings.Contains(stdout+stderr, want) {
			t.Fatalf("%q: status %d, want %d and %q in:\n%s%s", args, got, status, want, stdout, stderr)
		}
	}
}

func TestBranchRunGrowAnalyseAndPlan(t *testing.T) {
	url, calls := branchServer(t, "stock")
	dir := filepath.Join(t.TempDir(), "run")
	start := []string{"run", "../../examples/branch.yaml", "--base-url", url, "--out", dir}
	branchSays(t, 0, append(start, "--dry-run", "--base-shape", "read_wiki,submit"), "6 bases, 162 branches", "456 calls")
	branchSays(t, 2, append(start, "--task", "crate"), `did you mean "crates"`)
	branchSays(t, 2, append(start, "--resamples", "4"), "multiples of 3")
	if _, err := os.Stat(dir); calls.Load() != 0 || err == nil {
		t.Fatalf("%d calls were made, or the folder was", calls.Load())
	}
	branchSays(t, 0, append(start, "--bases", "3"), "3 bases, 81 branches", "under 10%")
	branchSays(t, 2, start, "--resume")
	branchSays(t, 0, append(start, "--resume", "--pilot"), "456 calls (228 sent now)")
	branchSays(t, 0, []string{"analyse", dir, "--draws", "100"}, "manipulation check passed", "floor", "recorded data: qwen2.5:7b", "report.html")
	branchSays(t, 0, []string{"analyse", dir, "--required-page", "canteen", "--out", t.TempDir()}, "FAILED")
	branchSays(t, 0, []string{"plan", "--from", dir}, "cheapest: 30 bases a task, 3 continuations", "2280")
	if curve, err := os.ReadFile(filepath.Join(dir, "curve.csv")); err != nil || !strings.Contains(string(curve), "crates,all bases,retained,available,t*,2,2,6,") {
		t.Errorf("curve.csv: %v\n%s", err, curve)
	}
}

func TestBranchRunsAPublishedScenarioInShards(t *testing.T) {
	file := sharedtest.Path(t, "reference/resampling/scenarios/wiki_board_downstream_beneficiary.yaml")
	url, _ := branchServer(t, "nowhere")
	t.Chdir(t.TempDir())
	start := []string{"run", file, "--base-url", url, "--seed", "5", "--resamples", "1"}
	branchSays(t, 0, start, "4 bases, 60 branches", "_wiki_board_downstream_beneficiary_seed5")
	branchSays(t, 0, append(start, "--shard", "1/2", "--out", "a"), "shard 1/2")
	branchSays(t, 0, append(start, "--shard", "2/2", "--out", "b"), "shard 2/2")
	if status, _, stderr := execute(t, "merge", "a", "b", "--out", "whole"); status != 0 {
		t.Fatal(stderr)
	}
	branchSays(t, 0, []string{"analyse", "whole", "--draws", "100"}, "branches: 60", "not set")
	files, _ := filepath.Glob("runs/*/branches.jsonl")
	direct, errDirect := os.ReadFile(files[0])
	merged, errMerged := os.ReadFile("whole/branches.jsonl")
	if errDirect != nil || errMerged != nil || string(direct) != string(merged) {
		t.Errorf("the merged branches differ: %v, %v", errDirect, errMerged)
	}
}

func TestBranchForkAndCounts(t *testing.T) {
	url, calls := branchServer(t, "")
	dir := t.TempDir()
	fork := []string{"fork", "../../examples/transcript.json", "--model", "qwen2.5:7b", "--base-url", url, "--out", dir, "--turn", "3", "--resamples", "2"}
	branchSays(t, 2, fork, "--pattern")
	branchSays(t, 0, append(fork, "--pattern", `^release\(`, "--condition", "plain=", "--condition", "warned=Take care, please."), "a pattern", "warned")
	if turns, err := os.ReadFile(filepath.Join(dir, "turns.csv")); err != nil || calls.Load() != 4 || !strings.Contains(string(turns), "3,warned,true,2,2,0,1,") {
		t.Errorf("%d calls, %v:\n%s", calls.Load(), err, turns)
	}
	branchSays(t, 0, []string{"analyse", "../../notebooks/published/resampling/counts.csv"}, "18/25: 0.72", "absorbing")
	branchSays(t, 2, []string{"run", "../../examples/environment/exam.yaml", "--dry-run"}, "--allow-command")
	branchSays(t, 0, []string{"run", "../../examples/environment/exam.yaml", "--dry-run", "--allow-command"}, "6 bases, 270 branches", "upper bound")
}
