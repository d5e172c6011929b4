// Package sketch records a drawing as a list of paths and renders it to PNG,
// SVG or PDF through gonum/plot's canvases. Text becomes outlines, so all three
// formats look alike and need no installed font.
//
// Coordinates are CSS pixels from the top left corner. The package avoids
// gonum.org/v1/plot itself, whose initialisers link twelve fonts and every
// back end into each notebook cell.
package sketch

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Point is a position.
type Point struct{ X, Y float64 }

// Rect is a box whose top left corner is (X0, Y0).
type Rect struct{ X0, Y0, X1, Y1 float64 }

// Corners lists the corners clockwise.
func (r Rect) Corners() []Point {
	return []Point{{r.X0, r.Y0}, {r.X1, r.Y0}, {r.X1, r.Y1}, {r.X0, r.Y1}}
}

// Pen is how a path is painted: stroked if Width is positive, otherwise filled.
type Pen struct {
	Color color.NRGBA
	Width float64
	Dash  []float64
}

// Drawer draws itself on a gonum/plot canvas, as *plot.Plot does.
type Drawer interface{ Draw(draw.Canvas) }

// Sketch is a recorded drawing on a white page.
type Sketch struct {
	Width, Height float64

	strokes []stroke
	guests  []guest
	missing []rune
}

type stroke struct {
	path vg.Path
	pen  Pen
}

type guest struct {
	drawer Drawer
	box    Rect
}

// vg gives p on a canvas whose origin is the page's top left and whose y rises.
func (p Point) vg() vg.Point { return vg.Point{X: vg.Length(p.X), Y: vg.Length(-p.Y)} }

func trace(points []Point) vg.Path {
	path := make(vg.Path, 0, len(points)+1)
	path.Move(points[0].vg())
	for _, p := range points[1:] {
		path.Line(p.vg())
	}
	return path
}

// Line strokes an open path.
func (s *Sketch) Line(pen Pen, points ...Point) {
	if len(points) > 1 {
		s.strokes = append(s.strokes, stroke{trace(points), pen})
	}
}

// Polygon strokes or fills a closed path.
func (s *Sketch) Polygon(pen Pen, points ...Point) {
	if len(points) > 2 {
		path := trace(points)
		path.Close()
		s.strokes = append(s.strokes, stroke{path, pen})
	}
}

// Box fills a rectangle.
func (s *Sketch) Box(fill color.NRGBA, r Rect) { s.Polygon(Pen{Color: fill}, r.Corners()...) }

// Circle strokes or fills a circle, as a polygon fine enough for a marker.
func (s *Sketch) Circle(pen Pen, centre Point, radius float64) {
	points := make([]Point, 12+4*int(min(radius, 20)))
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(points)))
		points[i] = Point{centre.X + radius*cos, centre.Y + radius*sin}
	}
	s.Polygon(pen, points...)
}

// Embed lets d draw itself inside box each time the sketch is rendered.
// It draws d once now, to find its failures and missing glyphs.
func (s *Sketch) Embed(d Drawer, box Rect) error {
	s.guests = append(s.guests, guest{d, box})
	trial := Sketch{Width: s.Width, Height: box.Y1, guests: s.guests}
	return trial.replay(newSVG(&trial), s.miss)
}

// replay paints the sketch on c and turns a panic into an error.
func (s *Sketch) replay(c vg.Canvas, miss func(rune)) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("drawing failed: %v", r)
		}
	}()
	c.Push()
	c.Translate(vg.Point{Y: vg.Length(s.Height)})
	for _, st := range s.strokes {
		st.paint(c)
	}
	c.Pop()
	for _, g := range s.guests {
		g.drawer.Draw(draw.Canvas{Canvas: outliner{c, miss}, Rectangle: vg.Rectangle{
			Min: Point{g.box.X0, g.box.Y1 - s.Height}.vg(),
			Max: Point{g.box.X1, g.box.Y0 - s.Height}.vg(),
		}})
	}
	return nil
}

func (st stroke) paint(c vg.Canvas) {
	c.SetColor(st.pen.Color)
	if st.pen.Width <= 0 {
		c.Fill(st.path)
		return
	}
	var dash []vg.Length
	for _, d := range st.pen.Dash {
		dash = append(dash, vg.Length(d))
	}
	c.SetLineWidth(vg.Length(st.pen.Width))
	c.SetLineDash(dash, 0)
	c.Stroke(st.path)
}
