package attractor

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"
)

const (
	blurCells  = 2.0 // σ
	ceiling    = 8.0
	maxCentres = 4
	window     = 8 // a centre is the lowest cell of a window this wide
	separation = 4 // cells between centres
)

// Box is a rectangle in the plane of the first two components.
type Box struct{ X0, X1, Y0, Y1 float64 }

// Bounds encloses the first two coordinates of points with 5% to spare on each side.
func Bounds(points [][]float64) Box {
	b := Box{math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)}
	for _, p := range points {
		b = Box{min(b.X0, p[0]), max(b.X1, p[0]), min(b.Y0, p[1]), max(b.Y1, p[1])}
	}
	dx, dy := max(0.05*(b.X1-b.X0), 1e-9), max(0.05*(b.Y1-b.Y0), 1e-9)
	return Box{b.X0 - dx, b.X1 + dx, b.Y0 - dy, b.Y1 + dy}
}

// Field is a square grid, indexed [y][x].
type Field [][]float64

// Cell is a place on a [Field].
type Cell struct{ X, Y int }

func newField(n int) Field { return slices.Collect(slices.Chunk(make([]float64, n*n), n)) }

// Potential is V = −ln(ρ + ε) on an n × n grid over box, which holds the points.
// ρ is their histogram, blurred and summing to 1, and ε is 0.1·max(least
// positive ρ, 1e-9). V is shifted to a minimum of 0 and capped at 8.
func Potential(points [][]float64, box Box, n int) Field {
	v := newField(n)
	for _, p := range points {
		x, y := (p[0]-box.X0)/(box.X1-box.X0), (p[1]-box.Y0)/(box.Y1-box.Y0)
		v[min(int(y*float64(n)), n-1)][min(int(x*float64(n)), n-1)]++
	}
	v = v.blurTransposed().blurTransposed()
	all := slices.Concat(v...)
	total := floats.Sum(all)
	epsilon := 0.1 * max(slices.Min(slices.DeleteFunc(slices.Clone(all), func(c float64) bool { return c == 0 }))/total, 1e-9)
	peak := slices.Max(all)/total + epsilon
	for _, row := range v {
		for x := range row {
			row[x] = min(math.Log(peak/(row[x]/total+epsilon)), ceiling)
		}
	}
	return v
}

// blurTransposed blurs each row with a Gaussian cut at 4σ, replicating the edges.
func (f Field) blurTransposed() Field {
	out := newField(len(f))
	for offset := -int(4 * blurCells); offset <= int(4*blurCells); offset++ {
		weight := math.Exp(-float64(offset*offset) / (2 * blurCells * blurCells))
		for y, row := range f {
			for x := range row {
				out[x][y] += weight * row[min(max(x+offset, 0), len(row)-1)]
			}
		}
	}
	return out
}

func (f Field) at(c Cell) float64 { return f[c.Y][c.X] }

// Centres returns up to four of the lowest local minima below the cap, at least four cells apart.
func (f Field) Centres() (centres []Cell) {
	var minima []Cell
	for y, row := range f {
		for x, v := range row {
			lowest := v < ceiling
			for _, near := range f[max(y-window/2, 0):min(y+window/2, len(f))] {
				lowest = lowest && v <= slices.Min(near[max(x-window/2, 0):min(x+window/2, len(f))])
			}
			if lowest {
				minima = append(minima, Cell{x, y})
			}
		}
	}
	slices.SortStableFunc(minima, func(a, b Cell) int { return cmp.Compare(f.at(a), f.at(b)) })
	for _, c := range minima {
		crowded := func(o Cell) bool { return math.Hypot(float64(c.X-o.X), float64(c.Y-o.Y)) < separation }
		if len(centres) < maxCentres && !slices.ContainsFunc(centres, crowded) {
			centres = append(centres, c)
		}
	}
	return centres
}

// Barriers returns two means over the pairs of centres. vStar is the highest V
// on the cheapest path, where entering a cell costs its V (×√2 diagonally).
// saddle is the least that any path must climb to, and so is never higher.
func (f Field) Barriers(centres []Cell) (vStar, saddle float64) {
	n, pairs := len(f), 0.0
	id := func(c Cell) int64 { return int64(c.Y*n + c.X) }
	for i := 1; i < len(centres); i++ {
		cheapest := path.DijkstraFrom(simple.Node(id(centres[i])), grid{f})
		for _, to := range centres[:i] {
			route, _ := cheapest.To(id(to))
			highest := 0.0
			for _, node := range route {
				highest = max(highest, f.at(f.cell(node.ID())))
			}
			vStar, saddle, pairs = vStar+highest, saddle+f.saddle(centres[i], to), pairs+1
		}
	}
	return vStar / pairs, saddle / pairs
}

// saddle finds the least level at which a flood from a reaches b.
func (f Field) saddle(a, b Cell) float64 {
	levels := slices.Compact(slices.Sorted(slices.Values(slices.Concat(f...))))
	at, _ := slices.BinarySearchFunc(levels, 0, func(level float64, _ int) int {
		wet := newField(len(f))
		for queue := []Cell{a}; len(queue) > 0 && f.at(a) <= level; queue = queue[1:] {
			if queue[0] == b {
				return 1
			}
			for c := range f.around(queue[0]) {
				if wet.at(c) == 0 && f.at(c) <= level {
					wet[c.Y][c.X], queue = 1, append(queue, c)
				}
			}
		}
		return -1
	})
	return levels[at]
}
