package data

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
)

// Tie is a directed edge: agent To hears agent From. Agents count from 0.
type Tie struct {
	From, To int32
	Sign     int8 // +1 friendly, -1 hostile
}

// Graph is an immutable signed, directed graph, stored by receiver.
type Graph struct {
	senders []int32 // for each receiver its friendly senders, then its hostile ones, each ascending
	bounds  []int32 // receiver i has senders[bounds[2i]:bounds[2i+1]] and senders[bounds[2i+1]:bounds[2i+2]]
	signed  bool
	id      string
}

// NewGraph builds a graph. A mutual tie is listed in both directions. It
// returns an error for an unknown agent, a sign other than ±1, or a repeated tie.
func NewGraph(agents int, ties []Tie) (*Graph, error) {
	if agents < 1 || agents > math.MaxInt32/2 || len(ties) > math.MaxInt32 {
		return nil, input.Errorf("a graph cannot have %d agents and %d ties; give 1 to 2^30 agents and under 2^31 ties", agents, len(ties))
	}
	g := &Graph{senders: make([]int32, len(ties)), bounds: make([]int32, 2*agents+1)}
	list := func(t Tie) int32 { return 2*t.To + int32(1-t.Sign)/2 }
	for _, t := range ties {
		if min(t.From, t.To) < 0 || int(max(t.From, t.To)) >= agents {
			return nil, input.Errorf("the tie from %d to %d names an unknown agent; number them 0 to %d", t.From, t.To, agents-1)
		}
		if t.Sign != 1 && t.Sign != -1 {
			return nil, input.Errorf("the tie from %d to %d has sign %d; use 1 or -1, or leave it out", t.From, t.To, t.Sign)
		}
		g.signed = g.signed || t.Sign < 0
		g.bounds[list(t)]++
	}
	for k := 1; k < len(g.bounds); k++ {
		g.bounds[k] += g.bounds[k-1]
	}
	for _, t := range slices.Backward(ties) {
		g.bounds[list(t)]--
		g.senders[g.bounds[list(t)]] = t.From
	}
	var both []int32
	for i := range agents {
		slices.Sort(g.Friendly(i))
		slices.Sort(g.Hostile(i))
		both = append(append(both[:0], g.Friendly(i)...), g.Hostile(i)...)
		slices.Sort(both)
		for k := 1; k < len(both); k++ {
			if both[k] == both[k-1] {
				return nil, input.Errorf("the tie from %d to %d is listed twice; keep one", both[k], i)
			}
		}
	}
	g.id = digestOf(g.bounds, g.senders)
	return g, nil
}

func digestOf(lists ...[]int32) string {
	h := sha256.New()
	buf := make([]byte, 0, 1024)
	for _, list := range lists {
		for chunk := range slices.Chunk(list, cap(buf)/4) {
			buf = buf[:0]
			for _, v := range chunk {
				buf = binary.LittleEndian.AppendUint32(buf, uint32(v))
			}
			h.Write(buf)
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// Agents returns the number of agents.
func (g *Graph) Agents() int { return len(g.bounds) / 2 }

// Friendly returns the friendly senders of agent i, ascending. Do not change the slice.
func (g *Graph) Friendly(i int) []int32 { return g.senders[g.bounds[2*i]:g.bounds[2*i+1]] }

// Hostile returns the hostile senders of agent i, ascending. Do not change the slice.
func (g *Graph) Hostile(i int) []int32 { return g.senders[g.bounds[2*i+1]:g.bounds[2*i+2]] }

// Signed reports whether any tie is hostile. A nil graph has none.
func (g *Graph) Signed() bool { return g != nil && g.signed }

// ID is a hash of the ties: equal graphs have equal IDs. A nil graph has "".
func (g *Graph) ID() string {
	if g == nil {
		return ""
	}
	return g.id
}

// Ties lists every tie, by receiver and then by sender.
func (g *Graph) Ties() []Tie {
	ties := make([]Tie, 0, len(g.senders))
	for list := range len(g.bounds) - 1 {
		for _, from := range g.senders[g.bounds[list]:g.bounds[list+1]] {
			ties = append(ties, Tie{From: from, To: int32(list / 2), Sign: int8(1 - 2*(list%2))})
		}
	}
	slices.SortFunc(ties, func(a, b Tie) int { return cmp.Or(cmp.Compare(a.To, b.To), cmp.Compare(a.From, b.From)) })
	return ties
}
