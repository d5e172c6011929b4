package llm

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm/internal/growth"
	"github.com/agentdyn/agentdyn/pkg/llm/internal/journal"
)

// Merge joins the finished shards of one campaign into a new run folder, which
// gives the results of an unsharded run. It names every shard that is missing,
// doubled, unfinished or from another configuration, and changes none.
func Merge(out string, shards ...string) (Report, error) {
	whole, ordered, err := checkShards(shards)
	if err != nil {
		return Report{}, err
	}
	lock, err := journal.Lock(out)
	if err != nil {
		return Report{}, err
	}
	defer func() { _ = lock.Close() }()
	if _, err := readManifest(out); !errors.Is(err, errNoRun) || journal.Used(out) {
		return Report{}, input.Errorf("%s already holds a run; merge into a new folder", out)
	}
	if err := journal.Join(out, ordered); err != nil {
		return Report{}, err
	}
	if err := whole.write(out); err != nil {
		return Report{}, err
	}
	return Inspect(out)
}

// checkShards returns the manifest of the whole and the folders in shard order.
func checkShards(dirs []string) (*manifest, []string, error) {
	if len(dirs) == 0 {
		return nil, nil, input.Errorf("nothing to merge; name the folders of the shards")
	}
	var (
		whole           *manifest
		first           string
		ordered, faults []string
		units           int
	)
	for _, dir := range dirs {
		m, err := readManifest(dir)
		if err == nil && whole == nil {
			whole, first, ordered = m, dir, make([]string, max(m.Shard.Count, 1))
		}
		if err == nil {
			units += m.Units
			err = errors.Join(m.checkJournal(dir), placeShard(ordered, dir, m, first, whole))
		}
		if err != nil {
			faults = append(faults, err.Error())
		}
	}
	for i, dir := range ordered {
		if dir == "" {
			faults = append(faults, fmt.Sprintf("shard %d/%d is missing; run it, or name its folder", i+1, len(ordered)))
		}
	}
	if len(faults) > 0 {
		return nil, nil, input.Errorf("cannot merge:\n  %s", strings.Join(faults, "\n  "))
	}
	whole.Shard, whole.Units = Shard{}, units
	return whole, ordered, nil
}

// placeShard files dir under its shard number, if it belongs with the first folder.
func placeShard(ordered []string, dir string, m *manifest, firstDir string, first *manifest) error {
	err := first.sameCalls(m)
	if err == nil {
		err = growth.Rules{}.Check(first.Config, m.Config)
	}
	if err == nil && max(m.Shard.Count, 1) != len(ordered) {
		err = fmt.Errorf("it is shard %s, and there are %d", m.Shard, len(ordered))
	}
	if err != nil {
		return fmt.Errorf("%s is from another configuration than %s: %w", dir, firstDir, err)
	}
	place := &ordered[max(m.Shard.Index, 1)-1]
	if *place != "" {
		return fmt.Errorf("shard %s is doubled, in %s and %s; name one", m.Shard, *place, dir)
	}
	*place = dir
	if !m.Complete {
		return fmt.Errorf("shard %s in %s is unfinished; wait for it, or resume it", m.Shard, dir)
	}
	return nil
}
