package surrogate

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/agentdyn/agentdyn/internal/kernel"
)

// tally counts a group's transitions by the bits of their keys under mask. Rows
// are in order of first appearance, whichever wider tally they were merged
// from, and are padded to whole blocks with empty copies of the first.
type tally struct {
	mask   uint64
	keys   []uint64
	counts []uint64 // trials in the low half, and in the high half those that went to +1
}

// counter is the hash table that builds a tally.
type counter struct {
	slots        []uint32 // a row number plus one, or 0
	shift        uint
	keys, counts []uint64
	rows         int
}

var counters = sync.Pool{New: func() any { return new(counter) }}

func newCounter(most int) *counter {
	c := counters.Get().(*counter)
	size := bits.Len(uint(3 * most))
	c.slots, c.keys, c.counts = resize(c.slots, 1<<size), resize(c.keys, most+kernel.Block), resize(c.counts, most+kernel.Block)
	clear(c.slots)
	c.shift, c.rows = uint(64-size), 0
	return c
}

func resize[T any](x []T, n int) []T { return slices.Grow(x[:0], n)[:n] }

func (c *counter) add(keys, counts []uint64, mask uint64) {
	slots, rowKeys, rowCounts, rows := c.slots, c.keys, c.counts, c.rows
	for k, key := range keys {
		key &= mask
		slot := key * 0x9E3779B97F4A7C15 >> (c.shift & 63)
		for slots[slot] != 0 && rowKeys[slots[slot]-1] != key {
			slot = (slot + 1) & uint64(len(slots)-1)
		}
		if row := slots[slot]; row != 0 {
			rowCounts[row-1] += counts[k]
			continue
		}
		rowKeys[rows], rowCounts[rows] = key, counts[k]
		rows++
		slots[slot] = uint32(rows)
	}
	c.rows = rows
}

func (c *counter) finish(mask uint64) *tally {
	defer counters.Put(c)
	for ; c.rows%kernel.Block != 0; c.rows++ {
		c.keys[c.rows], c.counts[c.rows] = c.keys[0], 0
	}
	return &tally{mask, slices.Clone(c.keys[:c.rows]), slices.Clone(c.counts[:c.rows])}
}

// tally returns the group's transitions collapsed for columns, or nil if they
// cannot be packed.
func (g *group) tally(columns []Column) *tally {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.layout == nil {
		g.layout = newLayout(g.episodes)
	}
	mask, packed := g.layout.mask(columns)
	if !packed || g.transitions() >= 1<<30 {
		return nil
	}
	if g.tallies == nil {
		g.tallies = []*tally{g.tallyAll()}
	}
	source := g.tallies[0]
	for _, t := range g.tallies {
		if t.mask == mask {
			return t
		}
		if t.mask&mask == mask && len(t.keys) < len(source.keys) {
			source = t
		}
	}
	c := newCounter(len(source.keys))
	c.add(source.keys, source.counts, mask)
	g.tallies = append(g.tallies, c.finish(mask))
	return g.tallies[len(g.tallies)-1]
}

func (g *group) transitions() int {
	return len(g.episodes) * g.episodes[0].Agents * g.episodes[0].Rounds
}

func (g *group) tallyAll() *tally {
	const everything = 1<<64 - 1
	c, agents := newCounter(g.transitions()), g.episodes[0].Agents
	keys, ups := make([]uint64, agents*g.episodes[0].Rounds), make([]uint64, agents)
	counts := make([]uint64, len(keys))
	for _, e := range g.episodes {
		g.layout.pack(keys, ups, e)
		for k, next := range e.States[agents:] {
			counts[k] = countOf(next)
		}
		c.add(keys, counts, everything)
	}
	return c.finish(everything)
}
