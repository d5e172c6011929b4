package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An entry is a package that a cell may use with no import line.
type entry struct{ name, path, dir string }

// An index lists packages, the preferred first.
type index []entry

var (
	moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
	private    = regexp.MustCompile(`(^|/)(internal|vendor|testdata|[._][^/]*)(/|$)`)
)

// loadIndex lists the project's packages as they are now, then the libraries.
func loadIndex(project, libraries string) (index, error) {
	known, err := projectPackages(project)
	if err != nil {
		return nil, err
	}
	table, err := os.ReadFile(libraries)
	if err != nil {
		return nil, err
	}
	for line := range strings.SplitSeq(string(table), "\n") {
		if f := strings.SplitN(line, "\t", 3); len(f) == 3 && !private.MatchString(f[1]) {
			known = append(known, entry{name: f[0], path: f[1], dir: f[2]})
		}
	}
	return known, nil
}

// projectPackages lists the folders under pkg that hold Go, taking each
// package to be named after its folder.
func projectPackages(project string) (index, error) {
	gomod, err := os.ReadFile(filepath.Join(project, "go.mod"))
	module := moduleLine.FindSubmatch(gomod)
	if module == nil {
		return nil, err
	}
	var known index
	err = fs.WalkDir(os.DirFS(project), "pkg", func(rel string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() {
			return nil //nolint:nilerr // A folder that is absent or unreadable has no packages.
		}
		if private.MatchString(rel) {
			return fs.SkipDir
		}
		if dir := filepath.Join(project, rel); len(goFiles(dir)) > 0 {
			known = append(known, entry{name: d.Name(), path: path.Join(string(module[1]), rel), dir: dir})
		}
		return nil
	})
	return known, err
}

// find returns the path of the first package called name that declares all the
// symbols. Failing that it takes the first called name, so that the compiler
// points at the misspelt symbol.
func (known index) find(name string, symbols []string) (importPath string, ok bool) {
	named := slices.DeleteFunc(slices.Clone(known), func(p entry) bool { return p.name != name })
	if len(named) == 0 {
		return "", false
	}
	if len(named) > 1 {
		for _, p := range named {
			if declares(p.dir, symbols) {
				return p.path, true
			}
		}
	}
	return named[0].path, true
}

// declares reports whether the package in dir declares every symbol.
func declares(dir string, symbols []string) bool {
	symbols = slices.Clone(symbols)
	for _, name := range goFiles(dir) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		names := declaredNames(file)
		symbols = slices.DeleteFunc(symbols, func(s string) bool { return names[s] })
		if len(symbols) == 0 {
			return true
		}
	}
	return false
}

// declaredNames returns the names that file declares at its top level.
func declaredNames(file *ast.File) map[string]bool {
	names := map[string]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				names[node.Name.Name] = true
			}
		case *ast.TypeSpec:
			names[node.Name.Name] = true
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names[name.Name] = true
			}
		}
		return false
	})
	return names
}

// goFiles lists the Go files in dir, apart from tests.
func goFiles(dir string) []string {
	entries, _ := os.ReadDir(dir) // an unreadable folder has none
	var files []string
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".go") && !strings.HasSuffix(e.Name(), "_test.go") {
			files = append(files, filepath.Join(dir, e.Name()))
		}
	}
	return files
}
