package sketch

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// pdfCanvas mends two faults of vgpdf: it applies a colour's opacity twice,
// which turns bands grey, and it only approximates quadratic curves.
type pdfCanvas struct{ *vgpdf.Canvas }

// straight reports its channels without multiplying them by alpha.
type straight color.NRGBA

// RGBA implements [color.Color].
func (c straight) RGBA() (r, g, b, a uint32) { return color.RGBA(c).RGBA() }

// SetColor implements [vg.Canvas].
func (c pdfCanvas) SetColor(paint color.Color) {
	if paint != nil {
		plain, _ := color.NRGBAModel.Convert(paint).(color.NRGBA)
		paint = straight(plain)
	}
	c.Canvas.SetColor(paint)
}

// Fill implements [vg.Canvas]. A quadratic from p to q with control c is the
// cubic with controls (p+2c)/3 and (q+2c)/3.
func (c pdfCanvas) Fill(path vg.Path) {
	path = slices.Clone(path)
	for i := 1; i < len(path); i++ {
		if part := &path[i]; len(part.Control) == 1 {
			twice := part.Control[0].Scale(2)
			part.Control = []vg.Point{path[i-1].Pos.Add(twice).Scale(1.0 / 3), part.Pos.Add(twice).Scale(1.0 / 3)}
		}
	}
	c.Canvas.Fill(path)
}
