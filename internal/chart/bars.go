package chart

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/sketch"
)

// Bars rise from zero to Y.
type Bars struct {
	Label      string
	X, Y       []float64 // X defaults to 0, 1, 2…, the positions of categories
	Width      float64   // in units of X; default 0.8 of the smallest gap
	Horizontal bool      // X runs along the vertical axis, and Y along the horizontal
	Style      Style
}

func (m Bars) key() (string, Style) { return m.Label, m.Style }

// boxes gives each bar in data units.
func (m Bars) boxes() []rect {
	if m.X == nil {
		for i := range m.Y {
			m.X = append(m.X, float64(i))
		}
	}
	half := cmp.Or(m.Width, 0.8*smallestGap(m.X)) / 2
	boxes := make([]rect, len(m.Y))
	for i, x := range m.X {
		boxes[i] = box(x-half, 0, x+half, m.Y[i])
		if m.Horizontal {
			boxes[i] = box(0, x-half, m.Y[i], x+half)
		}
	}
	return boxes
}

func smallestGap(xs []float64) float64 {
	sorted, gap := slices.Sorted(slices.Values(xs)), 0.0
	for i := 1; i < len(sorted); i++ {
		if d := sorted[i] - sorted[i-1]; d > 0 && finite(d) {
			gap = min(cmp.Or(gap, d), d)
		}
	}
	return cmp.Or(gap, 1)
}

func (m Bars) measure(f *frame) error {
	if m.X != nil {
		if err := sameLength(len(m.X), m.Y); err != nil {
			return err
		}
	}
	f.includeBoxes(m.boxes())
	return nil
}

func (m Bars) draw(f *frame, s Style) { f.drawBoxes(m.boxes(), s, barAlpha) }

func (Bars) swatch(page *sketch.Sketch, at point, s Style) {
	page.Polygon(s.barPen(barAlpha), swatchBox(at).Corners()...)
}

const (
	barAlpha       = 0.85
	histogramAlpha = 0.5
)

func (s Style) barPen(alpha float64) sketch.Pen {
	if s.Hollow {
		return s.solidPen(1.1)
	}
	return sketch.Pen{Color: s.tint(alpha)}
}

func (f *frame) includeBoxes(boxes []rect) {
	for _, b := range boxes {
		f.include(b.X1, b.Y0, b.Y1)
		f.x.include(b.X0)
	}
}

func (f *frame) drawBoxes(boxes []rect, s Style, alpha float64) {
	for _, b := range boxes {
		if f.holds(b.X1, b.Y1) && finite(b.X0) && finite(b.Y0) {
			from, to := f.at(b.X0, b.Y0), f.at(b.X1, b.Y1)
			f.shows(to)
			f.fill(s.barPen(alpha), box(crisp(from.X), from.Y, crisp(to.X), to.Y).Corners()...)
		}
	}
}

// Histogram counts Values in bins, each of which holds its lower edge; the last
// holds its upper edge too.
type Histogram struct {
	Label   string
	Values  []float64
	Edges   []float64 // rising; give the same ones to histograms that are compared
	Bins    int       // used without Edges; default 20
	Share   bool      // heights are shares of the values, not counts
	Outline bool      // a stepped line, to lay over another; a Hollow style implies it
	Style   Style
}

func (m Histogram) key() (string, Style) { return m.Label, m.Style }

func (m Histogram) edges(values []float64) []float64 {
	if m.Edges != nil {
		return m.Edges
	}
	lo, hi := slices.Min(values), slices.Max(values)
	if lo == hi {
		half := max(0.5, math.Abs(lo)/10)
		return []float64{lo - half, hi + half}
	}
	bins := min(cmp.Or(max(m.Bins, 0), 20), 10000)
	edges := make([]float64, bins+1)
	for i := range edges {
		edges[i] = lo + (hi-lo)*float64(i)/float64(bins)
	}
	edges[bins] = hi // exactly, so that the largest value is counted
	return edges
}

// bins gives the bars, and how many values are not finite or outside the edges.
func (m Histogram) bins() (bars []rect, dropped, outside int) {
	values := slices.DeleteFunc(slices.Clone(m.Values), func(v float64) bool { return !finite(v) })
	if dropped = len(m.Values) - len(values); len(values) == 0 {
		return nil, dropped, 0
	}
	edges := m.edges(values)
	for i, hi := range edges[1:] {
		bars = append(bars, box(edges[i], 0, hi, 0))
	}
	for _, v := range values {
		i, onEdge := slices.BinarySearch(edges, v)
		if !onEdge || i == len(bars) {
			i--
		}
		if i < 0 || i >= len(bars) {
			outside++
		} else {
			bars[i].Y1++
		}
	}
	for i := 0; m.Share && i < len(bars); i++ {
		bars[i].Y1 /= float64(len(values))
	}
	return bars, dropped, outside
}

func (m Histogram) measure(f *frame) error {
	if m.Edges != nil && (len(m.Edges) < 2 || !slices.IsSorted(m.Edges) || !finite(m.Edges[0]-m.Edges[len(m.Edges)-1])) {
		return errors.New("it needs two or more finite, rising edges")
	}
	bars, dropped, outside := m.bins()
	f.dropped, f.outside = f.dropped+dropped, f.outside+outside
	f.includeBoxes(bars)
	return nil
}

func (m Histogram) draw(f *frame, s Style) {
	bars, _, _ := m.bins()
	if len(bars) == 0 || !m.Outline && !s.Hollow {
		f.drawBoxes(bars, s, histogramAlpha)
		return
	}
	steps := Line{X: []float64{bars[0].X0}, Y: []float64{0}, Steps: true}
	for _, b := range bars {
		steps.X, steps.Y = append(steps.X, b.X0), append(steps.Y, b.Y1)
	}
	steps.X, steps.Y = append(steps.X, bars[len(bars)-1].X1), append(steps.Y, 0)
	steps.draw(f, s)
}

func (m Histogram) swatch(page *sketch.Sketch, at point, s Style) {
	if m.Outline || s.Hollow {
		lineSwatch(page, at, s.pen())
		return
	}
	page.Box(s.tint(histogramAlpha), swatchBox(at))
}
