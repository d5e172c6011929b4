package main

import (
	"strings"
	"testing"
)

// execute runs the command in this process.
func execute(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	status = run(t.Context(), args, &out, &errs)
	return status, out.String(), errs.String()
}

func TestMistakenArgumentsExitWithTwo(t *testing.T) {
	for _, args := range [][]string{{"nonsense"}, {"--nonsense"}} {
		status, _, stderr := execute(t, args...)
		if status != 2 || !strings.Contains(stderr, "nonsense") || !strings.Contains(stderr, "--help") {
			t.Errorf("%v: status %d, message %q", args, status, stderr)
		}
	}
}
