package chart

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/sketch"
)

// assignLooks gives each label the style that one of its marks fixed, or else
// the next series whose colour no mark has taken.
func assignLooks(panels []Panel) map[string]Style {
	looks := map[string]Style{"": Series(0)}
	var open []string
	var taken []Style
	for _, p := range panels {
		for _, m := range p.Marks {
			label, style := m.key()
			if _, known := looks[label]; known {
				continue
			}
			if style.Color.A != 0 {
				looks[label], taken = style, append(taken, style)
			} else if !slices.Contains(open, label) {
				open = append(open, label)
			}
		}
	}
	next := 0
	for _, label := range open {
		if _, known := looks[label]; known {
			continue
		}
		for next < 7 && slices.ContainsFunc(taken, func(s Style) bool { return s.Color == Series(next).Color }) {
			next++
		}
		looks[label] = Series(next)
		next++
	}
	return looks
}

// entry is one item of a legend: the samples of its marks, overlaid, and a label.
type entry struct {
	label   string
	kind    string // of the samples, so that repeats do not pile up
	scale   string // the range of a colour bar: bars that differ are all shown
	width   float64
	samples []func(page *sketch.Sketch, at point)
}

type legend []entry

// explainer is a mark that needs more of a legend than one sample.
type explainer interface{ explain(s Style) []entry }

const swatchWidth = 26.0

func sample(label, kind string, draw func(*sketch.Sketch, point)) entry {
	return entry{label: label, kind: kind, width: swatchWidth, samples: []func(*sketch.Sketch, point){draw}}
}

func (l *legend) collect(f *frame) {
	for i, m := range f.Marks {
		if label, _ := m.key(); label != "" {
			l.add(sample(label, fmt.Sprintf("%T;", m), func(page *sketch.Sketch, at point) { m.swatch(page, at, f.styles[i]) }))
		}
	}
	for i, m := range f.Marks {
		if e, ok := m.(explainer); ok {
			l.add(e.explain(f.styles[i])...)
		}
	}
}

func (l *legend) add(entries ...entry) {
	for _, e := range entries {
		i := slices.IndexFunc(*l, func(old entry) bool { return old.label == e.label && old.scale == e.scale })
		if i < 0 {
			*l = append(*l, e)
		} else if old := &(*l)[i]; !strings.Contains(old.kind, e.kind) {
			old.kind, old.samples = old.kind+e.kind, append(old.samples, e.samples...)
		}
	}
}

func (l legend) String() string {
	labels := make([]string, len(l))
	for i, e := range l {
		labels[i] = e.label
	}
	return strings.Join(labels, "; ")
}

// draw flows the entries from top within width, and returns their height.
func (l legend) draw(page *sketch.Sketch, top point, width float64) float64 {
	var x, y, rowHeight float64
	for _, e := range l {
		if e.scale != "" && e.width+5+legendType.Width(e.label) > width { // the label goes above a colour bar
			y += rowHeight
			y += block(page, legendType, pt(top.X, top.Y+y+1), 0, legendType.Wrap(e.label, width))
			x, rowHeight, e.label = 0, legendType.Leading()+2, ""
		}
		lines := legendType.Wrap(e.label, max(width-e.width-5, minPanel))
		w := e.width + 5 + legendType.Widest(lines)
		if x > 0 && x+w > width {
			x, y, rowHeight = 0, y+rowHeight, 0
		}
		for _, draw := range e.samples {
			draw(page, pt(top.X+x+e.width/2, top.Y+y+1+legendType.Leading()/2))
		}
		rowHeight = max(rowHeight, block(page, legendType, pt(top.X+x+e.width+5, top.Y+y+1), 0, lines)+2)
		x += w + 16
	}
	return y + rowHeight
}

func lineSwatch(page *sketch.Sketch, at point, pen sketch.Pen) {
	page.Line(pen, pt(at.X-swatchWidth/2, at.Y), pt(at.X+swatchWidth/2, at.Y))
}

func swatchBox(at point) rect { return box(at.X-swatchWidth/2, at.Y-5.5, at.X+swatchWidth/2, at.Y+5.5) }
