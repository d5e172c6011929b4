package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func TestDirectBuildsFollowEdits(t *testing.T) {
	goProgram, err := exec.LookPath("go")
	if err != nil {
		t.Fatal(err)
	}
	library, cell := t.TempDir(), t.TempDir()
	t.Chdir(cell)
	t.Setenv("CELLGO_GO", goProgram)
	t.Setenv("GOFLAGS", "-buildvcs=false")
	age := time.Hour
	write := func(path, content string) {
		age -= time.Minute
		if os.WriteFile(path, []byte(content), 0o600) != nil || os.Chtimes(path, time.Time{}, time.Now().Add(-age)) != nil {
			t.Fatal("cannot write", path)
		}
	}
	prints := func(want string) {
		t.Helper()
		if err := direct("cell"); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.CommandContext(t.Context(), "./cell").CombinedOutput(); err != nil || string(out) != want {
			t.Errorf("printed %q, %v; want %q", out, err, want)
		}
	}
	write(filepath.Join(library, "go.mod"), "module example.org/library\ngo 1.26\n")
	write(filepath.Join(library, "a.go"), "package library\nconst N = 1\n")
	write("go.mod", "module cell\ngo 1.26\nrequire example.org/library v0.0.0\nreplace example.org/library => "+library+"\n")
	write("main.go", "package main\nimport \"example.org/library\"\nfunc main() { print(library.N) }\n")
	prints("1")

	before, _ := os.Stat(recipeFile)
	write("main.go", "package main\nimport \"example.org/library\"\nfunc main() { print(library.N + 1) }\n")
	prints("2")
	if after, _ := os.Stat(recipeFile); !after.ModTime().Equal(before.ModTime()) {
		t.Error("an edit of the cell alone asked go again")
	}
	write(filepath.Join(library, "a.go"), "package library\nconst N = 5\n")
	prints("6")
	write(filepath.Join(library, "b.go"), "package library\nfunc init() { print(0) }\n")
	prints("06")

	for _, source := range []string{"func main() { nonsense }", "import _ \"internal/abi\"\nfunc main() {}", "//go:debug panicnil=1\nfunc main() {}"} {
		if write("main.go", "package main\n"+source); direct("cell") == nil {
			t.Errorf("%q was not left to the real go", source)
		}
	}
}
