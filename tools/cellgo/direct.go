package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"go/version"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// recipeFile lies in the cell's folder, and so lasts as long as its kernel.
const recipeFile = ".cellgo.json"

// recipe is what go build would work out again for every cell: where each
// compiled package lies. That takes a third of a cell's time.
type recipe struct {
	Tools    string            // the folder of compile and link
	Language string            // such as go1.26
	Packages map[string]string // import path to archive
	Imports  []string          // what cells have asked for
	Watched  []string          // folders and files that the user may edit
	Stamp    string            // their state, and the settings, when the rest was true
}

// direct compiles and links a plain cell without the go command. It prints
// nothing: after any error the real go runs, and explains.
func direct(output string) error {
	files, imports, err := cellSource()
	if err != nil {
		return err
	}
	var r recipe
	stored, _ := os.ReadFile(recipeFile) // without one, the stamp differs
	_ = json.Unmarshal(stored, &r)
	if stamp, _ := r.stamp(); stamp != r.Stamp || slices.ContainsFunc(imports, func(path string) bool { return r.Packages[path] == "" }) {
		err = r.refresh(imports)
	}
	if err == nil {
		err = r.build(files, output)
	}
	if err != nil {
		_ = os.Remove(recipeFile) // Go may have trimmed its cache, or an earlier import may be gone
	}
	return err
}

// cellSource lists the cell's files and imports, unless it needs more than a compiler.
func cellSource() (files, imports []string, err error) {
	files, _ = filepath.Glob("*.go") // the pattern is valid
	if others, _ := filepath.Glob("*.[scSC]"); len(others) > 0 || !slices.Equal(files, []string{"main.go"}) {
		return nil, nil, errors.ErrUnsupported
	}
	source, err := os.ReadFile(files[0])
	if err != nil || bytes.Contains(source, []byte("//go:")) {
		return nil, nil, errors.ErrUnsupported
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), files[0], source, parser.ImportsOnly)
	if err != nil {
		return nil, nil, err
	}
	imports = []string{"runtime"}
	for _, spec := range parsed.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // it parsed
		if path == "C" || strings.Contains(path, "internal") || strings.Contains(path, "vendor") || strings.HasPrefix(path, "-") {
			return nil, nil, errors.ErrUnsupported
		}
		if path != "unsafe" {
			imports = append(imports, path)
		}
	}
	return files, imports, nil
}

// stamp describes all that could change a compiled package, and says when the
// newest watched file changed.
func (r *recipe) stamp() (stamp string, newest time.Time) {
	var b strings.Builder
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); slices.Contains([]string{"GOFLAGS", "GOEXPERIMENT", "GOAMD64", "GOARM64", "GOOS", "GOARCH", "GOWORK", "CGO_ENABLED", "CELLGO_GO"}, name) {
			fmt.Fprintln(&b, setting)
		}
	}
	for _, name := range []string{"go.mod", "go.work"} {
		content, _ := os.ReadFile(name) // either may be absent
		b.Write(content)
	}
	note := func(info os.FileInfo, err error) {
		if err == nil && !info.IsDir() {
			fmt.Fprintln(&b, info.Name(), info.Size(), info.ModTime().UnixNano())
			if info.ModTime().After(newest) {
				newest = info.ModTime()
			}
		}
	}
	for _, path := range r.Watched {
		note(os.Stat(path))
		entries, _ := os.ReadDir(path) // a file has none
		for _, entry := range entries {
			note(os.Stat(filepath.Join(path, entry.Name())))
		}
	}
	return b.String(), newest
}

// listed is what go list says of one package.
type listed struct {
	ImportPath, Export, Dir string
	EmbedFiles, CgoFiles    []string
	Module                  *struct {
		Main    bool
		GoMod   string
		Replace *struct{ Version string }
	}
}

// refresh compiles the packages that cells import, and records where they are.
func (r *recipe) refresh(imports []string) error {
	began := time.Now()
	imports = slices.Compact(slices.Sorted(slices.Values(slices.Concat(imports, r.Imports))))
	out, err := tool(os.Getenv("CELLGO_GO"), append([]string{"list", "-buildvcs=false", "-export", "-deps", "-json=ImportPath,Export,Dir,EmbedFiles,CgoFiles,Module"}, imports...)...).Output()
	if err != nil {
		return err
	}
	*r = recipe{Imports: imports, Packages: map[string]string{}, Watched: []string{os.Getenv("CELLGO_GO")}}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil || len(p.CgoFiles) > 0 {
			return errors.ErrUnsupported
		}
		r.add(p)
	}
	out, err = tool(os.Getenv("CELLGO_GO"), "env", "GOTOOLDIR", "GOFLAGS").Output()
	tools, flags, _ := strings.Cut(string(out), "\n")
	if flags = strings.TrimSpace(strings.ReplaceAll(flags, "-buildvcs=false", "")); err != nil || flags != "" {
		return errors.ErrUnsupported
	}
	r.Tools, r.Language, r.Watched = tools, language(), slices.Compact(slices.Sorted(slices.Values(r.Watched)))
	var newest time.Time
	if r.Stamp, newest = r.stamp(); newest.After(began.Add(-time.Second)) {
		r.Stamp = "" // it may have changed while it was compiled, so look again next time
	}
	stored, err := json.Marshal(r)
	return errors.Join(err, os.WriteFile(recipeFile, stored, 0o600))
}

func (r *recipe) add(p listed) {
	if p.Export != "" {
		r.Packages[p.ImportPath] = p.Export
	}
	if m := p.Module; m != nil && (m.Main || m.Replace != nil && m.Replace.Version == "") {
		r.Watched = append(r.Watched, p.Dir, m.GoMod)
		for _, name := range p.EmbedFiles {
			r.Watched = append(r.Watched, filepath.Dir(filepath.Join(p.Dir, name)))
		}
	}
}

// language is the version that the cell's go.mod asks for.
func language() string {
	content, _ := os.ReadFile("go.mod") // without it, the compiler refuses the version
	for line := range strings.Lines(string(content)) {
		if words := strings.Fields(line); len(words) == 2 && words[0] == "go" {
			return version.Lang("go" + words[1])
		}
	}
	return "none"
}

func (r *recipe) build(files []string, output string) error {
	const config, archive = ".cellgo.importcfg", ".cellgo.a"
	var lines strings.Builder
	for _, path := range slices.Sorted(maps.Keys(r.Packages)) {
		fmt.Fprintf(&lines, "packagefile %s=%s\n", path, r.Packages[path])
	}
	if err := os.WriteFile(config, []byte(lines.String()), 0o600); err != nil {
		return err
	}
	compile := append([]string{"-o", archive, "-p", "main", "-lang=" + r.Language, "-complete", "-dwarf=false", "-importcfg", config, "-pack"}, files...)
	if err := tool(filepath.Join(r.Tools, "compile"), compile...).Run(); err != nil {
		return err
	}
	return tool(filepath.Join(r.Tools, "link"), "-o", output, "-importcfg", config, "-buildmode=exe", "-s", "-w", archive).Run()
}

// tool is a program that lives for a moment, and so collects garbage only near a memory limit.
func tool(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append([]string{"GOGC=off", "GOMEMLIMIT=768MiB"}, os.Environ()...)
	return cmd
}
