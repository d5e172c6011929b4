package branch_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
)

var outputs = []string{"run_manifest.json", "base_trajectories.jsonl", "branches.jsonl", "summary.json", "complete.json"}

func wantSameFiles(t *testing.T, got, want string) {
	t.Helper()
	for _, name := range outputs {
		if content(t, got, name) != content(t, want, name) {
			t.Errorf("%s differs", name)
		}
	}
}

func factorial() branch.Config {
	c := small()
	c.JournalArms, c.MaxSteps, c.LLM.Concurrency = allJournals, 3, 3
	return c
}

// counting is the erratic agent, with a hook before each call.
func counting(before func(call int64) error) llm.Model {
	var calls atomic.Int64
	return scripted.Replies("erratic", func(req llm.Request, rng *rand.Rand) (llm.Reply, error) {
		return llm.Reply{Text: erratic(req, rng)}, before(calls.Add(1))
	})
}

func steady() llm.Model { return counting(func(int64) error { return nil }) }

func TestKilledAndResumedRunEqualsAnUnbrokenOne(t *testing.T) {
	if dir := os.Getenv("BRANCH_VICTIM_DIR"); dir != "" {
		fatal, _ := strconv.ParseInt(os.Getenv("BRANCH_VICTIM_CALL"), 10, 64)
		run(t, factorial(), llm.Options{Dir: dir, Model: counting(func(call int64) error {
			if call == fatal {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
			return nil
		})})
		return
	}
	whole, broken := t.TempDir(), t.TempDir()
	calls := run(t, factorial(), llm.Options{Dir: whole, Model: steady()}).Report.Calls
	for _, fatal := range []int64{3, calls / 5, 1, calls / 4} {
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), "BRANCH_VICTIM_DIR="+broken, "BRANCH_VICTIM_CALL="+strconv.FormatInt(fatal, 10))
		if out, err := victim.CombinedOutput(); err == nil || !strings.Contains(err.Error(), "killed") {
			t.Fatalf("the run was not killed at call %d: %v\n%s", fatal, err, out)
		}
		put(t, broken, "branches.partial.jsonl", content(t, broken, "branches.partial.jsonl")+`{"trajectory_id":"to`)
	}
	if part := load(t, broken); len(part.Branches) == 0 || !strings.Contains(part.Source.Notice, "partial") {
		t.Errorf("the killed run reads as %d branches of %v", len(part.Branches), part.Source)
	}
	resumed := run(t, factorial(), llm.Options{Dir: broken, Model: steady()})
	wantSameFiles(t, broken, whole)
	if resumed.Report.Calls != calls || resumed.Report.Sent > calls*2/3 {
		t.Errorf("the resumed run has %d calls and sent %d, of %d", resumed.Report.Calls, resumed.Report.Sent, calls)
	}
	if log := load(t, filepath.Join(broken, "branches.partial.jsonl")); len(log.Branches) != len(resumed.Branches) {
		t.Errorf("the partial file has %d rows, want each of %d once", len(log.Branches), len(resumed.Branches))
	}
}

func TestServerErrorIsRetriedAndNeverScored(t *testing.T) {
	want := run(t, small(), llm.Options{Model: steady()})
	got := run(t, small(), llm.Options{Model: counting(func(call int64) error {
		if call%9 == 0 {
			return &llm.TransientError{Err: errors.New("503"), After: 1}
		}
		return nil
	})})
	if got.Report.Faults == 0 || text(t, got.Branches) != text(t, want.Branches) {
		t.Errorf("%d faults changed the branches", got.Report.Faults)
	}
}

func TestGrowthReusesCalls(t *testing.T) {
	dir, direct, c := t.TempDir(), t.TempDir(), small()
	pilot := run(t, c, llm.Options{Dir: dir, Model: steady()})
	c.Bases, c.Continuations, c.WriteArms = 3, 2, allWrites[:2]
	if grown := run(t, c, llm.Options{Dir: dir, Model: steady()}); grown.Report.Reused != pilot.Report.Calls {
		t.Errorf("reused %d of %d calls", grown.Report.Reused, pilot.Report.Calls)
	}
	want := run(t, c, llm.Options{Dir: direct, Model: steady()})
	wantSameFiles(t, dir, direct)
	if replay := run(t, c, llm.Options{Dir: dir}); text(t, replay.Branches) != text(t, want.Branches) {
		t.Error("the replay differs")
	}
}

func TestGrowthGivesTheLastBaseANewDonor(t *testing.T) {
	dir, c := t.TempDir(), factorial()
	run(t, c, llm.Options{Dir: dir, Model: steady()})
	c.Bases = 3
	got, want := run(t, c, llm.Options{Dir: dir, Model: steady()}), run(t, c, llm.Options{Model: steady()})
	if err := os.Remove(filepath.Join(dir, "complete.json")); err != nil {
		t.Fatal(err)
	}
	if text(t, got.Branches) != text(t, want.Branches) || text(t, load(t, dir).Branches) != text(t, want.Branches) {
		t.Error("the grown run differs from a direct one")
	}
}

func TestUsedFoldersAreProtected(t *testing.T) {
	dir, c := t.TempDir(), small()
	rec := run(t, c, llm.Options{Dir: dir, Model: steady()})
	before := content(t, dir, "branches.jsonl")
	_, err := branch.Run(t.Context(), c, llm.Options{Dir: dir, Model: steady(), Fresh: true})
	wantBad(t, err, "--resume")
	c.MaxSteps = 5
	_, err = branch.Run(t.Context(), c, llm.Options{Dir: dir, Model: steady()})
	wantBad(t, err, "max_steps was 4 and is now 5")
	wantBad(t, rec.Save(dir), "already holds")
	if content(t, dir, "branches.jsonl") != before {
		t.Error("a refused run changed the folder")
	}
	foreign := t.TempDir()
	put(t, foreign, "branches.jsonl", "theirs")
	_, err = branch.Run(t.Context(), c, llm.Options{Dir: foreign, Model: steady()})
	wantBad(t, err, "no journal")
}

func TestMergedShardsEqualAWholeRun(t *testing.T) {
	c, whole, merged := small(), t.TempDir(), t.TempDir()
	c.Bases = 11 // so that base 10 sorts before base 2 as text
	c.Conditions, c.MaxSteps = c.Conditions[:2], 2
	run(t, c, llm.Options{Dir: whole, Model: steady()})
	shards := []string{t.TempDir(), t.TempDir()}
	for i, dir := range shards {
		run(t, c, llm.Options{Dir: dir, Model: steady(), Shard: llm.Shard{Index: i + 1, Count: 2}})
		if part := load(t, dir); len(part.Bases) == 0 || !strings.Contains(part.Source.Notice, "shard") {
			t.Errorf("shard %d reads as %d bases of %v", i+1, len(part.Bases), part.Source)
		}
	}
	if _, err := llm.Merge(merged, shards...); err != nil {
		t.Fatal(err)
	}
	if err := load(t, merged).Save(merged); err != nil {
		t.Fatal(err)
	}
	wantSameFiles(t, merged, whole)
}

func TestSummaryLabelsInsteadOfLocking(t *testing.T) {
	for _, c := range []struct {
		model llm.Model
		want  string
	}{
		{playing(write, submit), "within ε true, within ε true, absorbing null, "},
		{playing(submit), "floor null, floor null, "},
	} {
		dir, study := t.TempDir(), small()
		study.Bases, study.KeepAbsorbing = 1, true
		run(t, study, llm.Options{Dir: dir, Model: c.model})
		var file struct {
			Summary []struct {
				Label  string
				Locked json.RawMessage
			}
		}
		if err := json.Unmarshal([]byte(content(t, dir, "summary.json")), &file); err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, row := range file.Summary {
			got += row.Label + " " + string(row.Locked) + ", "
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

// testdata/v1 is a run in format version 1. It must load, and replay, for ever.
func TestStoredSample(t *testing.T) {
	c := small()
	c.Bases, c.MaxSteps, c.Conditions = 1, 2, c.Conditions[:2]
	if os.Getenv("BRANCH_WRITE_SAMPLE") != "" {
		run(t, c, llm.Options{Dir: "testdata/v1", Model: playing(write, submit)})
	}
	rec := load(t, "testdata/v1")
	if met, _ := rec.Branches[3].Met(); len(rec.Branches) != 4 || !met || rec.Source.Kind != provenance.Synthetic || rec.Usage.BranchCalls != 14 {
		t.Errorf("read %d branches of %v, with usage %+v", len(rec.Branches), rec.Source, rec.Usage)
	}
	if replay := run(t, c, llm.Options{Dir: "testdata/v1"}); text(t, replay.Branches) != text(t, rec.Branches) {
		t.Error("the sample no longer replays to its own rows")
	}
	if frame := rec.Frame(); frame.Err != nil || frame.Nrow() != 4 || frame.Col("met").Elem(3).String() != "true" {
		t.Errorf("frame: %v", frame)
	}
}
