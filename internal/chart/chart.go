// Package chart is the one figure style: describe a [Figure] as panels of marks,
// and it is laid out with a title, legends outside the data, a note and a
// provenance line.
//
// Whatever cannot be drawn (a missing value, a point beyond a fixed axis, a
// character that the font lacks) is counted in a footnote. Sizes are CSS pixels.
package chart

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/agentdyn/agentdyn/internal/sketch"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// Figure is a grid of panels under one title.
type Figure struct {
	Title  string
	Note   string // names the intervals and the unit they are over
	Source provenance.Source
	Panels []Panel

	Cols           int     // default: up to 3, or 2 for four panels
	ShareX, ShareY bool    // one range and one set of categories for all panels
	PanelLegends   bool    // a legend above each panel, instead of one for the figure
	Width          float64 // default 760
	PanelHeight    float64 // of the data area; default by shape or number of rows

	Plot sketch.Drawer // a ready-made plot, drawn in place of Panels
}

// Panel is one pair of axes. Marks are drawn in order.
type Panel struct {
	Title  string
	X, Y   Axis
	Marks  []Mark
	Square bool // a unit is as long on X as on Y
}

// Mark is something drawn in a panel.
type Mark interface {
	// key gives the legend label and the style asked for.
	key() (string, Style)
	// measure checks the data and widens the axes to hold it.
	measure(f *frame) error
	draw(f *frame, s Style)
	// swatch draws the legend's sample, centred on at.
	swatch(page *sketch.Sketch, at point, s Style)
}

type (
	point = sketch.Point
	rect  = sketch.Rect
)

func pt(x, y float64) point { return point{X: x, Y: y} }

func box(x0, y0, x1, y1 float64) rect { return rect{X0: x0, Y0: y0, X1: x1, Y1: y1} }

// Picture is a figure laid out, ready to render.
type Picture struct {
	*sketch.Sketch
	Alt string // the title, axes, legend, note, footnotes and provenance, as text
}

const (
	margin    = 14.0
	maxWidth  = 4000
	maxHeight = 12000
)

// Draw lays the figure out. It does not keep the marks' slices.
func (f Figure) Draw() (picture Picture, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("drawing failed: %v", r)
		}
		if err != nil {
			picture, err = Picture{}, fmt.Errorf("figure %q: %w", f.Title, err)
		}
	}()
	f.Width = math.Ceil(cmp.Or(f.Width, 760))
	if !(f.Width >= 200 && f.Width <= maxWidth && f.PanelHeight >= 0 && f.PanelHeight <= maxHeight) {
		return picture, fmt.Errorf("want a width of 200 to %d and a panel height up to %d", maxWidth, maxHeight)
	}
	if len(f.Panels) == 0 && f.Plot == nil {
		return picture, errors.New("there is nothing to draw")
	}
	if err := sketch.FontError(); err != nil {
		return picture, err
	}
	p := page{Sketch: &sketch.Sketch{Width: f.Width}, y: margin}
	if err := p.compose(f); err != nil {
		return picture, err
	}
	return Picture{p.Sketch, strings.Join(p.alt, " ")}, nil
}

// page is a figure being written from the top down.
type page struct {
	*sketch.Sketch
	y         float64
	alt       []string
	footnotes []string
}

func (p *page) compose(f Figure) error {
	p.paragraph(titleType, f.Title, 6)
	p.banner(f.Source.Notice)
	if err := p.body(f); err != nil {
		return err
	}
	p.paragraph(noteType, f.Note, 2)
	p.paragraph(noteType, strings.Join(p.footnotes, " "), 2)
	p.paragraph(sourceType, "Source: "+f.Source.String(), 0)
	if missing := p.Missing(); len(missing) > 0 {
		p.paragraph(noteType, fmt.Sprintf("□ stands for %s that the font lacks, such as %U; set %s to a font file that covers them.",
			count(len(missing), "character"), missing[0], sketch.FontVariable), 0)
	}
	p.Height = math.Ceil(p.y + margin - 4)
	return p.checkHeight()
}

func (p *page) checkHeight() error {
	if p.y > maxHeight {
		return fmt.Errorf("it would be over %d pixels tall; draw fewer panels or rows", maxHeight)
	}
	return nil
}

func (p *page) body(f Figure) error {
	if f.Plot == nil {
		return p.grid(f)
	}
	top := p.y
	p.y += cmp.Or(f.PanelHeight, 380) + 10
	return p.Embed(f.Plot, box(margin, top, p.Width-margin, p.y-10))
}

func (p *page) paragraph(t sketch.Type, text string, gap float64) {
	if text == "" {
		return
	}
	p.describe(text)
	p.y += block(p.Sketch, t, pt(margin, p.y), 0, t.Wrap(text, p.Width-2*margin)) + gap
}

func (p *page) banner(notice string) {
	if notice == "" {
		return
	}
	p.describe(notice)
	lines := labelType.Wrap(notice, p.Width-2*margin-20)
	bottom := p.y + height(labelType, lines) + 10
	p.Box(rgb(0xFFF3D6), box(margin, p.y, p.Width-margin, bottom))
	p.Box(Orange, box(margin, p.y, margin+3, bottom))
	block(p.Sketch, labelType, pt(margin+11, p.y+5), 0, lines)
	p.y = bottom + 8
}

// describe adds a sentence to the text that stands for the picture.
func (p *page) describe(text string) {
	if !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?") {
		text += "."
	}
	p.alt = append(p.alt, text)
}

func height(t sketch.Type, lines []string) float64 { return float64(len(lines)) * t.Leading() }

// block draws lines downwards from top and returns their height.
func block(s *sketch.Sketch, t sketch.Type, top point, align float64, lines []string) float64 {
	h := height(t, lines)
	s.Text(t, pt(top.X, top.Y+h/2), align, lines...)
	return h
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
