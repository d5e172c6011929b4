package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
)

// goimportsCommand adds a cell's imports from the index. It calls on the real
// goimports only if that leaves something to add or remove.
func goimportsCommand(args []string) error {
	if len(args) != 2 || args[0] != "-w" || !inCell() {
		return become("CELLGO_GOIMPORTS", args)
	}
	source, err := os.ReadFile(args[1])
	if err != nil {
		return err
	}
	known, err := loadIndex(os.Getenv("CELLGO_PROJECT"), os.Getenv("CELLGO_LIBRARIES"))
	if err != nil {
		return err
	}
	source, complete := addImports(source, known)
	if err := os.WriteFile(args[1], source, 0o600); err != nil || complete {
		return err
	}
	return become("CELLGO_GOIMPORTS", args)
}

// addImports returns source with an import for each known package that it
// uses, and whether its imports are now exactly those it needs. They go on the
// line of the package clause, so that errors keep their line numbers.
func addImports(source []byte, known index) (result []byte, complete bool) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, 0)
	if err != nil {
		return source, false
	}
	missing := references(file)
	complete = true
	for _, spec := range file.Imports {
		name := importName(spec, known)
		if _, used := missing[name]; !used && name != "_" && name != "." {
			complete = false
		}
		delete(missing, name)
	}
	var added []byte
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		found, ok := known.find(name, missing[name])
		switch {
		case !ok:
			complete = false
		case path.Base(found) == name:
			added = fmt.Appendf(added, "; import %q", found)
		default:
			added = fmt.Appendf(added, "; import %s %q", name, found)
		}
	}
	end := files.Position(file.Name.End()).Offset
	return slices.Concat(source[:end], added, source[end:]), complete
}

// references maps each x that is used as x.Name, and declared nowhere, to those names.
func references(file *ast.File) map[string][]string {
	used := map[string][]string{}
	ast.Inspect(file, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel.IsExported() {
			if x, ok := selector.X.(*ast.Ident); ok && x.Obj == nil {
				used[x.Name] = append(used[x.Name], selector.Sel.Name)
			}
		}
		return true
	})
	return used
}

// importName returns the name by which a file knows an import.
func importName(spec *ast.ImportSpec, known index) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	importPath, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	if i := slices.IndexFunc(known, func(p entry) bool { return p.path == importPath }); i >= 0 {
		return known[i].name
	}
	return path.Base(importPath)
}
