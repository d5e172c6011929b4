package sketch

import (
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Type is the look of text.
type Type struct {
	Size  float64
	Color color.NRGBA
	Bold  bool
}

// Leading is the distance between lines.
func (t Type) Leading() float64 { return 1.3 * t.Size }

// Width measures one line.
func (t Type) Width(line string) float64 {
	width := 0.0
	for _, r := range line {
		width += glyphOf(sans(t.Bold), r).advance
	}
	return width * t.Size
}

// Widest measures the longest of lines.
func (t Type) Widest(lines []string) float64 {
	width := 0.0
	for _, line := range lines {
		width = max(width, t.Width(line))
	}
	return width
}

// Wrap breaks text into lines no wider than width: at newlines and spaces, and
// inside a word that fits on no line.
func (t Type) Wrap(text string, width float64) []string {
	var lines []string
	for paragraph := range strings.Lines(text) {
		line := ""
		for _, word := range strings.Fields(paragraph) {
			if line != "" && t.Width(line+" "+word) <= width {
				line += " " + word
				continue
			}
			if line != "" {
				lines = append(lines, line)
			}
			pieces := t.split(word, width)
			lines, line = append(lines, pieces[:len(pieces)-1]...), pieces[len(pieces)-1]
		}
		lines = append(lines, line)
	}
	return lines
}

func (t Type) split(word string, width float64) []string {
	var pieces []string
	start, used := 0, 0.0
	for i, r := range word {
		w := t.Width(string(r))
		if used+w > width+1e-6 && i > start {
			pieces, start, used = append(pieces, word[start:i]), i, 0
		}
		used += w
	}
	return append(pieces, word[start:])
}

// capMiddle is half the height of a capital, in em.
const capMiddle = 0.345

// Text draws lines, centred vertically on at. Align is the share of each line
// that lies left of at: 0, 0.5 or 1.
func (s *Sketch) Text(t Type, at Point, align float64, lines ...string) {
	s.text(t, align, lines, func(x, y float64) vg.Point { return Point{at.X + x, at.Y + y}.vg() })
}

// TextUp draws lines that read upwards, centred on at.
func (s *Sketch) TextUp(t Type, at Point, lines ...string) {
	s.text(t, 0.5, lines, func(x, y float64) vg.Point { return Point{at.X + y, at.Y - x}.vg() })
}

func (s *Sketch) text(t Type, align float64, lines []string, place func(x, y float64) vg.Point) {
	for i, line := range lines {
		left := -align * t.Width(line)
		base := capMiddle*t.Size + (float64(i)-float64(len(lines)-1)/2)*t.Leading()
		outline(sans(t.Bold), line, s.miss,
			func(x, y float64) vg.Point { return place(left+x*t.Size, base+y*t.Size) },
			func(path vg.Path) { s.strokes = append(s.strokes, stroke{path, Pen{Color: t.Color}}) })
	}
}

func (s *Sketch) miss(r rune) {
	if !slices.Contains(s.missing, r) {
		s.missing = append(s.missing, r)
	}
}

// Missing lists the characters drawn so far that no font has. Each shows as a box.
func (s *Sketch) Missing() []rune { return s.missing }

// outliner is a canvas that draws a guest's text as outlines too.
type outliner struct {
	vg.Canvas
	miss func(rune)
}

// FillString implements [vg.Canvas].
func (o outliner) FillString(face font.Face, at vg.Point, text string) {
	size := face.Font.Size
	outline(face.Face, text, o.miss, func(x, y float64) vg.Point {
		return vg.Point{X: at.X + vg.Length(x)*size, Y: at.Y - vg.Length(y)*size}
	}, o.Fill)
}
