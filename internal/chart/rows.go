package chart

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/sketch"
)

// Estimate is one row of a [Forest].
type Estimate struct {
	Row           string
	Value, Lo, Hi float64
	Resolved      bool        // filled if so, hollow if not
	Thin          *[2]float64 // a second interval, usually wider
	Published     *float64    // a published value, drawn as a cross
	Text          string      // written right of the panel
}

// Forest draws estimates with intervals on rows that it adds to the Y axis.
// Marks with different labels that share a row lie one under another.
type Forest struct {
	Label string
	Rows  []Estimate
	Style Style
}

func (m Forest) key() (string, Style) { return m.Label, m.Style }

// claim adds a row to the Y axis, with a lane in it for label.
func (f *frame) claim(row, label string) {
	f.y.category(row)
	if !slices.Contains(f.lanes[row], label) {
		f.lanes[row] = append(f.lanes[row], label)
	}
}

// lane gives the page coordinate and the height of a claimed lane.
func (f *frame) lane(row, label string) (y, room float64) {
	n, i := float64(len(f.lanes[row])), float64(slices.Index(f.lanes[row], label))
	room = min((f.y.length()/float64(len(f.y.Categories))-6)/n, 22)
	return f.y.at(f.y.category(row)) + (i-(n-1)/2)*room, room
}

func (m Forest) measure(f *frame) error {
	for _, e := range m.Rows {
		f.claim(e.Row, m.Label)
		f.include(e.Value, f.y.category(e.Row))
		if err := f.includeInterval(f.x, e.Lo, e.Hi); err != nil {
			return err
		}
		if e.Thin != nil {
			if err := f.includeInterval(f.x, e.Thin[0], e.Thin[1]); err != nil {
				return err
			}
		}
		if e.Published != nil {
			f.include(*e.Published, f.y.category(e.Row))
		}
		if e.Text != "" {
			f.sideWidth = max(f.sideWidth, tickType.Width(e.Text)+8)
		}
	}
	return nil
}

func (m Forest) draw(f *frame, s Style) {
	s.Size = cmp.Or(s.Size, 4)
	for _, e := range m.Rows {
		y, _ := f.lane(e.Row, m.Label)
		if e.Thin != nil {
			f.interval(s.solidPen(0.9), f.x, e.Thin[0], e.Thin[1], y)
		}
		f.interval(s.solidPen(2.4), f.x, e.Lo, e.Hi, y)
		s.Hollow = !e.Resolved
		f.rowMarker(s, e.Value, y)
		if e.Published != nil {
			f.rowMarker(Published, *e.Published, y)
		}
		f.page.Text(tickType, pt(f.x.to+8, y), 0, e.Text)
	}
}

func (f *frame) rowMarker(s Style, v, y float64) {
	if p := pt(f.x.at(v), y); f.x.holds(v) && f.shows(p) {
		s.marker(f.page, p)
	}
}

func (Forest) swatch(page *sketch.Sketch, at point, s Style) {
	lineSwatch(page, at, s.solidPen(2.4))
	s.Size = 4
	s.marker(page, at)
}

// explain names the hollow marker and the published cross, where they occur.
func (m Forest) explain(Style) []entry {
	var entries []entry
	add := func(label string, s Style) {
		entries = append(entries, sample(label, "row;", func(page *sketch.Sketch, at point) { s.marker(page, at) }))
	}
	if slices.ContainsFunc(m.Rows, func(e Estimate) bool { return !e.Resolved }) {
		add("hollow: unresolved", Style{Color: muted, Size: 4, Hollow: true})
	}
	if slices.ContainsFunc(m.Rows, func(e Estimate) bool { return e.Published != nil }) {
		add("published", Published)
	}
	return entries
}

// Strip spreads Values along a row that it adds to the Y axis.
type Strip struct {
	Label  string
	Row    string
	Values []float64
	Style  Style
}

func (m Strip) key() (string, Style) { return m.Label, m.Style }

func (m Strip) measure(f *frame) error {
	f.claim(m.Row, m.Label)
	for _, v := range m.Values {
		f.include(v, f.y.category(m.Row))
	}
	return nil
}

func (m Strip) draw(f *frame, s Style) {
	s.Size, s.Alpha = cmp.Or(s.Size, 2.6), cmp.Or(s.Alpha, 0.65)
	y, room := f.lane(m.Row, m.Label)
	for i, v := range m.Values {
		_, jitter := math.Modf(0.5 + float64(i)*math.Phi) // even, and the same every time
		f.rowMarker(s, v, y+(jitter-0.5)*max(room-2*s.Size, 0))
	}
}

func (Strip) swatch(page *sketch.Sketch, at point, s Style) { Points{}.swatch(page, at, s) }
