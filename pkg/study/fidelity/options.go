package fidelity

import (
	"cmp"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

const (
	maxSplits = 1000
	maxDraws  = 1_000_000
)

// Options configure a study. The zero value is the standard study on one split.
type Options struct {
	Policies []surrogate.Policy // nil means surrogate.Standard(), and with Observe the conditional ones too
	Seed     int64              // of the first split
	Splits   int                // consecutive seeds to run; 0 means 1
	Draws    int                // rollouts per test episode; 0 means 200

	// Observe starts forecasts from this state, and scores only later rounds.
	Observe int
	// RolloutSeed changes the rollouts and leaves the splits alone.
	RolloutSeed int64
	// WithinQuestion splits episodes and not questions. It is for data with too
	// few questions, and says nothing about new ones.
	WithinQuestion bool
	// KeepBinary keeps every episode whose states are ±1, even where a state is
	// not the majority of its votes.
	KeepBinary bool
	// NoCache neither reads nor writes stored results.
	NoCache bool

	frozen bool // score on every episode, and fit nothing
	static staticColumns
}

// staticColumns are the columns that [Result.Semantic] added. Their code is
// ours and their values are hashed, so they do not rule out the cache.
type staticColumns struct {
	columns []surrogate.Column
	hash    [32]byte
}

func (s staticColumns) has(c surrogate.Column) bool {
	return slices.ContainsFunc(s.columns, func(ours surrogate.Column) bool { return ours.String() == c.String() })
}

func (o Options) withDefaults() (Options, error) {
	o.Splits, o.Draws = cmp.Or(o.Splits, 1), cmp.Or(o.Draws, 200)
	if o.Policies = slices.Clone(o.Policies); len(o.Policies) == 0 {
		if o.Policies = surrogate.Standard(); o.Observe > 0 {
			o.Policies = append(o.Policies, surrogate.Conditional()...)
		}
	}
	switch {
	case o.Splits < 1 || o.Splits > maxSplits:
		return o, input.Errorf("cannot run %d splits; choose from 1 to %d", o.Splits, maxSplits)
	case o.Seed+int64(o.Splits) < o.Seed:
		return o, input.Errorf("%d seeds from %d overflow; choose a smaller seed", o.Splits, o.Seed)
	case o.Draws < 2 || o.Draws > maxDraws:
		return o, input.Errorf("cannot score %d draws; the fair scores need 2 or more, and the limit is %d", o.Draws, maxDraws)
	case o.Observe < 0:
		return o, input.Errorf("cannot observe %d rounds; choose 0 or more", o.Observe)
	}
	names := map[string]bool{}
	for k, p := range o.Policies {
		if p == nil || p.Name() == "" {
			return o, input.Errorf("policy %d is nil or has no name; give it one", k+1)
		}
		if names[p.Name()] {
			return o, input.Errorf("two policies are named %q; list it once, or rename one", p.Name())
		}
		names[p.Name()] = true
	}
	return o, nil
}
