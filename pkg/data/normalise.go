package data

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// lookalikes refuses labels that differ only in spacing or letter case. Taken
// as two, one question could be both trained and tested on.
func lookalikes(episodes []Episode) error {
	for k, field := range []string{"model", "mode", "statement"} {
		seen, byLook := map[string]bool{}, map[string]string{}
		for i := range episodes {
			e := &episodes[i]
			label := [...]string{e.Model, e.Mode, e.Question}[k]
			if seen[label] {
				continue
			}
			look := strings.ToLower(strings.Join(strings.Fields(label), " "))
			if other, twice := byLook[look]; twice {
				return fmt.Errorf("episode %d: field %q: %.80q differs from %.80q only in spacing or letter case; spell them alike", i+1, field, label, other)
			}
			seen[label], byLook[look] = true, label
		}
	}
	return nil
}

func shareGraphs(episodes []Episode) {
	graphs := map[string]*Graph{}
	for i := range episodes {
		e := &episodes[i]
		e.Graph = cmp.Or(graphs[e.Graph.ID()], e.Graph)
		graphs[e.Graph.ID()] = e.Graph
	}
}

// recodeZeroOne reads 0 as -1 in a file in which some state is 0 and no state or
// vote is -1, unless it is known to be signed. It turns what is absent into 0.
func recodeZeroOne(episodes []Episode, signed bool) {
	signed = signed || slices.ContainsFunc(episodes, func(e Episode) bool {
		return slices.Contains(e.States, -1) || slices.Contains(e.Votes, -1)
	}) || !slices.ContainsFunc(episodes, func(e Episode) bool { return zeros(e.States) > 0 })
	for i := range episodes {
		for _, values := range [][]int8{episodes[i].States, episodes[i].Votes} {
			if signed && bytes.IndexByte(asBytes(values), byte(absent)) < 0 {
				continue
			}
			for k, v := range values {
				if v == absent {
					values[k] = 0
				} else if v == 0 && !signed {
					values[k] = -1
				}
			}
		}
	}
}

// absent stands for a null, empty or neutral opinion until [recodeZeroOne] has
// settled what 0 means.
const absent int8 = 2

// configuration is what replicas have in common.
type configuration struct {
	model, mode, question string
	graph                 *Graph
	agents, rounds        int
}

func (e *Episode) configuration() configuration {
	return configuration{e.Model, e.Mode, e.Question, e.Graph, e.Agents, e.Rounds}
}

// numberReplicas gives episodes without a replica the free numbers of their
// configuration, in the order of their content and not of the file.
func numberReplicas(episodes []Episode) {
	var open []*Episode
	for i := range episodes {
		if episodes[i].Replica == noReplica {
			open = append(open, &episodes[i])
		}
	}
	if len(open) == 0 {
		return
	}
	free := map[configuration]int{}
	for i := range episodes {
		c := episodes[i].configuration()
		free[c] = max(free[c], episodes[i].Replica+1)
	}
	slices.SortFunc(open, func(a, b *Episode) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), slices.Compare(a.States, b.States), slices.Compare(a.Votes, b.Votes))
	})
	for _, e := range open {
		e.Replica = free[e.configuration()]
		free[e.configuration()]++
	}
}

// assignIDs names each episode that has no ID by a hash of its configuration
// and its replica, and refuses duplicates.
func assignIDs(episodes []Episode) error {
	names := map[configuration]string{}
	seen := make(map[string]int, len(episodes))
	for i := range episodes {
		e := &episodes[i]
		if e.ID == "" {
			c := e.configuration()
			if names[c] == "" {
				names[c] = shortHash(appendTexts(nil, e.Model, e.Mode, e.Question, e.Graph.ID(), strconv.Itoa(e.Agents), strconv.Itoa(e.Rounds)))
			}
			e.ID = names[c] + "-" + strconv.Itoa(e.Replica)
		}
		if first, twice := seen[e.ID]; twice {
			return fmt.Errorf(`episode %d is a duplicate of episode %d (%s: model %q, statement %.60q, replica %d); `+
				`remove it, or give it its own "replica" or "episode" field`, i+1, first+1, e.ID, e.Model, e.Question, e.Replica)
		}
		seen[e.ID] = i
	}
	return nil
}
