package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestGetRunsOnlyForAMissingModule(t *testing.T) {
	const built = "build -buildvcs=false -ldflags=-s -w -o cell\n"
	const missing = `printf "no module; to add it:\n\tgo get example.org/x"; exit 1`
	for _, c := range []struct {
		name, script, want string
		fails              bool
	}{
		{"compiles", "true", built, false},
		{"does not compile", "echo undefined: x; exit 1", built, true},
		{"fetched", "grep -q ^get calls || { " + missing + "; }", built + "get -t\n" + built, false},
		{"cannot be fetched", missing, built + "get -t\n", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			t.Chdir(dir)
			t.Setenv("GONB_TMP_DIR", dir)
			t.Setenv("CELLGO_GO", filepath.Join(dir, "go"))
			if err := os.WriteFile("go", []byte("#!/bin/sh\necho \"$*\" >>calls\n"+c.script), 0o700); err != nil {
				t.Fatal(err)
			}
			// GoNB's two commands for a cell.
			if err := goCommand([]string{"get"}); err != nil {
				t.Fatal(err)
			}
			if err := goCommand([]string{"build", "-o", "cell"}); (err != nil) != c.fails {
				t.Errorf("error %v, want failure %v", err, c.fails)
			}
			if calls, _ := os.ReadFile("calls"); string(calls) != c.want {
				t.Errorf("go was called with\n%swant\n%s", calls, c.want)
			}
		})
	}
}
