package chart

import (
	"bytes"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/provenance"
)

var planted = provenance.Source{Kind: provenance.Synthetic, Detail: "planted curves"}

func curve(n int, f func(float64) float64) []float64 {
	out := make([]float64, n)
	for i := range out {
		out[i] = f(float64(i))
	}
	return out
}

func fans() Figure {
	f := Figure{
		Title: "Forecast fans over observed paths", Note: "Bands hold 50% and 90% of 64 rollouts.",
		Source: planted, ShareX: true, ShareY: true,
	}
	for _, title := range []string{"ring", "random graph", "lattice with a long name that has to wrap", "star", "clique", "tree"} {
		k := float64(len(title)%7) / 9
		at := func(d float64) []float64 {
			return curve(9, func(t float64) float64 { return math.Tanh(k*t/3)*0.6 + d*math.Sqrt(t) })
		}
		x := curve(9, func(t float64) float64 { return t })
		f.Panels = append(f.Panels, Panel{
			Title: title, X: Axis{Label: "round", Integer: true}, Y: Axis{Label: "mean opinion m", Min: -1, Max: 1},
			Marks: []Mark{
				HLine{}, Band{Label: "logistic", X: x, Lo: at(-0.13), Hi: at(0.13)}, Band{Label: "logistic", X: x, Lo: at(-0.05), Hi: at(0.05)},
				Line{Label: "logistic", X: x, Y: at(0)}, Line{Label: "majority", X: x, Y: at(-0.3)},
				Line{Label: "planted", X: x, Y: at(-0.1), Style: Truth}, Points{Label: "observed", X: x, Y: at(0.04), Style: Observed},
			},
		})
	}
	return f
}

func mixed() Figure {
	nan, inf := math.NaN(), math.Inf(1)
	dose := []float64{0, 5, 10, 20, 50, 100, 400}
	rate := func(d float64) []float64 {
		return curve(7, func(i float64) float64 { return 0.3 + 0.4*dose[int(i)]/(40+dose[int(i)]) + d })
	}
	cells := func(rows, cols int, f func(r, c float64) float64) (out [][]float64) {
		for r := range rows {
			out = append(out, curve(cols, func(c float64) float64 { return f(float64(r), c) }))
		}
		return out
	}
	wave := func(k float64) []float64 {
		return curve(200, func(i float64) float64 { return math.Sin(i) * math.Sin(k*i) })
	}
	xs, ys := curve(8, math.Cos), curve(8, math.Sin)
	source := planted
	source.Notice = "The public file could not be downloaded, so a generated twin stands in."
	return Figure{Title: "Every other mark: λ ≥ 0 ± 1, 中", Source: source, PanelLegends: true, Panels: []Panel{
		{Title: "Dose", X: Axis{Label: "dose (tokens)", Log: true}, Y: Axis{Label: "switched", Percent: true}, Marks: []Mark{
			Span{Lo: 20, Hi: 70}, VLine{Label: "ED50", X: 40}, Band{X: dose, Lo: rate(-0.04), Hi: rate(0.04)}, Line{X: dose, Y: rate(0)},
			Points{X: dose, Y: rate(0.01), YLo: rate(-0.06), YHi: rate(0.08), Style: Observed},
		}},
		{Title: "Histograms", Y: Axis{Label: "share"}, Marks: []Mark{
			Histogram{Label: "ours", Values: wave(0.3), Share: true, Bins: 10}, Histogram{Label: "seen", Values: wave(0.7), Bins: 10, Share: true, Style: Observed},
		}},
		{Title: "Bars and steps", X: Axis{Categories: []string{"append", "clip", "replace all"}}, Marks: []Mark{
			Bars{Label: "calls", Y: []float64{12000, 30000, -4000}}, Line{Label: "cap", X: []float64{0, 1, 2}, Y: []float64{2e4, 35000, 1e4}, Steps: true},
		}},
		{Title: "Opinions", X: Axis{Label: "round", Integer: true}, Y: Axis{Label: "agent"}, Marks: []Mark{Raster{
			Values: cells(32, 9, func(r, c float64) float64 { return math.Copysign(1, math.Sin(r*r)+c/9) }),
			Levels: []Level{{1, "for", Orange}, {-1, "against", Blue}},
		}}},
		{Title: "Heat", Y: Axis{Categories: []string{"a", "b", "c"}}, Marks: []Mark{Raster{
			Label: "gain", Diverging: true, Numbers: true, Values: cells(3, 4, func(r, c float64) float64 { return (r - c) / 4 }),
		}}},
		{Title: "Landscape", Marks: []Mark{Raster{
			Label: "potential", X0: -2, X1: 2, Y0: 0, Y1: 1, Values: cells(40, 40, func(r, c float64) float64 { return math.Sin(r/6) * math.Cos(c/7) }),
		}}},
		{Title: "Graph", Square: true, X: Axis{Hidden: true}, Y: Axis{Hidden: true}, Marks: []Mark{
			Segments{Label: "tie", X0: xs[1:], Y0: ys[1:], X1: xs[:7], Y1: ys[:7], Style: Style{Color: Grey}},
			Points{X: xs, Y: ys, Style: Style{Size: 6}}, Text{Text: "centre"}, Text{Text: "also centre"},
		}},
		{Title: "Gaps and open bounds", Marks: []Mark{
			Diagonal{}, Line{X: []float64{0, 1, 2, 3, 4}, Y: []float64{1, 2, nan, 1, 0}},
			Points{Label: "estimate", X: []float64{1, 3}, Y: []float64{3, 2}, XLo: []float64{0.5, 2}, XHi: []float64{2, inf}, Style: Series(2)},
		}},
		{Title: "Empty"},
	}}
}

func forest() Figure {
	rows := func(d float64) []Estimate {
		return []Estimate{
			{Row: "logistic", Value: 0.02 + d, Lo: 0.01 + d, Hi: 0.03 + d, Resolved: true, Thin: &[2]float64{d, 0.045 + d}, Published: new(0.026), Text: "n = 18"},
			{Row: "a policy of the user's own, with a name that is far too long for a line", Value: d, Lo: -0.02, Hi: math.Inf(1), Text: "n = 6"},
		}
	}
	return Figure{Title: "Contrasts", Note: "95% intervals over questions.", Source: planted, ShareY: true, Panels: []Panel{
		{X: Axis{Label: "gain in MAE"}, Marks: []Mark{VLine{}, Forest{Label: "new questions", Rows: rows(0)}, Forest{Label: "new graphs", Rows: rows(0.01)}}},
		{X: Axis{Label: "over 20 splits"}, Marks: []Mark{Strip{Row: "logistic", Values: curve(20, math.Sin)}}},
	}}
}

// TestGallery draws every mark. Set GALLERY to a folder to look at the pictures.
func TestGallery(t *testing.T) {
	for name, f := range map[string]Figure{"fans": fans(), "mixed": mixed(), "forest": forest()} {
		var b bytes.Buffer
		if err := mustDraw(t, f).PNG(&b); err != nil {
			t.Fatal(err)
		}
		if dir := os.Getenv("GALLERY"); dir != "" {
			t.Log("drawing", name, "into", dir)
			if err := os.WriteFile(filepath.Join(dir, name+".png"), b.Bytes(), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if b.Len() > 150_000 {
			t.Errorf("%s takes %d bytes", name, b.Len())
		}
		img, err := png.Decode(&b)
		if err != nil {
			t.Fatal(err)
		}
		size := img.Bounds().Max
		for y := range size.Y {
			for x := range size.X {
				if edge := x < 2 || y < 2 || x >= size.X-2 || y >= size.Y-2; edge && !same(img.At(x, y), white) {
					t.Fatalf("%s is clipped at (%d, %d)", name, x, y)
				}
			}
		}
	}
}

func same(a, b color.Color) bool { return color.NRGBAModel.Convert(a) == color.NRGBAModel.Convert(b) }

func mustDraw(t testing.TB, f Figure) Picture {
	t.Helper()
	p, err := f.Draw()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func BenchmarkSixPanelsToPNG(b *testing.B) {
	for b.Loop() {
		if err := mustDraw(b, fans()).PNG(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
