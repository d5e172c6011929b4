package chart

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/agentdyn/agentdyn/internal/sketch"
)

// frame is a panel being measured and drawn.
type frame struct {
	Panel
	page   *sketch.Sketch
	x, y   *scale
	styles []Style // of each mark
	legend legend

	values    int // that can be drawn
	dropped   int // missing, infinite or negative on a log axis
	outside   int // beyond a fixed range
	skipped   int // raster cells thinner than a pixel
	unbounded int // intervals with a missing bound

	lanes     map[string][]string // the labels of the marks that share each row
	sideWidth float64             // of the text right of the rows
	labels    []rect              // taken by Text marks
}

func (f *frame) area() rect { return box(f.x.from, f.y.to, f.x.to, f.y.from) }

func (f *frame) at(x, y float64) point { return pt(f.x.at(x), f.y.at(y)) }

func (f *frame) holds(x, y float64) bool { return f.x.holds(x) && f.y.holds(y) }

// include counts one value, at x with the given heights, and makes room for it.
func (f *frame) include(x float64, ys ...float64) {
	if slices.ContainsFunc(ys, func(y float64) bool { return !f.holds(x, y) }) {
		f.dropped++
		return
	}
	f.values++
	f.x.include(x)
	f.y.include(ys...)
}

// shows reports whether p is inside the axes, and counts it if not.
func (f *frame) shows(p point) bool {
	_, offX := f.x.clamp(p.X)
	_, offY := f.y.clamp(p.Y)
	if offX || offY {
		f.outside++
	}
	return !offX && !offY
}

// sameLength checks that each column has n values.
func sameLength(n int, columns ...[]float64) error {
	for _, c := range columns {
		if len(c) != n {
			return fmt.Errorf("its slices have %d and %d values; they must match", n, len(c))
		}
	}
	return nil
}

// stretches splits the indices of xs into runs that can be joined: at gaps, and
// between zero and the rest of a log axis.
func (f *frame) stretches(xs []float64, ys ...[]float64) [][]int {
	var runs [][]int
	open := false
	for i, x := range xs {
		if slices.ContainsFunc(ys, func(y []float64) bool { return !f.holds(x, y[i]) }) {
			open = false
			continue
		}
		if !open || f.x.apart(x) != f.x.apart(xs[i-1]) {
			runs, open = append(runs, nil), true
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], i)
	}
	return runs
}

func (f *frame) clipper() *draw.Canvas {
	a := f.area()
	ends := toVG([]point{pt(a.X0, a.Y0), pt(a.X1, a.Y1)})
	return &draw.Canvas{Rectangle: vg.Rectangle{Min: ends[0], Max: ends[1]}}
}

func toVG(points []point) []vg.Point {
	out := make([]vg.Point, len(points))
	for i, p := range points {
		out[i] = vg.Point{X: vg.Length(p.X), Y: vg.Length(p.Y)}
	}
	return out
}

func fromVG(points []vg.Point) []point {
	out := make([]point, len(points))
	for i, p := range points {
		out[i] = pt(float64(p.X), float64(p.Y))
	}
	return out
}

// line strokes the part of a path that is inside the axes.
func (f *frame) line(pen sketch.Pen, points ...point) {
	for _, part := range f.clipper().ClipLinesXY(toVG(points)) {
		f.page.Line(pen, fromVG(part)...)
	}
}

// fill paints the part of a polygon that is inside the axes.
func (f *frame) fill(pen sketch.Pen, points ...point) {
	f.page.Polygon(pen, fromVG(f.clipper().ClipPolygonXY(toVG(points)))...)
}

// interval draws lo to hi along s, at the page coordinate across. An end beyond
// the axis becomes an arrow.
func (f *frame) interval(pen sketch.Pen, s *scale, lo, hi, across float64) {
	if math.IsNaN(lo) || math.IsNaN(hi) {
		return
	}
	place := pt
	if s.vertical {
		place = func(along, across float64) point { return pt(across, along) }
	}
	var ends []point
	for _, v := range []float64{lo, hi} {
		end, cut := s.clamp(s.at(v))
		if cut {
			back := end + math.Copysign(6, end-s.at(v))
			f.page.Polygon(sketch.Pen{Color: pen.Color}, place(end, across), place(back, across-3.5), place(back, across+3.5))
			end = back
		}
		ends = append(ends, place(end, across))
	}
	f.page.Line(pen, ends...)
}

// includeInterval makes room for bounds, and counts a pair that cannot be drawn.
func (f *frame) includeInterval(s *scale, lo, hi float64) error {
	if lo > hi {
		return fmt.Errorf("an interval runs from %g down to %g; give lower and upper bounds", lo, hi)
	}
	if math.IsNaN(lo) || math.IsNaN(hi) {
		f.unbounded++
		return nil
	}
	s.include(lo, hi)
	return nil
}
