package main

import (
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// societyServer is an Ollama that gives one of some replies, by the hash of the request.
func societyServer(t *testing.T, replies ...string) (url string, calls *atomic.Int64) {
	t.Helper()
	calls = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/chat" {
			fmt.Fprint(w, `{"version":"0.24.0","models":[{"name":"llama3.2:latest","digest":"d3"}]}`)
			return
		}
		calls.Add(1)
		body, _ := io.ReadAll(r.Body)
		reply := replies[int(crc32.ChecksumIEEE(body)>>8)%len(replies)]
		fmt.Fprintf(w, `{"message":{"content":%q},"done":true,"done_reason":"stop","prompt_eval_count":9,"eval_count":3}`, reply)
	}))
	t.Cleanup(server.Close)
	return server.URL, calls
}

func societySays(t *testing.T, status int, want string, args ...string) {
	t.Helper()
	if got, stdout, stderr := execute(t, append([]string{"society"}, args...)...); got != status || !strings.Contains(stdout+stderr, want) {
		t.Fatalf("%v: status %d, want %d and %q\n%s%s", args, got, status, want, stdout, stderr)
	}
}

const societyExample = "../../examples/society.yaml"

func TestSocietyFromCollectionToProtocol(t *testing.T) {
	t.Setenv("AGENTDYN_CACHE", t.TempDir())
	url, calls := societyServer(t, `{"opinion":"agree","message":"<b>yes</b>"}`, `{"opinion":"disagree","message":"no"}`)
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	societySays(t, 0, "448 calls", "run", societyExample, "--dry-run", "--base-url", url)
	societySays(t, 0, "report.html", "run", societyExample, "--out", in("run"), "--base-url", url)
	societySays(t, 2, "--resume", "run", societyExample, "--out", in("run"), "--base-url", url)
	societySays(t, 0, "0 sent now", "run", societyExample, "--out", in("run"), "--base-url", url, "--resume")
	if calls.Load() != 448 { // 8 × 4 × (4 + 1 + 3) + 16 × 4 × 3
		t.Errorf("%d calls", calls.Load())
	}
	societySays(t, 0, "wrote", "study", in("run/episodes.json"), "--out", in("study"), "--no-report", "--draws", "4", "--observe", "1")

	for _, shard := range []string{"1", "2"} {
		societySays(t, 0, "calls", "run", societyExample, "--out", in(shard), "--base-url", url, "--shard", shard+"/2")
	}
	if status, _, stderr := execute(t, "merge", in("1"), in("2"), "--out", in("merged")); status != 0 {
		t.Fatal(stderr)
	}
	societySays(t, 0, "wrote", "analyse", in("merged"))
	whole, _ := os.ReadFile(in("run/scores.csv"))
	if merged, _ := os.ReadFile(in("merged/scores.csv")); len(whole) == 0 || string(merged) != string(whole) {
		t.Errorf("shards gave\n%s\nand not\n%s", merged, whole)
	}
	societySays(t, 0, "P(flip)", "resend", societyExample, in("run"), "--out", in("messages"), "--contexts", "1", "--base-url", url)

	const next = `{llm: {model: llama3.2}, batches: [{statements: [A, B, C], agents: [6], rounds: 2}], study: {observe: 1, contrasts: [conditional fair_mse graph>history2]}}`
	if err := os.WriteFile(in("next.yaml"), []byte(next), 0o600); err != nil {
		t.Fatal(err)
	}
	societySays(t, 0, "3 statements, 6 episodes", "freeze", in("next.yaml"), "--source", in("run"), "--out", in("protocol.json"))
	societySays(t, 2, "not the one in protocol", "run", societyExample, "--protocol", in("protocol.json"), "--out", in("next"), "--base-url", url)
	societySays(t, 0, "72 calls", "run", in("next.yaml"), "--protocol", in("protocol.json"), "--out", in("next"), "--base-url", url)
	societySays(t, 0, "declared", "evaluate", in("protocol.json"), in("next"))
	societySays(t, 0, "post hoc", "evaluate", in("protocol.json"), in("next"), "--post-hoc", "conditional fair_mse graph>two-state")
	societySays(t, 2, "not a protocol", "evaluate", in("next.yaml"), in("next"))
}

func TestSocietyOfNeutralAgentsIsCountedAndNotScored(t *testing.T) {
	url, calls := societyServer(t, `{"opinion":"neutral","message":"hm"}`, "I would agree.")
	dir := t.TempDir()
	societySays(t, 2, "11 of 11 episodes are incomplete", "run", societyExample, "--out", dir, "--base-url", url)
	if failures, _ := os.ReadFile(filepath.Join(dir, "failures.csv")); !strings.Contains(string(failures), "input,local,11,11,") || calls.Load() != 448/4 {
		t.Errorf("%d calls\n%s", calls.Load(), failures)
	}
}
