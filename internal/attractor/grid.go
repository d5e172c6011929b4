package attractor

import (
	"iter"
	"math"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/simple"
)

// grid shows a field to gonum as a weighted graph, with node y·n + x for each cell.
type grid struct{ Field }

func (f Field) cell(id int64) Cell { return Cell{int(id) % len(f), int(id) / len(f)} }

// around yields the up to eight neighbours of c.
func (f Field) around(c Cell) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		for y := max(c.Y-1, 0); y <= min(c.Y+1, len(f)-1); y++ {
			for x := max(c.X-1, 0); x <= min(c.X+1, len(f)-1); x++ {
				if (x != c.X || y != c.Y) && !yield(Cell{x, y}) {
					return
				}
			}
		}
	}
}

func (g grid) From(id int64) graph.Nodes {
	nodes := make([]graph.Node, 0, 8)
	for c := range g.around(g.cell(id)) {
		nodes = append(nodes, simple.Node(c.Y*len(g.Field)+c.X))
	}
	return iterator.NewOrderedNodes(nodes)
}

func (g grid) Edge(from, to int64) graph.Edge {
	return simple.Edge{F: simple.Node(from), T: simple.Node(to)}
}

func (g grid) Weight(from, to int64) (float64, bool) {
	a, b := g.cell(from), g.cell(to)
	return g.at(b) * math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)), true
}
