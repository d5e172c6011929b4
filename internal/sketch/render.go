package sketch

import (
	"image"
	"image/color"
	"image/png"
	"io"

	"git.sr.ht/~sbinet/gg"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Density is the number of PNG pixels to a unit of the sketch.
const Density = 2

func ignore(rune) {}

// PNG writes the sketch as an image of at most 256 colours.
func (s *Sketch) PNG(w io.Writer) error {
	img := image.NewRGBA(image.Rect(0, 0, int(s.Width*Density), int(s.Height*Density)))
	// With a context of our own the canvas paints in place, sparing two copies.
	ctx := gg.NewContextForRGBA(img)
	ctx.SetLineCapButt()
	ctx.InvertY()
	if err := s.replay(vgimg.NewWith(vgimg.UseImageWithContext(img, ctx), vgimg.UseDPI(72*Density)), ignore); err != nil {
		return err
	}
	return png.Encode(w, quantise(img))
}

func newSVG(s *Sketch) *vgsvg.Canvas { return vgsvg.New(vg.Length(s.Width), vg.Length(s.Height)) }

// SVG writes the sketch as vectors.
func (s *Sketch) SVG(w io.Writer) error { return s.write(w, newSVG(s)) }

// PDF writes the sketch as one page of vectors.
func (s *Sketch) PDF(w io.Writer) error {
	return s.write(w, pdfCanvas{vgpdf.New(vg.Length(s.Width), vg.Length(s.Height))})
}

func (s *Sketch) write(w io.Writer, c vg.CanvasWriterTo) error {
	c.SetColor(color.White)
	c.Fill(trace(Rect{0, -s.Height, s.Width, 0}.Corners()))
	if err := s.replay(c, ignore); err != nil {
		return err
	}
	_, err := c.WriteTo(w)
	return err
}
