package surrogate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentdyn/agentdyn/internal/kernel"
)

type kind uint8

const (
	custom kind = iota
	static
	clock
	first
	friendlyDegree
	hostileDegree
	own // this kind and the later ones have lags
	mean
	friendlySum
	hostileSum
	friendlyMean
	hostileMean
)

// Column is one feature of a [Logistic] policy.
type Column struct {
	name  string
	kind  kind
	lag   int
	value func(*View) float64 // of a custom or static column
}

// The built-in columns. A sum is of the senders' opinions, not multiplied by
// the sign of the tie.
var (
	Own            = Column{name: "s", kind: own}              // the agent's opinion, s_i(t)
	Clock          = Column{name: "clock", kind: clock}        // t over the rounds of the training episodes
	Mean           = Column{name: "m", kind: mean}             // the group's mean opinion, m(t)
	First          = Column{name: "s0", kind: first}           // the agent's first opinion, s_i(0)
	FriendlyDegree = Column{name: "d+", kind: friendlyDegree}  // the number of friendly senders
	HostileDegree  = Column{name: "d-", kind: hostileDegree}   // the number of hostile senders
	FriendlySum    = Column{name: "h+", kind: friendlySum}     // the sum over friendly senders
	HostileSum     = Column{name: "h-", kind: hostileSum}      // the sum over hostile senders
	FriendlyMean   = Column{name: "h+/d+", kind: friendlyMean} // h+ / max(d+, 1)
	HostileMean    = Column{name: "h-/d-", kind: hostileMean}  // h- / max(d-, 1)
)

const lagMark = " lag "

// Custom is a column computed by your function. A policy that has one takes the
// plain, slower path, and its results are not cached.
func Custom(name string, value func(*View) float64) Column {
	return Column{name: name, kind: custom, value: value}
}

// Static is a column that stays the same throughout an episode, such as a trait
// of the question or the persona. Unlike [Custom], it keeps rollouts fast.
func Static(name string, value func(Agent) float64) Column {
	c := Column{name: name, kind: static}
	if value != nil {
		c.value = func(v *View) float64 { return value(v.Agent) }
	}
	return c
}

// Lag returns the column as it was some rounds earlier, with state 0 standing
// in before the start. It applies to Own, Mean and the sums and means over
// senders; a policy with any other lagged column is refused.
func (c Column) Lag(rounds int) Column {
	c.lag += rounds
	return c
}

// String returns the column's name, such as "h+ lag 1".
func (c Column) String() string {
	if c.lag == 0 {
		return c.name
	}
	return c.name + lagMark + strconv.Itoa(c.lag)
}

// builtinColumn is the inverse of [Column.String].
func builtinColumn(name string) (Column, bool) {
	base, rounds, _ := strings.Cut(name, lagMark)
	lag, _ := strconv.Atoi(rounds) // a bad number fails the comparison of names
	for _, c := range []Column{Own, Clock, Mean, First, FriendlyDegree, HostileDegree, FriendlySum, HostileSum, FriendlyMean, HostileMean} {
		if c.name == base && c.Lag(lag).String() == name {
			return c.Lag(lag), true
		}
	}
	return Column{}, false
}

// MarshalText gives the column's name.
func (c Column) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText gives the built-in column of a name. Any other name gives a
// column of yours that lacks its function, and is refused until it is replaced.
func (c *Column) UnmarshalText(name []byte) error {
	var known bool
	if *c, known = builtinColumn(string(name)); !known {
		*c = Custom(string(name), nil)
	}
	return nil
}

func isBuiltinName(name string) bool {
	_, known := builtinColumn(name)
	return known
}

// Builtin reports whether the column is one of this package's, and holds no code of yours.
func (c Column) Builtin() bool { return c.kind > static }

func (c Column) usesGraph() bool {
	return c.kind == friendlyDegree || c.kind == hostileDegree || c.kind >= friendlySum
}

// vectorised reports whether the rollout kernel can compute the column.
func (c Column) vectorised() bool { return c.kind != custom && c.lag < kernel.MaxDepth }

func anyUsesGraph(columns []Column) bool { return slices.ContainsFunc(columns, Column.usesGraph) }

// at defines every column; the fast paths are tested against it. horizon is
// the number of rounds that the clock divides by.
func (c *Column) at(v *View, horizon int) float64 {
	switch c.kind {
	case clock:
		return float64(v.Round()) / float64(horizon)
	case first:
		return v.Own(v.Round())
	case friendlyDegree:
		return float64(len(v.Friendly()))
	case hostileDegree:
		return float64(len(v.Hostile()))
	case own:
		return v.Own(c.lag)
	case mean:
		return v.Mean(c.lag)
	case friendlySum:
		return v.Sum(v.Friendly(), c.lag)
	case hostileSum:
		return v.Sum(v.Hostile(), c.lag)
	case friendlyMean:
		return v.Sum(v.Friendly(), c.lag) / float64(max(len(v.Friendly()), 1))
	case hostileMean:
		return v.Sum(v.Hostile(), c.lag) / float64(max(len(v.Hostile()), 1))
	default:
		return c.value(v)
	}
}
