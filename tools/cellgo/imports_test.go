package main

import (
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// testIndex has a project with the packages data and stat, and some libraries.
func testIndex(t testing.TB) index {
	t.Helper()
	root := t.TempDir()
	files := map[string]string{
		"my project/go.mod":                      "// Ours.\nmodule example.org/p\n",
		"my project/pkg/data/a.go":               "package data\nfunc Load() {}",
		"my project/pkg/stats/stat/a.go":         "package stat\ntype T int\nfunc (T) Mean() {}",
		"my project/pkg/data/internal/hide/a.go": "package hide\nfunc X() {}",
		"my project/pkg/tests/a_test.go":         "package tests\nfunc X() {}",
		"image/a.go":                             "package draw\nconst (Over = iota; Src)",
		"vg/a.go":                                "package draw\nfunc New() { var Src int }",
		"vg/b.go":                                "package draw\nvar Over, XLeft int",
		"stat/a.go":                              "package stat\nfunc Mean() {}",
	}
	for _, row := range [][3]string{
		{"draw", "image/draw", "image"},
		{"draw", "example.org/vg/draw", "vg"},
		{"stat", "example.org/stat", "stat"},
		{"rand", "math/rand/v2", "none"},
		{"abi", "internal/abi", "none"},
	} {
		files["libraries"] += fmt.Sprintf("%s\t%s\t%s\n", row[0], row[1], filepath.Join(root, row[2]))
	}
	for name, text := range files {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	known, err := loadIndex(filepath.Join(root, "my project"), filepath.Join(root, "libraries"))
	if err != nil {
		t.Fatal(err)
	}
	return known
}

func TestAddImports(t *testing.T) {
	known := testIndex(t)
	for _, c := range []struct {
		name, declared, main string
		want                 []string
		complete             bool
	}{
		{"project", "", "data.Load()", []string{"example.org/p/pkg/data"}, true},
		{"misspelt symbol", "", "data.Lode()", []string{"example.org/p/pkg/data"}, true},
		{"first with the symbol", "", "_ = draw.Over", []string{"image/draw"}, true},
		{"only one with all symbols", "", "draw.New(draw.Over)", []string{"example.org/vg/draw"}, true},
		{"a method is no symbol", "", "stat.Mean()", []string{"example.org/stat"}, true},
		{"project before library", "", "var _ stat.T", []string{"example.org/p/pkg/stats/stat"}, true},
		{"version suffix", "", "rand.IntN(2)", []string{"math/rand/v2"}, true},
		{"local variable", "", "data := f(); data.Load()", nil, true},
		{"global variable", "var data = f()", "data.Load()", nil, true},
		{"used before shadowed", "", "data := data.Load(); data.X()", []string{"example.org/p/pkg/data"}, true},
		{"own import wins", `import "math/rand"`, "rand.Intn(2)", []string{"math/rand"}, true},
		{"own versioned import", `import "math/rand/v2"`, "rand.IntN(2)", []string{"math/rand/v2"}, true},
		{"own alias", `import data "os"`, "data.Exit(0)", []string{"os"}, true},
		{"blank import", `import _ "embed"`, "", []string{"embed"}, true},
		{"unused import", `import "os"`, "", []string{"os"}, false},
		{"unknown name", "", "nope.X(data.Load)", []string{"example.org/p/pkg/data"}, false},
		{"internal", "", "hide.X(abi.Y)", nil, false},
		{"only tests", "", "tests.X()", nil, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := "package main\n" + c.declared + "\nfunc main() { " + c.main + " }\n"
			out, complete := addImports([]byte(source), known)
			file, err := parser.ParseFile(token.NewFileSet(), "", out, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, spec := range file.Imports {
				got = append(got, strings.Trim(spec.Path.Value, `"`))
			}
			if !slices.Equal(got, c.want) || complete != c.complete {
				t.Errorf("got %v, complete %v; want %v, %v", got, complete, c.want, c.complete)
			}
		})
	}
}

// Adding imports moves no line, and adding them again changes nothing.
func FuzzAddImports(f *testing.F) {
	known := testIndex(f)
	f.Add("package main\nfunc main() { data.Load(rand.N(1)) }")
	f.Add("// A comment.\npackage main // another\nimport \"os\"\nvar x = draw.Over")
	f.Add("package main; func main() { data.Load( }")
	f.Fuzz(func(t *testing.T, source string) {
		once, _ := addImports([]byte(source), known)
		twice, _ := addImports(once, known)
		if string(once) != string(twice) || strings.Count(string(once), "\n") != strings.Count(source, "\n") {
			t.Errorf("%q became %q, then %q", source, once, twice)
		}
	})
}
