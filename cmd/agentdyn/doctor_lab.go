package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const setupRemedy = "in the project's folder, type: make setup"

// findLab returns AGENTDYN_LAB, or else the nearest .lab at or above the working folder.
func findLab() (string, error) {
	if dir := os.Getenv("AGENTDYN_LAB"); dir != "" {
		return dir, nil
	}
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, ".lab")); err == nil && info.IsDir() {
			return filepath.Join(dir, ".lab"), nil
		}
	}
	return "", errors.New("no .lab folder here or above; " + setupRemedy)
}

func checkJupyter(ctx context.Context) (string, error) {
	lab, err := findLab()
	if err != nil {
		return "", err
	}
	python := filepath.Join(lab, "venv", "bin", "python")
	found, err := programOutput(ctx, python, "-I", "-c", "import jupyterlab; print(jupyterlab.__version__)")
	if err != nil {
		return "", fmt.Errorf("JupyterLab does not load in %s (%w); %s", lab, err, setupRemedy)
	}
	return "JupyterLab " + found, nil
}

// checkKernel finds the faults of a moved project: a kernel whose program or module is gone.
func checkKernel(context.Context) (string, error) {
	lab, err := findLab()
	if err != nil {
		return "", err
	}
	path := filepath.Join(lab, "jupyter", "data", "kernels", "gonb", "kernel.json")
	var spec struct{ Argv []string }
	if content, err := os.ReadFile(path); err != nil || json.Unmarshal(content, &spec) != nil || len(spec.Argv) == 0 {
		return "", fmt.Errorf("%s is missing or damaged; %s", path, setupRemedy)
	}
	if _, err := exec.LookPath(spec.Argv[0]); err != nil {
		return "", fmt.Errorf("%w; %s", err, setupRemedy)
	}
	for _, arg := range spec.Argv {
		if project, ok := strings.CutPrefix(arg, "--go_work="); ok {
			if _, err := os.Stat(filepath.Join(project, "go.mod")); err != nil {
				return "", fmt.Errorf("the kernel imports from %s, which is gone; %s", project, setupRemedy)
			}
		}
	}
	return "GoNB is installed at " + spec.Argv[0], nil
}
