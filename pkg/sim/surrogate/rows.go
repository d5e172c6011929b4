package surrogate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/kernel"
	"github.com/agentdyn/agentdyn/internal/logit"
)

// maxValue keeps sums of squares far from overflow, and logits within float32.
const maxValue = 1e9

// rows is one group's design matrix: the constant, then some columns. Where it
// can, it stays packed in a tally and is unpacked a chunk at a time, which is
// quicker than reading it from memory. Otherwise it is stored whole.
type rows struct {
	cols   int
	counts []uint64 // as in a tally

	keys     []uint64
	fields   []kernel.Field
	divisors []divisor

	whole []float64
}

// divisor is the degree that turns a column of sums into means.
type divisor struct {
	col    int
	degree kernel.Field
}

var upField, totalField = []kernel.Field{{Shift: 32, Mask: 1<<32 - 1, Scale: 1}}, []kernel.Field{{Mask: 1<<32 - 1, Scale: 1}}

// countOf is the count of one transition to the given opinion.
func countOf(next int8) uint64 { return uint64(next+1)<<31 | 1 }

func (s *Sample) rows(columns []Column, horizon int) ([]*rows, error) {
	all := make([]*rows, len(s.groups))
	for k, g := range s.groups {
		var err error
		if all[k], err = g.rows(columns, horizon, s.from, s.to); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// rows returns the group's transitions from the states in [from, to); to of 0 means all.
func (g *group) rows(columns []Column, horizon, from, to int) (*rows, error) {
	to = lastRound(g.episodes[0], to)
	t := g.tally(columns)
	if t == nil {
		return g.plainRows(columns, horizon, from, to)
	}
	r := &rows{cols: 1 + len(columns), counts: t.counts, keys: t.keys, fields: []kernel.Field{{Offset: 1}}}
	for j, c := range columns {
		r.fields = append(r.fields, g.layout.field(c, horizon))
		if degree, ok := c.divisor(); ok {
			r.divisors = append(r.divisors, divisor{1 + j, g.layout.field(degree, horizon)})
		}
	}
	if from > 0 || to < g.episodes[0].Rounds {
		r.narrow(g.layout.field(Clock, horizon).Mask, from, to)
	}
	return r, nil
}

// narrow keeps the rows whose round, the bits under mask, is in [from, to).
func (r *rows) narrow(mask uint64, from, to int) {
	var keys, counts []uint64
	for i, key := range r.keys {
		if t := int(key & mask); from <= t && t < to {
			keys, counts = append(keys, key), append(counts, r.counts[i])
		}
	}
	for len(keys)%kernel.Block != 0 {
		keys, counts = append(keys, keys[0]), append(counts, 0)
	}
	r.keys, r.counts = keys, counts
}

func newWholeRows(n, cols int) *rows {
	n = (n + kernel.Block - 1) &^ (kernel.Block - 1)
	return &rows{cols: cols, counts: make([]uint64, n), whole: make([]float64, n*cols)}
}

// plainRows has one row per transition, straight from the columns' definitions.
func (g *group) plainRows(columns []Column, horizon, from, to int) (*rows, error) {
	agents := g.episodes[0].Agents
	r, row := newWholeRows(len(g.episodes)*agents*(to-from), 1+len(columns)), 0
	at := func(row, col int) *float64 { return &r.whole[kernel.Index(row, col, r.cols)] }
	for _, e := range g.episodes {
		err := eachTransition(e, from, to, func(v *View, next int8) error {
			*at(row, 0), r.counts[row] = 1, countOf(next)
			for j := range columns {
				c, x := &columns[j], at(row, 1+j)
				if c.kind == static && v.Round() > from {
					*x = *at(row-agents, 1+j)
				} else if *x = c.at(v, horizon); !(math.Abs(*x) <= maxValue) {
					return input.Errorf("column %q is %v in episode %q, round %d, agent %d; return a number within ±%g", c, *x, e.ID, v.Round(), v.Index, maxValue)
				}
			}
			row++
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for ; row < len(r.counts); row++ {
		for j := range r.cols {
			*at(row, j) = *at(0, j)
		}
	}
	return r, nil
}

// inverses holds 1/max(d, 1) for every degree that a key can hold.
var inverses = func() (table [128]float64) {
	for d := range table {
		table[d] = 1 / float64(max(d, 1))
	}
	return table
}()

// chunk returns the rows from first up to end, using the memory of into.
func (r *rows) chunk(into logit.Chunk, first, end int) logit.Chunk {
	n := end - first
	c := logit.Chunk{X: into.X[:n*r.cols], Up: into.Up[:n], Total: into.Total[:n]}
	kernel.Unpack(c.Up, r.counts[first:end], upField)
	kernel.Unpack(c.Total, r.counts[first:end], totalField)
	if r.whole != nil {
		c.X = r.whole[first*r.cols : end*r.cols]
		return c
	}
	kernel.Unpack(c.X, r.keys[first:end], r.fields)
	for _, d := range r.divisors {
		shift, mask := d.degree.Shift&63, d.degree.Mask&127
		for block := 0; block < n; block += kernel.Block {
			x := (*[kernel.Block]float64)(c.X[kernel.Index(block, d.col, r.cols):])
			for i, key := range (*[kernel.Block]uint64)(r.keys[first+block:]) {
				x[i] *= inverses[key>>shift&mask]
			}
		}
	}
	return c
}

// designOf stacks the rows of one or more groups.
func designOf(groups []*rows) logit.Design { return designIn(chunkMemory(groups[0].cols), groups) }

func chunkMemory(cols int) logit.Chunk {
	memory := make([]float64, (cols+2)*logit.ChunkRows)
	return logit.Chunk{Up: memory, Total: memory[logit.ChunkRows:], X: memory[2*logit.ChunkRows:]}
}

// designIn is designOf with memory that designs read one at a time may share.
func designIn(into logit.Chunk, groups []*rows) logit.Design {
	return logit.Design{Cols: groups[0].cols, Chunks: func(yield func(logit.Chunk) bool) {
		for _, r := range groups {
			for first := 0; first < len(r.counts); first += logit.ChunkRows {
				if !yield(r.chunk(into, first, min(first+logit.ChunkRows, len(r.counts)))) {
					return
				}
			}
		}
	}}
}

// survey gathers the counts of a design and the ranges of its columns.
type survey struct {
	up, total float64
	columns   []kernel.Range // the constant first
}

func newSurvey(columns int) *survey {
	return &survey{columns: slices.Repeat([]kernel.Range{kernel.EmptyRange()}, 1+columns)}
}

func (s *survey) add(c logit.Chunk) {
	kernel.Widen(s.columns, c.X)
	s.up, s.total = s.up+floats.Sum(c.Up), s.total+floats.Sum(c.Total)
}

func (s *survey) ranges() [][2]float64 {
	ranges := make([][2]float64, len(s.columns)-1)
	for j := range ranges {
		ranges[j] = s.columns[1+j].Limits()
	}
	return ranges
}
