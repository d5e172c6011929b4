package chart

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/agentdyn/agentdyn/internal/sketch"
)

const (
	gutter   = 20.0 // between columns
	minPanel = 40.0
)

// layout places a figure's panels.
type layout struct {
	Figure
	*page
	frames      []*frame
	left, right []float64 // room beside the data in each column
	dataWidth   float64
}

func (p *page) grid(f Figure) error {
	if f.Cols <= 0 {
		f.Cols = cmp.Or(map[int]int{4: 2}[len(f.Panels)], 3)
	}
	f.Cols = min(f.Cols, len(f.Panels))
	frames, err := measure(f, p.Sketch)
	if err != nil {
		return err
	}
	l := layout{Figure: f, page: p, frames: frames}
	l.describeAxes()
	l.legends()
	if err := l.fitColumns(); err != nil {
		return err
	}
	for first := 0; first < len(frames); first += f.Cols {
		l.row(first, frames[first:min(first+f.Cols, len(frames))])
		if err := p.checkHeight(); err != nil {
			return err
		}
	}
	p.footnotes = footnotes(frames)
	return nil
}

// measure builds the frames and settles their ranges.
func measure(f Figure, page *sketch.Sketch) ([]*frame, error) {
	frames := make([]*frame, len(f.Panels))
	looks := assignLooks(f.Panels)
	for i, panel := range f.Panels {
		fr := &frame{Panel: panel, page: page, lanes: map[string][]string{}}
		frames[i] = fr
		var err error
		if fr.x, err = newScale(panel.X, false); err != nil {
			return nil, err
		}
		if fr.y, err = newScale(panel.Y, true); err != nil {
			return nil, err
		}
		if f.ShareX {
			fr.x = frames[0].x
		}
		if f.ShareY {
			fr.y = frames[0].y
		}
		for _, m := range panel.Marks {
			label, style := m.key()
			if err := m.measure(fr); err != nil {
				return nil, fmt.Errorf("panel %d, %T %q: %w", i+1, m, label, err)
			}
			fr.styles = append(fr.styles, style.over(looks[label]))
		}
	}
	for _, fr := range frames {
		x, y := *fr.x, *fr.y // each panel has its own place on the page
		x.Label, y.Label = cmp.Or(fr.X.Label, x.Label), cmp.Or(fr.Y.Label, y.Label)
		fr.x, fr.y = &x, &y
		x.settle()
		y.settle()
	}
	return frames, nil
}

func (l *layout) describeAxes() {
	if f := l.frames[0]; f.x.Label != "" && f.y.Label != "" {
		l.describe(fmt.Sprintf("%s: %s against %s", count(len(l.frames), "panel"), f.y.Label, f.x.Label))
	}
}

// legends draws the figure's legend, or hands each panel its own.
func (l *layout) legends() {
	var all legend
	for _, f := range l.frames {
		all.collect(f)
		if l.PanelLegends {
			f.legend.collect(f)
		}
	}
	if len(all) > 0 {
		l.describe("Legend: " + all.String())
	}
	if !l.PanelLegends {
		l.y += all.draw(l.Sketch, pt(margin, l.y), l.Width-2*margin)
	}
	l.y += 8
}

// showsY reports whether panel i labels its Y axis, and namesX likewise.
func (l *layout) showsY(i int) bool { return !l.ShareY || i%l.Cols == 0 }

func (l *layout) namesX(i int) bool {
	below := i + l.Cols
	return !l.ShareX || below >= len(l.frames) || l.frames[below].x.Label != l.frames[i].x.Label
}

// rowNameWidth is where the names of categories on Y wrap.
func (l *layout) rowNameWidth() float64 {
	if l.ShareY {
		return 0.3 * l.Width
	}
	return 0.36 * l.Width / float64(l.Cols)
}

// fitColumns finds the room that axes need, and gives all panels an equal share
// of the rest. Heights depend on widths and tick labels on heights, so it runs twice.
func (l *layout) fitColumns() error {
	l.left, l.right = make([]float64, l.Cols), make([]float64, l.Cols)
	l.dataWidth = l.Width / float64(l.Cols)
	for range 2 {
		for i, f := range l.frames {
			col := i % l.Cols
			l.place(f, 0, 0, l.dataHeight(f))
			if l.showsY(i) {
				l.left[col] = max(l.left[col], f.yAxisWidth(l.rowNameWidth()))
			}
			l.right[col] = max(l.right[col], f.sideWidth, 4)
		}
		free := l.Width - 2*margin - gutter*float64(l.Cols-1)
		for col := range l.Cols {
			free -= l.left[col] + l.right[col]
		}
		if l.dataWidth = math.Floor(free / float64(l.Cols)); l.dataWidth < minPanel {
			return fmt.Errorf("%d columns leave no room for data; use fewer or a greater width", l.Cols)
		}
	}
	return nil
}

func (l *layout) dataHeight(f *frame) float64 {
	switch {
	case l.PanelHeight > 0:
		return l.PanelHeight
	case f.Square:
		return min(l.dataWidth, 440)
	case f.y.categorical():
		return max(60, f.rowHeight(l.rowNameWidth())*float64(len(f.y.Categories)))
	}
	return min(max(0.72*l.dataWidth, 130), 300)
}

func (l *layout) place(f *frame, left, top, height float64) {
	width := l.dataWidth
	if f.Square && l.Cols == 1 {
		width = min(width, 1.4*height)
	}
	f.x.from, f.x.to = math.Round(left), math.Round(left)+math.Round(width)
	f.y.to, f.y.from = math.Round(top), math.Round(top)+math.Round(height)
}

// row draws one row of panels, whose data areas line up.
func (l *layout) row(first int, frames []*frame) {
	var head, tall, foot float64
	lefts := make([]float64, len(frames))
	x := margin
	for col, f := range frames {
		lefts[col] = x + l.left[col]
		x = lefts[col] + l.dataWidth + l.right[col] + gutter
		head = max(head, f.heading(pt(lefts[col], l.y), l.dataWidth+l.right[col]))
		tall = max(tall, l.dataHeight(f))
	}
	for col, f := range frames {
		l.place(f, lefts[col], l.y+head, tall)
		if f.Square && f.x.Log == f.y.Log && !f.x.categorical() && !f.y.categorical() {
			unit := max(f.x.perPixel(), f.y.perPixel())
			f.x.stretch(unit)
			f.y.stretch(unit)
		}
		f.drawData()
		if l.showsY(first + col) {
			f.drawYAxis(lefts[col]-l.left[col], l.rowNameWidth())
		}
		foot = max(foot, f.drawXAxis(l.namesX(first+col)))
	}
	l.y += head + tall + foot + 12
}

// heading draws a panel's title and legend, and returns their height.
func (f *frame) heading(top point, width float64) float64 {
	h := block(f.page, panelType, top, 0, panelType.Wrap(f.Title, width))
	h += f.legend.draw(f.page, pt(top.X, top.Y+h), width)
	return h + 4
}

func (f *frame) drawData() {
	if f.values == 0 {
		a := f.area()
		f.x.Hidden, f.y.Hidden = true, f.y.Hidden || !f.y.categorical() && f.y.Min == f.y.Max
		f.page.Box(rgb(0xF6F7F8), a)
		f.page.Text(noteType, pt((a.X0+a.X1)/2, (a.Y0+a.Y1)/2), 0.5, "no data")
		return
	}
	f.drawGrid()
	for i, m := range f.Marks {
		m.draw(f, f.styles[i])
	}
}

func footnotes(frames []*frame) []string {
	var empty, dropped, unbounded, outside, skipped int
	for _, f := range frames {
		dropped, unbounded, outside, skipped = dropped+f.dropped, unbounded+f.unbounded, outside+f.outside, skipped+f.skipped
		if f.values == 0 {
			empty++
		}
	}
	var notes []string
	note := func(n int, noun, why string) {
		if n > 0 {
			notes = append(notes, count(n, noun)+" "+why)
		}
	}
	note(dropped, "value", "missing or undefined on these axes")
	note(unbounded, "interval", "with a missing bound")
	note(outside, "value", "beyond the axes")
	note(skipped, "cell", "thinner than a pixel")
	note(empty, "panel", "with no data")
	if len(notes) == 0 {
		return nil
	}
	return []string{"Not drawn: " + strings.Join(notes, "; ") + "."}
}
