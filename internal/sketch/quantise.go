package sketch

import (
	"encoding/binary"
	"image"
	"image/color"
	"math"
)

// shade is one colour of an image, and its place in the palette.
type shade struct {
	color.RGBA
	pixels   int
	weight   float64
	distance int // squared, to palette[index]
	index    uint8
}

// run is a stretch of pixels of one shade.
type run struct{ shade, length int32 }

// quantise reduces an opaque image to 256 colours, which makes its PNG several
// times smaller. Flat areas keep their exact colour; smoothed edges move a little.
func quantise(img *image.RGBA) *image.Paletted {
	shades, runs := census(img.Pix)
	out := image.NewPaletted(img.Rect, choosePalette(shades))
	rest := out.Pix
	for _, r := range runs {
		if index := shades[r.shade].index; index != 0 {
			for i := range rest[:r.length] {
				rest[i] = index
			}
		}
		rest = rest[r.length:]
	}
	return out
}

func census(pix []byte) (shades []shade, runs []run) {
	known := map[uint32]int32{}
	for len(pix) > 0 {
		value, end := binary.LittleEndian.Uint32(pix), 4
		for end < len(pix) && binary.LittleEndian.Uint32(pix[end:]) == value {
			end += 4
		}
		id, ok := known[value]
		if !ok {
			id = int32(len(shades))
			known[value] = id
			shades = append(shades, shade{RGBA: color.RGBA{pix[0], pix[1], pix[2], 255}, distance: math.MaxInt32})
		}
		shades[id].pixels += end / 4
		runs, pix = append(runs, run{id, int32(end / 4)}), pix[end:]
	}
	return shades, runs
}

// choosePalette keeps adding the shade that is served worst, by
// √pixels × squared distance, and points every shade at its nearest entry.
func choosePalette(shades []shade) color.Palette {
	for i := range shades {
		shades[i].weight = math.Sqrt(float64(shades[i].pixels))
	}
	var palette color.Palette
	for next := 0; next >= 0 && len(palette) < 256; {
		added, worst := shades[next].RGBA, 0.0
		next = -1
		for i := range shades {
			s := &shades[i]
			r, g, b := int(s.R)-int(added.R), int(s.G)-int(added.G), int(s.B)-int(added.B)
			if d := r*r + g*g + b*b; d < s.distance {
				s.distance, s.index = d, uint8(len(palette))
			}
			if loss := s.weight * float64(s.distance); loss > worst {
				next, worst = i, loss
			}
		}
		palette = append(palette, added)
	}
	return palette
}
