package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/store"
)

func TestDoctorReportsEachPart(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"Hello"}}],"data":[{"embedding":[1,2,3]}]}`)
	}))
	defer server.Close()
	lab := t.TempDir()
	t.Setenv("AGENTDYN_LAB", lab)
	t.Setenv("AGENTDYN_CACHE", lab)
	t.Setenv("AGENTDYN_DATA", "")
	config := filepath.Join(lab, "run.yaml")
	for path, content := range map[string]string{
		config: fmt.Sprintf("steps: 3\nllm: {provider: openai, model: m, base_url: %q}\nembedder: {provider: openai, model: e, base_url: %[1]q}", server.URL),
		filepath.Join(lab, "jupyter/data/kernels/gonb/kernel.json"): `{"argv":["go","--go_work=/moved"]}`,
	} {
		if err := store.WriteBytes(path, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	check := func(lines ...string) {
		t.Helper()
		status, stdout, _ := execute(t, "doctor", config)
		for _, line := range lines {
			if status != 1 || !regexp.MustCompile(line).MatchString(stdout) {
				t.Errorf("status %d, and no %q in:\n%s", status, line, stdout)
			}
		}
	}
	check(`ok +go +go1`, `FAIL +jupyter .*make setup`, `FAIL +kernel .*/moved`, `note +data .*data fetch`, `ok +llm .*"Hello"`, `ok +embedder .*3 dimensions`)
	server.Close()
	t.Setenv("AGENTDYN_DATA", filepath.Join(lab, "absent.json"))
	check(`FAIL +data .*absent.json`, `FAIL +llm .*cannot reach `+server.URL)

	if status, _, stderr := execute(t, "doctor", "--base-url", server.URL); status != 2 || !strings.Contains(stderr, "--model") {
		t.Errorf("status %d: %s", status, stderr)
	}
}
