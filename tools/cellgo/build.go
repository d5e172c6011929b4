package main

import (
	"bytes"
	"os"
	"slices"
)

// goCommand handles the go commands that GoNB runs for a cell, and passes on the rest.
func goCommand(args []string) error {
	switch {
	case !inCell():
	case slices.Equal(args, []string{"get"}), slices.Equal(args, []string{"get", "-t"}):
		return nil // put off until a build needs it
	case len(args) > 2 && args[0] == "build" && args[1] == "-o",
		len(args) > 2 && args[0] == "test" && args[1] == "-c":
		return build(args)
	}
	return become("CELLGO_GO", args)
}

// build compiles a cell, fetching modules if it turns out to need any. Flags
// set with %goflags come after ours, and so win.
func build(args []string) error {
	if len(args) == 3 && args[0] == "build" && direct(args[2]) == nil {
		return nil
	}
	args = slices.Insert(slices.Clone(args), 1, "-buildvcs=false", "-ldflags=-s -w")
	out, err := realGo(args...)
	// Each of Go's messages about a missing module ends with this advice.
	if err != nil && bytes.Contains(out, []byte("\n\tgo get ")) {
		if out, err = realGo("get", "-t"); err == nil {
			out, err = realGo(args...)
		}
	}
	_, _ = os.Stderr.Write(out)
	return err
}

// realGo returns what the real go prints.
func realGo(args ...string) ([]byte, error) {
	return tool(os.Getenv("CELLGO_GO"), args...).CombinedOutput()
}
