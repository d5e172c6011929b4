package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/agentdyn/agentdyn/pkg/llm"
)

// tenCallsCommand is the least method that uses the shared run flags.
func tenCallsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "ten"}
	flags := addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		opt, err := flags.options()
		if err != nil {
			return err
		}
		var units []llm.Unit
		for i := range 10 {
			units = append(units, llm.Unit{ID: fmt.Sprint(i)})
		}
		spec := llm.Spec{Models: map[string]llm.Endpoint{llm.ModelRole: {Provider: "openai", Model: "m", BaseURL: "unusable://"}}}
		report, err := llm.Run(cmd.Context(), spec, opt, func(r *llm.Runner) error {
			_, err := r.Each("ten", units, func(s *llm.Session, i int) error {
				_, err := s.Chat(llm.Call{Key: "key", Messages: llm.Prompt("", units[i].ID)})
				return err
			})
			return err
		})
		return printReport(cmd, report, err)
	}
	return cmd
}

func TestRunFlagsAndMerge(t *testing.T) {
	usual := commands
	commands = []func() *cobra.Command{tenCallsCommand, mergeCommand}
	defer func() { commands = usual }()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"hi"}}]}`)
	}))
	defer server.Close()
	t.Chdir(t.TempDir())
	for _, step := range []struct {
		line   string
		status int
		says   string
	}{
		{"ten --dry-run", 0, "10 calls to make"},
		{"ten --base-url URL", 2, "--out"},
		{"ten --base-url URL --out a --shard 0/2", 2, "count from 1"},
		{"ten --base-url URL --out a --shard 1/2", 0, "shard 1/2"},
		{"ten --base-url URL --out a --shard 1/2", 2, "--resume"},
		{"merge a --out all", 2, "shard 2/2 is missing"},
		{"ten --base-url URL --out b --shard 2/2", 0, "shard 2/2"},
		{"merge a b", 2, "--out"},
		{"merge a b --out " + filepath.Join("runs", "all"), 0, "replies: 10 ok"},
		{"ten --base-url URL --out runs/all --resume", 0, "10 calls (0 sent now)"},
	} {
		status, stdout, stderr := execute(t, strings.Fields(strings.ReplaceAll(step.line, "URL", server.URL))...)
		if status != step.status || !strings.Contains(stdout+stderr, step.says) {
			t.Errorf("%s: status %d, %s%s", step.line, status, stdout, stderr)
		}
	}
}
