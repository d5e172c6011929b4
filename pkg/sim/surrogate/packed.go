package surrogate

import (
	"math/bits"

	"github.com/agentdyn/agentdyn/internal/kernel"
	"github.com/agentdyn/agentdyn/pkg/data"
)

// layout says how a group's transitions pack into 64-bit keys. From the lowest
// bit up a key holds t, s(0), d+ and d-, then one word for each lag that fits:
// s, h+, h- and the number of agents at +1. Sums are stored plus maxDegree.
type layout struct {
	agents, maxDegree int
	depth             int // lags that fit; 0 if none does

	clockBits, degreeBits, sumBits, countBits uint
}

func newLayout(episodes []*data.Episode) *layout {
	l := &layout{agents: episodes[0].Agents}
	var last *data.Graph
	for _, e := range episodes {
		for i := 0; e.Graph != last && i < e.Agents; i++ {
			l.maxDegree = max(l.maxDegree, len(e.Graph.Friendly(i)), len(e.Graph.Hostile(i)))
		}
		last = e.Graph
	}
	width := func(largest int) uint { return uint(bits.Len(uint(largest))) }
	l.clockBits, l.degreeBits = width(episodes[0].Rounds-1), width(l.maxDegree)
	l.sumBits, l.countBits = width(2*l.maxDegree), width(l.agents)
	for l.maxDegree < 128 && l.depth < kernel.MaxDepth && l.word(l.depth+1) <= 64 { // pack sums in bytes
		l.depth++
	}
	return l
}

// word returns the position of a lag's word.
func (l *layout) word(lag int) uint {
	return l.clockBits + 1 + 2*l.degreeBits + uint(lag)*(1+2*l.sumBits+l.countBits)
}

// field locates a built-in column. For a mean over senders it is the sum.
func (l *layout) field(c Column, horizon int) kernel.Field {
	at := func(shift, width uint, scale, offset float64) kernel.Field {
		return kernel.Field{Shift: uint64(shift), Mask: 1<<width - 1, Scale: scale, Offset: offset}
	}
	word := l.word(c.lag)
	switch c.kind {
	case clock:
		return at(0, l.clockBits, 1/float64(horizon), 0)
	case first:
		return at(l.clockBits, 1, 2, -1)
	case friendlyDegree:
		return at(l.clockBits+1, l.degreeBits, 1, 0)
	case hostileDegree:
		return at(l.clockBits+1+l.degreeBits, l.degreeBits, 1, 0)
	case own:
		return at(word, 1, 2, -1)
	case friendlySum, friendlyMean:
		return at(word+1, l.sumBits, 1, -float64(l.maxDegree))
	case hostileSum, hostileMean:
		return at(word+1+l.sumBits, l.sumBits, 1, -float64(l.maxDegree))
	default: // mean
		return at(word+1+2*l.sumBits, l.countBits, 2/float64(l.agents), -1)
	}
}

// divisor returns the degree that a mean over senders is divided by.
func (c Column) divisor() (Column, bool) {
	if c.kind == friendlyMean {
		return FriendlyDegree, true
	}
	return HostileDegree, c.kind == hostileMean
}

// mask selects the bits that columns depend on, and always t and s(t), which
// scoring needs. It reports false if a column is not in the keys.
func (l *layout) mask(columns []Column) (mask uint64, packed bool) {
	include := func(c Column) {
		f := l.field(c, 1)
		mask |= f.Mask << f.Shift
	}
	include(Clock)
	include(Own)
	for _, c := range columns {
		if !c.Builtin() || c.lag >= l.depth {
			return 0, false
		}
		include(c)
		if degree, ok := c.divisor(); ok {
			include(degree)
		}
	}
	return mask, l.depth > 0
}

// pack sets keys[t·N+i] for every transition of e. ups is scratch, one per agent.
func (l *layout) pack(keys, ups []uint64, e *data.Episode) {
	n := e.Agents
	width, low := l.word(1)-l.word(0), l.word(0)
	history := uint64(1)<<(uint(l.depth)*width) - 1
	for from := 0; from < e.Rounds; from += 8 {
		// Byte k of ups[j] is 1 if agent j held +1 in state from+k, so that one
		// addition per tie counts eight rounds.
		rounds := min(8, e.Rounds-from)
		var counts [8]uint64
		clear(ups)
		for k := range rounds {
			for j, s := range e.State(from + k) {
				up := uint64(s+1) >> 1
				ups[j] |= up << (8 * k & 63)
				counts[k] += up
			}
			counts[k] <<= 1 + 2*l.sumBits
		}
		for i := range n {
			friendly, dPlus, hostile, dMinus := l.sums(ups, e.Graph, i)
			fixed := (uint64(e.States[i]+1)>>1 | dPlus<<1 | dMinus<<(1+l.degreeBits)) << l.clockBits
			self := ups[i]
			var words uint64
			if from > 0 {
				words = keys[(from-1)*n+i] >> low
			}
			for k, count := range counts[:rounds] {
				word := self&1 | friendly&255<<1 | hostile&255<<((1+l.sumBits)&63) | count
				if from+k == 0 { // state 0 stands in for the earlier ones
					words = word<<width | word
				}
				words = (words<<(width&63) | word) & history
				keys[(from+k)*n+i] = words<<(low&63) | fixed | uint64(from+k)
				self, friendly, hostile = self>>8, friendly>>8, hostile>>8
			}
		}
	}
}

// sums returns h + maxDegree for eight rounds, a byte each, and the degree, for
// friendly and for hostile senders.
func (l *layout) sums(ups []uint64, g *data.Graph, i int) (friendly, dPlus, hostile, dMinus uint64) {
	if g == nil {
		return 0, 0, 0, 0
	}
	over := func(senders []int32) (sum, degree uint64) {
		sum = uint64(l.maxDegree-len(senders)) * 0x0101010101010101
		for _, j := range senders {
			sum += 2 * ups[j]
		}
		return sum, uint64(len(senders))
	}
	friendly, dPlus = over(g.Friendly(i))
	hostile, dMinus = over(g.Hostile(i))
	return friendly, dPlus, hostile, dMinus
}
