package sketch

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"

	"github.com/agentdyn/agentdyn/internal/input"
)

// FontVariable names the environment variable that may hold the path of a font
// for the characters that Liberation Sans lacks.
const FontVariable = "AGENTDYN_FONT"

// em is the size at which outlines are loaded.
const em = fixed.Int26_6(2048)

var (
	regular = sync.OnceValues(func() (*sfnt.Font, error) { return sfnt.Parse(liberationsansregular.TTF) })
	bold    = sync.OnceValues(func() (*sfnt.Font, error) { return sfnt.Parse(liberationsansbold.TTF) })
	spare   = sync.OnceValues(loadSpare)
	glyphs  sync.Map // of glyphKey to glyph
)

func sans(isBold bool) *sfnt.Font {
	load := regular
	if isBold {
		load = bold
	}
	f, _ := load() // the embedded fonts parse; every test that draws text shows it
	return f
}

func loadSpare() (*sfnt.Font, error) {
	path := os.Getenv(FontVariable)
	if path == "" {
		return sans(false), nil
	}
	f, err := readFont(path)
	if err != nil {
		return nil, input.Errorf("%s: %w; unset it, or name a .ttf, .otf or .ttc file", FontVariable, err)
	}
	return f, nil
}

func readFont(path string) (*sfnt.Font, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	collection, err := sfnt.ParseCollection(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return collection.Font(0)
}

// FontError reports a font that [FontVariable] names but that cannot be read.
func FontError() error {
	_, err := spare()
	return err
}

type glyphKey struct {
	font *sfnt.Font
	char rune
}

type glyph struct {
	segments sfnt.Segments
	advance  float64 // in em
	missing  bool
}

func glyphOf(f *sfnt.Font, r rune) glyph {
	if unicode.IsSpace(r) || unicode.IsControl(r) {
		r = ' '
	}
	cached, _ := glyphs.Load(glyphKey{f, r})
	if g, ok := cached.(glyph); ok {
		return g
	}
	g := loadGlyph(f, r)
	if other, err := spare(); g.missing && err == nil {
		g = loadGlyph(other, r)
	}
	if g.missing {
		g = loadGlyph(sans(false), '□')
		g.missing = true
	}
	glyphs.Store(glyphKey{f, r}, g)
	return g
}

func loadGlyph(f *sfnt.Font, r rune) glyph {
	var buf sfnt.Buffer
	index, err := f.GlyphIndex(&buf, r)
	if err != nil || index == 0 {
		return glyph{missing: true}
	}
	advance, err := f.GlyphAdvance(&buf, index, em, font.HintingNone)
	if err != nil {
		return glyph{missing: true}
	}
	segments, err := f.LoadGlyph(&buf, index, em, nil)
	return glyph{slices.Clone(segments), float64(advance) / float64(em), err != nil}
}

// outline passes each glyph of text to fill. Place maps a position in em, right
// of and below the start of the baseline, to the canvas.
func outline(f *sfnt.Font, text string, miss func(rune), place func(x, y float64) vg.Point, fill func(vg.Path)) {
	left := 0.0
	at := func(p fixed.Point26_6) vg.Point {
		return place(left+float64(p.X)/float64(em), float64(p.Y)/float64(em))
	}
	for _, r := range text {
		g := glyphOf(f, r)
		if g.missing {
			miss(r)
		}
		if len(g.segments) > 0 {
			fill(g.path(at))
		}
		left += g.advance
	}
}

func (g glyph) path(at func(fixed.Point26_6) vg.Point) vg.Path {
	path := make(vg.Path, 0, len(g.segments))
	for _, s := range g.segments {
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(at(s.Args[0]))
		case sfnt.SegmentOpLineTo:
			path.Line(at(s.Args[0]))
		case sfnt.SegmentOpQuadTo:
			path.QuadTo(at(s.Args[0]), at(s.Args[1]))
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(at(s.Args[0]), at(s.Args[1]), at(s.Args[2]))
		}
	}
	return path
}
