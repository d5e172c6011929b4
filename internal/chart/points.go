package chart

import (
	"cmp"
	"errors"
	"slices"

	"github.com/agentdyn/agentdyn/internal/sketch"
)

// Points are markers, with optional intervals given as bounds, not offsets.
// A bound beyond the axis, or infinite, ends in an arrow.
type Points struct {
	Label              string
	X, Y               []float64
	XLo, XHi, YLo, YHi []float64
	Style              Style
}

func (m Points) key() (string, Style) { return m.Label, m.Style }

func (m Points) measure(f *frame) error {
	if err := sameLength(len(m.X), m.Y); err != nil {
		return err
	}
	for i, x := range m.X {
		f.include(x, m.Y[i])
	}
	return errors.Join(m.measureBounds(f, f.x, m.XLo, m.XHi), m.measureBounds(f, f.y, m.YLo, m.YHi))
}

func (m Points) measureBounds(f *frame, s *scale, lo, hi []float64) error {
	if len(lo)+len(hi) == 0 {
		return nil
	}
	err := sameLength(len(m.X), lo, hi)
	for i := 0; i < len(m.X) && err == nil; i++ {
		if f.holds(m.X[i], m.Y[i]) {
			err = f.includeInterval(s, lo[i], hi[i])
		}
	}
	return err
}

func (m Points) draw(f *frame, s Style) {
	var shown []point
	for i, x := range m.X {
		p := f.at(x, m.Y[i])
		if !f.holds(x, m.Y[i]) || !f.shows(p) {
			continue
		}
		if len(m.XLo) > 0 {
			f.interval(s.solidPen(1.2), f.x, m.XLo[i], m.XHi[i], p.Y)
		}
		if len(m.YLo) > 0 {
			f.interval(s.solidPen(1.2), f.y, m.YLo[i], m.YHi[i], p.X)
		}
		shown = append(shown, p)
	}
	for _, p := range shown {
		s.marker(f.page, p)
	}
}

func (Points) swatch(page *sketch.Sketch, at point, s Style) {
	s.Size, s.Alpha = min(max(s.Size, 3.4), 5), 0
	s.marker(page, at)
}

// Align says which part of a text lies at its position.
type Align int

// The alignments.
const (
	Centre Align = iota
	Left
	Right
)

// Text is a label at a data position, moved right by DX and up by DY pixels.
// It is kept inside the panel, and steps aside from an earlier Text.
type Text struct {
	X, Y   float64
	Text   string
	Align  Align
	DX, DY float64
	Style  Style
}

func (m Text) key() (string, Style) { return "", m.Style.over(Style{Color: Ink}) }

func (m Text) measure(f *frame) error {
	f.include(m.X, m.Y)
	return nil
}

func (m Text) draw(f *frame, s Style) {
	p := f.at(m.X, m.Y)
	if !f.holds(m.X, m.Y) || !f.shows(p) {
		return
	}
	t := sketch.Type{Size: cmp.Or(s.Size, 11), Color: s.tint(1)}
	lines := t.Wrap(m.Text, f.x.length())
	w, h := t.Widest(lines), height(t, lines)-2
	align := map[Align]float64{Centre: 0.5, Right: 1}[m.Align]
	a := f.area()
	left := max(min(p.X+m.DX-align*w, a.X1-w), a.X0)
	var b rect
	for _, shift := range []float64{0, -1, 1, -2, 2, -3, 3, 0} {
		top := max(min(p.Y-m.DY-h/2+shift*h, a.Y1-h), a.Y0)
		b = box(left, top, left+w, top+h)
		if !slices.ContainsFunc(f.labels, func(o rect) bool { return b.X0 < o.X1 && o.X0 < b.X1 && b.Y0+0.5 < o.Y1 && o.Y0+0.5 < b.Y1 }) {
			break
		}
	}
	f.labels = append(f.labels, b)
	f.page.Text(t, pt(left+align*w, b.Y0+h/2), align, lines...)
}

func (Text) swatch(*sketch.Sketch, point, Style) {}
