package data

import (
	"encoding/binary"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// Audit counts what is wrong in a data set. Votes, states and episodes are
// different units, and are counted over all episodes, kept or not.
//
// A state disagrees when it differs from the sign of the sum of its votes; a
// tie has sign 0. So a ±1 state over tied votes disagrees, and a zero state
// over tied votes does not: it is the true record of a tie, and counts only as
// a zero state. A zero state over a majority counts as both.
type Audit struct {
	Episodes           int `json:"episodes"`
	Kept               int `json:"kept"`
	DroppedZero        int `json:"dropped_zero"`        // episodes with a zero state
	DroppedDisagreeing int `json:"dropped_disagreeing"` // other episodes with a disagreeing state
	FailedVotes        int `json:"failed_votes"`
	ZeroStates         int `json:"zero_states"`
	DisagreeingStates  int `json:"disagreeing_states"`
	WithoutVotes       int `json:"without_votes"` // episodes whose states could not be compared with votes

	Source provenance.Source `json:"provenance"`
}

// Audit checks every episode. It removes none: see [Episode.Passes].
func (d *Dataset) Audit() Audit {
	counts := make([]struct{ failed, zero, disagreeing int }, len(d.Episodes))
	_ = parallel.For(len(counts), func(i int) error { // no task fails
		e, c := &d.Episodes[i], &counts[i]
		c.failed, c.zero, c.disagreeing = zeros(e.Votes), zeros(e.States), e.disagreeing()
		return nil
	})
	a := Audit{Episodes: len(counts), Source: d.Source}
	for i, c := range counts {
		a.FailedVotes += c.failed
		a.ZeroStates += c.zero
		a.DisagreeingStates += c.disagreeing
		if len(d.Episodes[i].Votes) == 0 {
			a.WithoutVotes++
		}
		switch {
		case !d.Episodes[i].Binary():
			a.DroppedZero++
		case c.disagreeing > 0:
			a.DroppedDisagreeing++
		default:
			a.Kept++
		}
	}
	return a
}

// Frame has one row per count: quantity, unit, count.
func (a Audit) Frame() dataframe.DataFrame {
	return table.Frame(a.Source,
		table.Strings("quantity", []string{"episodes", "kept", "dropped_zero", "dropped_disagreeing",
			"without_votes", "failed_votes", "zero_states", "disagreeing_states"}),
		table.Strings("unit", []string{"episodes", "episodes", "episodes", "episodes", "episodes", "votes", "states", "states"}),
		table.Ints("count", []int{a.Episodes, a.Kept, a.DroppedZero, a.DroppedDisagreeing,
			a.WithoutVotes, a.FailedVotes, a.ZeroStates, a.DisagreeingStates}))
}

// Binary reports whether every state is +1 or -1.
func (e *Episode) Binary() bool { return zeros(e.States) == 0 && ternary(e.States) }

// Passes reports whether the audit keeps e: it is binary, and each state is
// the majority of its votes, if there are any.
func (e *Episode) Passes() bool { return e.Binary() && e.disagreeing() == 0 }

func (e *Episode) votesPerState() int { return len(e.Votes) / max(len(e.States), 1) }

func majority(votes []int8) int8 {
	sum := 0
	for _, v := range votes {
		sum += int(v)
	}
	return int8(min(max(sum, -1), 1))
}

func (e *Episode) disagreeing() (n int) {
	k, done := e.votesPerState(), 0
	if k == 0 {
		return 0
	}
	if k == 5 {
		done = len(e.States) - 1 // the last state's votes do not fill a word
		n = disagreeingOfFive(e.States[:done], asBytes(e.Votes))
	}
	for i := done; i < len(e.States); i++ {
		if majority(e.Votes[i*k:i*k+k]) != e.States[i] {
			n++
		}
	}
	return n
}

// disagreeingOfFive adds each state's five votes in one word: vote+1 is 0, 1 or
// 2 in the two low bits of its byte, and a product gathers them in the fifth.
func disagreeingOfFive(states []int8, votes []byte) (n int) {
	const ones, low = 0x0101010101, 0x0303030303
	signs := [16]int8{-1, -1, -1, -1, -1, 0, 1, 1, 1, 1, 1} // by the sum plus 5
	for i, s := range states {
		shifted := (binary.LittleEndian.Uint64(votes[5*i:5*i+8])&low + ones) & low
		if signs[shifted*ones>>32&15] != s {
			n++
		}
	}
	return n
}

// Rebuilt returns a copy in which each state is the majority of its votes, and
// 0 on a tie. Episodes without votes are unchanged.
func (d *Dataset) Rebuilt() *Dataset {
	out := &Dataset{Episodes: slices.Clone(d.Episodes), Source: d.Source}
	for i := range out.Episodes {
		e := &out.Episodes[i]
		if k := e.votesPerState(); k > 0 {
			e.States = make([]int8, len(e.States))
			for j := range e.States {
				e.States[j] = majority(e.Votes[j*k : j*k+k])
			}
		}
	}
	return out
}

// Where returns the episodes that keep accepts. They share their states, votes
// and graphs with d. A proper part of public data is labelled an excerpt.
func (d *Dataset) Where(keep func(*Episode) bool) *Dataset {
	out := &Dataset{Source: d.Source}
	for i := range d.Episodes {
		if keep(&d.Episodes[i]) {
			out.Episodes = append(out.Episodes, d.Episodes[i])
		}
	}
	if out.Source.Kind == provenance.Public && len(out.Episodes) < len(d.Episodes) {
		out.Source.Kind = provenance.Excerpt
	}
	return out
}

// Validate checks the lengths, values, graphs and IDs of a data set built in
// code. The readers have done so for theirs.
func (d *Dataset) Validate() error {
	if d == nil || len(d.Episodes) == 0 {
		return input.Errorf("the data set has no episodes; give one or more")
	}
	seen := make(map[string]int, len(d.Episodes))
	for i := range d.Episodes {
		e := &d.Episodes[i]
		if fault := e.fault(); fault != nil {
			return input.Errorf("episode %d (%q): %w", i+1, e.ID, fault)
		}
		if first, twice := seen[e.ID]; twice {
			return input.Errorf("episodes %d and %d have the same ID, %q; remove the duplicate or give each its own", first+1, i+1, e.ID)
		}
		seen[e.ID] = i
	}
	return nil
}

func (e *Episode) fault() error {
	switch {
	case e.Agents < 1 || e.Rounds < 0 || len(e.States)%e.Agents != 0 || len(e.States)/e.Agents != e.Rounds+1:
		return input.Errorf("States has %d values for %d agents and %d rounds; it needs Agents × (Rounds+1)", len(e.States), e.Agents, e.Rounds)
	case len(e.Votes)%len(e.States) != 0:
		return input.Errorf("Votes has %d values for %d states; give each state the same number, or leave Votes nil", len(e.Votes), len(e.States))
	case !ternary(e.States):
		return input.Errorf("States holds a value other than +1, -1 and 0; recode it")
	case !ternary(e.Votes):
		return input.Errorf("Votes holds a value other than +1, -1 and 0; recode it")
	case e.Graph != nil && e.Graph.Agents() != e.Agents:
		return input.Errorf("its graph has %d agents and its states %d; make them agree", e.Graph.Agents(), e.Agents)
	}
	return nil
}
