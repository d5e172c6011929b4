package sketch

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"codeberg.org/go-fonts/liberation/liberationmonoregular"

	"github.com/agentdyn/agentdyn/internal/input"
)

func ExampleType_Wrap() {
	// In Liberation Sans, as in Helvetica, a digit is 0.556 em wide.
	fmt.Printf("%q\n", Type{Size: 10}.Wrap("12 3 4567890\n1", 23))
	// Output: ["12 3" "4567" "890" "1"]
}

func TestMissingGlyphs(t *testing.T) {
	var s Sketch
	s.Text(Type{Size: 10}, Point{}, 0, "λ ≥ ± − □\t中中🙂⁻")
	if got := string(s.Missing()); got != "中🙂⁻" {
		t.Errorf("got %q", got)
	}
}

func TestSpareFont(t *testing.T) {
	path := filepath.Join(t.TempDir(), "font.ttf")
	t.Setenv(FontVariable, path)
	if _, err := loadSpare(); !input.IsBad(err) || !strings.Contains(err.Error(), FontVariable) {
		t.Errorf("an absent font gave %v", err)
	}
	if err := os.WriteFile(path, liberationmonoregular.TTF, 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := loadSpare()
	if err != nil || loadGlyph(f, 'i').advance != loadGlyph(f, 'W').advance {
		t.Errorf("the monospaced font was not loaded: %v", err)
	}
}

func TestQuantiseKeepsFlatColoursAndStaysNear(t *testing.T) {
	img, flat := image.NewRGBA(image.Rect(0, 0, 256, 100)), color.RGBA{0, 114, 178, 255}
	for y := range 100 {
		for x := range 256 {
			img.SetRGBA(x, y, flat)
			if y < 4 { // four ramps, as on smoothed edges
				img.SetRGBA(x, y, color.RGBA{uint8(x), uint8(60 * y), 255, 255})
			}
		}
	}
	out := quantise(img)
	for y := range 100 {
		for x := range 256 {
			got, want := out.At(x, y).(color.RGBA), img.RGBAAt(x, y)
			if miss := int(got.R) - int(want.R); got.G != want.G || miss*miss > 16 || y >= 4 && got != flat {
				t.Fatalf("(%d, %d): %v became %v", x, y, want, got)
			}
		}
	}
}

func TestPDFKeepsTheHueOfABand(t *testing.T) {
	s := Sketch{Width: 10, Height: 10}
	s.Box(color.NRGBA{G: 255, A: 51}, Rect{0, 0, 5, 5})
	var b bytes.Buffer
	if err := s.PDF(&b); err != nil {
		t.Fatal(err)
	}
	_, stream, _ := bytes.Cut(b.Bytes(), []byte("stream\n"))
	r, err := zlib.NewReader(bytes.NewReader(stream))
	if err != nil {
		t.Fatal(err)
	}
	if page, _ := io.ReadAll(r); !bytes.Contains(page, []byte("0.000 1.000 0.000 rg")) {
		t.Errorf("want pure green in %s", page)
	}
}
