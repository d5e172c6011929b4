package chart

import (
	"cmp"

	"github.com/agentdyn/agentdyn/internal/sketch"
)

// Line joins points in order. It breaks at a NaN.
type Line struct {
	Label string
	X, Y  []float64
	Steps bool // hold each Y until the next X
	Style Style
}

func (m Line) key() (string, Style) { return m.Label, m.Style }

func (m Line) measure(f *frame) error {
	if err := sameLength(len(m.X), m.Y); err != nil {
		return err
	}
	for i, x := range m.X {
		f.include(x, m.Y[i])
	}
	return nil
}

func (m Line) draw(f *frame, s Style) {
	for _, run := range f.stretches(m.X, m.Y) {
		var points []point
		for _, i := range run {
			p := f.at(m.X[i], m.Y[i])
			f.shows(p)
			if m.Steps && len(points) > 0 {
				points = append(points, pt(p.X, points[len(points)-1].Y))
			}
			points = append(points, p)
		}
		pen := s.pen()
		if p := points[0]; len(points) == 1 { // a lone value shows as a short dash
			points, pen.Dash = []point{pt(p.X-loneWidth, p.Y), pt(p.X+loneWidth, p.Y)}, nil
		}
		f.line(pen, points...)
	}
}

func (Line) swatch(page *sketch.Sketch, at point, s Style) {
	s.Alpha = max(cmp.Or(s.Alpha, 1), 0.6)
	lineSwatch(page, at, s.pen())
}

const (
	loneWidth = 6.0
	bandAlpha = 0.18
)

// Band shades from Lo to Hi. Bands inside each other make a fan.
type Band struct {
	Label     string
	X, Lo, Hi []float64
	Style     Style
}

func (m Band) key() (string, Style) { return m.Label, m.Style }

func (m Band) measure(f *frame) error {
	if err := sameLength(len(m.X), m.Lo, m.Hi); err != nil {
		return err
	}
	for i, x := range m.X {
		f.include(x, m.Lo[i], m.Hi[i])
	}
	return nil
}

func (m Band) draw(f *frame, s Style) {
	for _, run := range f.stretches(m.X, m.Lo, m.Hi) {
		points := make([]point, 2*len(run))
		for k, i := range run {
			points[k], points[len(points)-1-k] = f.at(m.X[i], m.Lo[i]), f.at(m.X[i], m.Hi[i])
			_ = f.shows(points[k]) && f.shows(points[len(points)-1-k]) // counts a cut pair once
		}
		if len(run) == 1 {
			points = box(points[0].X-loneWidth, points[0].Y, points[0].X+loneWidth, points[1].Y).Corners()
		}
		f.fill(sketch.Pen{Color: s.tint(bandAlpha)}, points...)
	}
}

func (Band) swatch(page *sketch.Sketch, at point, s Style) {
	page.Box(s.tint(bandAlpha), swatchBox(at))
}

// Segments joins (X0, Y0) to (X1, Y1), pair by pair: the links of a graph or tree.
type Segments struct {
	Label          string
	X0, Y0, X1, Y1 []float64
	Style          Style
}

func (m Segments) key() (string, Style) { return m.Label, m.Style }

func (m Segments) measure(f *frame) error {
	if err := sameLength(len(m.X0), m.Y0, m.X1, m.Y1); err != nil {
		return err
	}
	for i := range m.X0 {
		f.include(m.X0[i], m.Y0[i])
		f.include(m.X1[i], m.Y1[i])
	}
	return nil
}

func (m Segments) draw(f *frame, s Style) {
	s.Width = cmp.Or(s.Width, 1)
	for i := range m.X0 {
		if f.holds(m.X0[i], m.Y0[i]) && f.holds(m.X1[i], m.Y1[i]) {
			from, to := f.at(m.X0[i], m.Y0[i]), f.at(m.X1[i], m.Y1[i])
			f.shows(from)
			f.shows(to)
			f.line(s.pen(), from, to)
		}
	}
}

func (Segments) swatch(page *sketch.Sketch, at point, s Style) {
	s.Width = cmp.Or(s.Width, 1)
	Line{}.swatch(page, at, s)
}
