package branch

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/store"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// The files of a run folder, beside the runtime's.
const (
	runtimeFile  = "run.json"
	manifestFile = "run_manifest.json"
	summaryFile  = "summary.json"
	completeFile = "complete.json"
	basesName    = "base_trajectories"
	branchesName = "branches"
	finalSuffix  = ".jsonl"
	growSuffix   = ".partial.jsonl"

	formatVersion = 1 // files from other programs state none
)

// header opens run_manifest.json and summary.json.
type header struct {
	Version       int      `json:"format_version"`
	Name          string   `json:"scenario_id"`
	Seed          int64    `json:"seed"`
	Continuations int      `json:"continuations_per_condition"`
	Model         string   `json:"model"`
	Digest        string   `json:"model_digest"`
	Config        settings `json:"config"`
}

func newHeader(s settings, model llm.Info) header {
	return header{formatVersion, s.Name, s.Seed, s.Resampling.Continuations, model.Name, model.Digest, s}
}

// overview is the part of summary.json that is read back.
type overview struct {
	header
	Source provenance.Source `json:"provenance"`
	Usage  Usage             `json:"usage"`
}

type completion struct {
	Complete bool `json:"complete"`
	Bases    int  `json:"base_trajectories"`
	Branches int  `json:"branches"`
}

// Save writes a finished run's files into dir, each atomically and complete.json
// last. [Run] does this itself; call it for a run that had no folder, or for
// merged shards. It refuses a folder that already has complete.json.
func (r *Recording) Save(dir string) error {
	if !r.complete {
		return input.Errorf("only a finished run can be saved; resume this one first")
	}
	if exists(dir, completeFile) {
		return input.Errorf("%s already holds a finished run; choose another folder", dir)
	}
	summary := struct {
		overview
		Rows  []summaryRow `json:"summary"`
		Bases []Base       `json:"base_trajectories"`
	}{overview{newHeader(r.settings, r.model), r.Source, r.Usage}, r.summarise(), r.Bases}
	if err := errors.Join(
		writeJSON(dir, manifestFile, summary.header),
		writeRows(dir, basesName, r.Bases),
		writeRows(dir, branchesName, r.Branches),
		writeJSON(dir, summaryFile, summary),
	); err != nil {
		return err
	}
	return writeJSON(dir, completeFile, completion{true, len(r.Bases), len(r.Branches)})
}

func indented(value any) ([]byte, error) {
	text, err := json.MarshalIndent(value, "", " ")
	return append(text, '\n'), err
}

func writeJSON(dir, name string, value any) error {
	text, err := indented(value)
	if err != nil {
		return err
	}
	return store.WriteBytes(filepath.Join(dir, name), text)
}

func writeRows[Row any](dir, name string, rows []Row) error {
	return store.Write(filepath.Join(dir, name+finalSuffix), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		for i := range rows {
			if err := encoder.Encode(&rows[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func remove(dir string, names ...string) error {
	for _, name := range names {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
