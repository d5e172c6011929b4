package chart

import (
	"math"

	"github.com/agentdyn/agentdyn/internal/sketch"
)

// HLine is a level across the panel. Like [VLine], [Diagonal] and [Span], it
// has the [Reference] style by default.
type HLine struct {
	Label string
	Y     float64
	Style Style
}

func (m HLine) key() (string, Style) { return m.Label, m.Style.over(Reference) }

func (m HLine) measure(f *frame) error { return f.includeLevel(f.y, m.Y) }

func (m HLine) draw(f *frame, s Style) {
	f.drawLevel(f.y, m.Y, s)
}

func (HLine) swatch(page *sketch.Sketch, at point, s Style) { lineSwatch(page, at, s.pen()) }

// VLine is a vertical line through the panel.
type VLine struct {
	Label string
	X     float64
	Style Style
}

func (m VLine) key() (string, Style) { return m.Label, m.Style.over(Reference) }

func (m VLine) measure(f *frame) error { return f.includeLevel(f.x, m.X) }

func (m VLine) draw(f *frame, s Style) {
	f.drawLevel(f.x, m.X, s)
}

func (VLine) swatch(page *sketch.Sketch, at point, s Style) {
	page.Line(s.pen(), pt(at.X, at.Y-7), pt(at.X, at.Y+7))
}

func (f *frame) includeLevel(s *scale, v float64) error {
	if !s.holds(v) {
		f.dropped++
	}
	s.include(v)
	return nil
}

// drawLevel crosses the panel where axis has the value v.
func (f *frame) drawLevel(axis *scale, v float64, s Style) {
	c := axis.at(v)
	from, to := pt(c, f.y.from), pt(c, f.y.to)
	if axis.vertical {
		from, to = pt(f.x.from, c), pt(f.x.to, c)
	}
	if axis.holds(v) && f.shows(from) {
		f.page.Line(s.pen(), from, to)
	}
}

// Diagonal is the line y = x.
type Diagonal struct {
	Label string
	Style Style
}

func (m Diagonal) key() (string, Style) { return m.Label, m.Style.over(Reference) }

func (Diagonal) measure(*frame) error { return nil }

func (Diagonal) draw(f *frame, s Style) {
	const steps = 64 // it is a curve if one axis is logarithmic
	var points []point
	lo, hi := f.x.lo-f.x.slack(), f.x.hi+f.x.slack()
	for i := range steps + 1 {
		v := lo + (hi-lo)*float64(i)/steps
		if f.x.Log {
			v = math.Pow(10, v)
		}
		if f.holds(v, v) {
			points = append(points, f.at(v, v))
		}
	}
	f.line(s.pen(), points...)
}

func (Diagonal) swatch(page *sketch.Sketch, at point, s Style) { lineSwatch(page, at, s.pen()) }

// Span shades a range of X, such as an interval or a phase. A bound may be infinite.
type Span struct {
	Label  string
	Lo, Hi float64
	Style  Style
}

func (m Span) key() (string, Style) { return m.Label, m.Style.over(Reference) }

func (m Span) measure(f *frame) error { return f.includeInterval(f.x, m.Lo, m.Hi) }

func (m Span) draw(f *frame, s Style) {
	if m.Lo <= m.Hi {
		f.fill(sketch.Pen{Color: s.tint(bandAlpha)}, box(f.x.at(m.Lo), f.y.to, f.x.at(m.Hi), f.y.from).Corners()...)
	}
}

func (Span) swatch(page *sketch.Sketch, at point, s Style) { Band{}.swatch(page, at, s) }
