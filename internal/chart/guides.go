package chart

import (
	"math"
	"strings"

	"github.com/agentdyn/agentdyn/internal/sketch"
)

func (f *frame) drawGrid() {
	a, pen := f.area(), sketch.Pen{Color: gridColor, Width: 1}
	if f.y.categorical() && !f.y.Hidden {
		for i := 0; i < len(f.y.Categories); i += 2 {
			f.page.Box(rgb(0xF6F7F8), box(a.X0, f.y.at(float64(i)-0.5), a.X1, f.y.at(float64(i)+0.5)))
		}
	} else {
		for _, t := range f.y.ticks() {
			y := crisp(f.y.at(t.value))
			f.page.Line(pen, pt(a.X0, y), pt(a.X1, y))
		}
	}
	if !f.x.categorical() {
		for _, t := range f.x.ticks() {
			x := crisp(f.x.at(t.value))
			f.page.Line(pen, pt(x, a.Y0), pt(x, a.Y1))
		}
	}
}

// crisp moves a coordinate to the edge of a PNG pixel.
func crisp(c float64) float64 { return math.Round(c*sketch.Density) / sketch.Density }

func (f *frame) yTickType() sketch.Type {
	if f.y.categorical() {
		return legendType
	}
	return tickType
}

func (f *frame) yLabel() []string { return labelType.Wrap(f.y.Label, f.y.length()+16) }

func (f *frame) yAxisWidth(nameWidth float64) float64 {
	width := 0.0
	for _, t := range f.y.ticks() {
		width = max(width, f.yTickType().Widest(f.yTickType().Wrap(t.label, nameWidth))+7)
	}
	if f.y.Label != "" {
		width += height(labelType, f.yLabel()) + 6
	}
	return math.Ceil(width)
}

// rowHeight is the room that one category on Y needs.
func (f *frame) rowHeight(nameWidth float64) float64 {
	h := 23.0
	for _, name := range f.y.Categories {
		h = max(h, height(legendType, legendType.Wrap(name, nameWidth))+6, 13*float64(len(f.lanes[name]))+8)
	}
	return h
}

func (f *frame) drawYAxis(left, nameWidth float64) {
	a, t := f.area(), f.yTickType()
	last, lastHeight := math.Inf(1), 0.0
	for _, tk := range f.y.ticks() {
		y, lines := f.y.at(tk.value), t.Wrap(tk.label, nameWidth)
		if h := height(t, lines); math.Abs(y-last) >= 0.4*(h+lastHeight) {
			f.page.Text(t, pt(a.X0-7, y), 1, lines...)
			last, lastHeight = y, h
		}
	}
	if f.y.zero && !f.y.Hidden {
		f.drawBreak(pt(a.X0, a.Y1-zeroSlot+6))
	}
	lines := f.yLabel()
	f.page.TextUp(labelType, pt(left+height(labelType, lines)/2, (a.Y0+a.Y1)/2), lines...)
}

// drawXAxis draws the axis under the data and returns its height.
func (f *frame) drawXAxis(named bool) float64 {
	a, h := f.area(), 0.0
	if !f.x.Hidden {
		f.page.Line(axisPen, pt(a.X0, a.Y1), pt(a.X1, a.Y1))
		if f.x.zero {
			f.drawBreak(pt(a.X0+zeroSlot-6, a.Y1))
		}
		h = 6 + f.drawXTicks(a.Y1)
	}
	if named && f.x.Label != "" {
		h += 3 + block(f.page, labelType, pt((a.X0+a.X1)/2, a.Y1+h+3), 0.5, labelType.Wrap(f.x.Label, f.x.length()+gutter/2))
	}
	return h
}

func (f *frame) drawXTicks(y float64) float64 {
	ticks, h := f.x.ticks(), 0.0
	slot := math.Inf(1)
	if f.x.categorical() {
		slot = f.x.length()/float64(len(ticks)) - 4
		if !wordsFit(f.x.Categories, slot) {
			return f.drawUprightNames(y, slot+4)
		}
	}
	for _, t := range ticks {
		x, lines := crisp(f.x.at(t.value)), tickType.Wrap(t.label, slot)
		f.page.Line(axisPen, pt(x, y), pt(x, y+4))
		half := tickType.Widest(lines)/2 + 2
		h = max(h, block(f.page, tickType, pt(min(max(x, half), f.page.Width-half), y+6), 0.5, lines))
	}
	return h
}

// wordsFit reports whether every name wraps to width without splitting a word.
func wordsFit(names []string, width float64) bool {
	for _, name := range names {
		if tickType.Widest(strings.Fields(name)) > width {
			return false
		}
	}
	return true
}

// drawUprightNames turns crowded category names on end, skipping some if need be.
func (f *frame) drawUprightNames(y, slot float64) float64 {
	every := int(math.Ceil(tickType.Size / slot))
	for i := 0; i < len(f.x.Categories); i += every {
		name := f.x.Categories[i]
		f.page.TextUp(tickType, pt(f.x.at(float64(i)), y+6+tickType.Width(name)/2), name)
	}
	return tickType.Widest(f.x.Categories) + 2
}

// drawBreak marks the gap between zero and the rest of a log axis.
func (f *frame) drawBreak(at point) {
	f.page.Box(white, box(at.X-2, at.Y-1, at.X+2, at.Y+1))
	for _, dx := range []float64{-2, 2} {
		f.page.Line(sketch.Pen{Color: muted, Width: 1}, pt(at.X+dx-2, at.Y+4), pt(at.X+dx+2, at.Y-4))
	}
}
