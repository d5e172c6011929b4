package chart

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/sketch"
)

func Example() {
	picture, err := Figure{Title: "Drift", Source: planted, Panels: []Panel{{
		X: Axis{Label: "round"}, Y: Axis{Label: "opinion"},
		Marks: []Mark{Line{Label: "mean", X: []float64{0, 1, 2}, Y: []float64{0, 0.4, math.NaN()}}},
	}}}.Draw()
	fmt.Println(picture.Alt, err)
	// Output: Drift. 1 panel: opinion against round. Legend: mean. Not drawn: 1 value missing or undefined on these axes. Source: synthetic data: planted curves. <nil>
}

func single(p Panel) Figure { return Figure{Panels: []Panel{p}} }

// painted draws the marks of a panel alone, with x and y from 0 to 10 at ten
// pixels a unit, and tells which data positions are inked.
func painted(t *testing.T, marks ...Mark) func(x, y float64) bool {
	t.Helper()
	page, axis := &sketch.Sketch{Width: 116, Height: 116}, Axis{Max: 10, Hidden: true}
	frames, err := measure(single(Panel{X: axis, Y: axis, Marks: marks}), page)
	if err != nil {
		t.Fatal(err)
	}
	f := frames[0]
	f.x.to, f.y.from = 116, 116
	marks[0].draw(f, f.styles[0])
	img := decode(t, page)
	return func(x, y float64) bool { return !same(img.At(int(2*(8+10*x)), int(2*(108-10*y))), white) }
}

func decode(t *testing.T, page *sketch.Sketch) image.Image {
	t.Helper()
	var b bytes.Buffer
	if err := page.PNG(&b); err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(&b)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestMarksLandOnTheirData(t *testing.T) {
	v := func(values ...float64) []float64 { return values }
	nan := math.NaN()
	for name, c := range map[string]struct {
		mark         Mark
		inked, blank [][2]float64
	}{
		"bounds are not offsets": {Points{X: v(5), Y: v(5), YLo: v(4), YHi: v(6)}, [][2]float64{{5, 4.1}, {5, 5.9}}, [][2]float64{{5, 3.8}, {5, 6.2}}},
		"an open bound":          {Points{X: v(5), Y: v(5), XLo: v(4), XHi: v(math.Inf(1))}, [][2]float64{{10.3, 5.1}}, [][2]float64{{3.8, 5}}},
		"hollow":                 {Points{X: v(5), Y: v(5), Style: Observed}, [][2]float64{{5.3, 5}}, [][2]float64{{5, 5}}},
		"a gap breaks a line":    {Line{X: v(0, 2, 5, 8, 10), Y: v(5, 5, nan, 5, 5)}, [][2]float64{{1, 5}, {9, 5}}, [][2]float64{{3, 5}, {7, 5}}},
		"a lone value":           {Line{X: v(5), Y: v(5)}, [][2]float64{{5, 5}}, [][2]float64{{7, 5}}},
		"steps":                  {Line{X: v(0, 8), Y: v(2, 8), Steps: true}, [][2]float64{{4, 2}, {8, 5}}, [][2]float64{{4, 5}}},
		"band":                   {Band{X: v(0, 10), Lo: v(2, 2), Hi: v(4, 40)}, [][2]float64{{0.2, 3}, {9, 9}}, [][2]float64{{5, 1.8}, {0.2, 6}}},
		"bars":                   {Bars{X: v(2, 6), Y: v(3, 8)}, [][2]float64{{2, 2.8}, {6, 7.8}}, [][2]float64{{2, 3.2}, {4, 1}}},
		"horizontal bars":        {Bars{X: v(2, 6), Y: v(3, 8), Horizontal: true}, [][2]float64{{7.8, 6}}, [][2]float64{{3.2, 2}}},
		"raster":                 {Raster{Values: [][]float64{{1, nan}, {2, 3}}, X1: 10, Y1: 10}, [][2]float64{{2, 2}, {8, 8}}, [][2]float64{{8, 2}}},
		"levels":                 {HLine{Y: 3, Style: Series(0)}, [][2]float64{{8, 3}}, [][2]float64{{3, 8}}},
		"segments":               {Segments{X0: v(0, 8), Y0: v(1, 2), X1: v(4, 8), Y1: v(1, 9)}, [][2]float64{{2, 1}, {8, 5}}, [][2]float64{{6, 1.5}}},
	} {
		inked := painted(t, c.mark)
		for _, p := range slices.Concat(c.inked, c.blank) {
			if want := slices.Contains(c.inked, p); inked(p[0], p[1]) != want {
				t.Errorf("%s: ink at %v should be %v", name, p, want)
			}
		}
	}
}

func TestFootnotesCountWhatIsLeftOut(t *testing.T) {
	nan := math.NaN()
	for want, p := range map[string]Panel{
		"2 values missing":      {Marks: []Mark{Histogram{Values: []float64{1, nan, math.Inf(1)}}}},
		"1 panel with no data":  {Marks: []Mark{Raster{Values: [][]float64{{nan, nan}}}}},
		"1 value missing":       {X: Axis{Log: true}, Marks: []Mark{Points{X: []float64{-1, 0, 0.5}, Y: []float64{1, 1, 1}}}},
		"1 value beyond":        {X: Axis{Max: 1}, Marks: []Mark{Points{X: []float64{0.5, 2}, Y: []float64{1, 1}}}},
		"1 interval with a":     {Marks: []Mark{Forest{Rows: []Estimate{{Row: "a", Lo: nan}}}}},
		"cells thinner":         {Marks: []Mark{Raster{Values: [][]float64{make([]float64, 5000)}}}},
		"3 characters":          {Title: "中🙂⁻"},
		"unstated origin":       {},
		"hollow: unresolved; p": {Marks: []Mark{Forest{Rows: []Estimate{{Row: "a", Published: new(1.0)}}}}},
	} {
		if alt := mustDraw(t, single(p)).Alt; !strings.Contains(alt, want) {
			t.Errorf("want %q in %q", want, alt)
		}
	}
	if alt := mustDraw(t, fans()).Alt; strings.Contains(alt, "Not drawn") || strings.Contains(alt, "□") {
		t.Errorf("a whole figure has a footnote: %s", alt)
	}
}

func TestBadFiguresAreErrors(t *testing.T) {
	for want, f := range map[string]Figure{
		"nothing to draw": {},
		"must match":      single(Panel{Marks: []Mark{Line{X: []float64{1}}}}),
		"upper bounds":    single(Panel{Marks: []Mark{Forest{Rows: []Estimate{{Lo: 2, Hi: 1}}}}}),
		"rising edges":    single(Panel{Marks: []Mark{Histogram{Edges: []float64{2, 1}}}}),
		"finite and rise": single(Panel{X: Axis{Max: math.NaN()}}),
		"drawing failed":  single(Panel{Marks: []Mark{nil}}),
		"no room":         {Cols: 30, Panels: make([]Panel, 30)},
		"pixels tall":     {Panels: make([]Panel, 600)},
	} {
		if _, err := f.Draw(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis Axis
		data []float64
		want string
	}{
		{Axis{}, []float64{-1, 1}, "−1.0 −0.5 0 0.5 1.0"},
		{Axis{Percent: true}, []float64{0, 1}, "0% 20% 40% 60% 80% 100%"},
		{Axis{Integer: true}, []float64{0, 2}, "0 1 2"},
		{Axis{}, []float64{0, 4e4}, "0 10,000 20,000 30,000 40,000"},
		{Axis{Log: true}, []float64{0, 1, 1e4}, "0 1 10 100 1000 10,000"},
		{Axis{Log: true}, []float64{0.5}, "0.2 0.5 1"},
		{Axis{Ticks: []float64{0.3, 0.1, 9}}, []float64{0, 1}, "0.1 0.3"},
	} {
		s, _ := newScale(c.axis, false)
		s.include(c.data...)
		s.settle()
		s.to = 300
		var labels []string
		for _, tk := range s.ticks() {
			labels = append(labels, tk.label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%v: got %q, want %q", c.data, got, c.want)
		}
	}
}

func TestHistogramCountsLikeNumPy(t *testing.T) {
	// By NumPy's rule, bins are half open but for the last, and 5 is outside.
	bars, _, outside := Histogram{Values: []float64{0, 1, 1, 1.5, 2, 5}, Edges: []float64{0, 1, 2}}.bins()
	if bars[0].Y1 != 1 || bars[1].Y1 != 4 || outside != 1 {
		t.Errorf("got %v and %d outside", bars, outside)
	}
}

func TestSeriesDifferInGrey(t *testing.T) {
	seen := map[string]bool{}
	for i := range 30 {
		seen[fmt.Sprint(Series(i).Dash, Series(i).Shape)] = true
	}
	if len(seen) != 30 {
		t.Errorf("30 series have %d looks without colour", len(seen))
	}
}

func TestALabelKeepsItsLook(t *testing.T) {
	looks := assignLooks([]Panel{{Marks: []Mark{Line{Label: "a"}, Band{Label: "b"}}}, {Marks: []Mark{Line{Label: "b", Style: Series(0)}}}})
	if looks["b"].Color != Blue || looks["a"].Color != Vermilion {
		t.Errorf("got %v", looks)
	}
}

func TestAwkwardNumbersDraw(t *testing.T) {
	pool := []float64{0, 1, -1, 0.5, 1 + 1e-15, 1e-300, 5e-324, 1e300, -1e308, 1e308, 1e9, math.NaN(), math.Inf(1), math.Inf(-1)}
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 1500 {
		n := r.IntN(4)
		v := func() []float64 { return curve(n, func(float64) float64 { return pool[r.IntN(len(pool))] }) }
		axis := func() Axis { return Axis{Log: r.IntN(3) == 0, Integer: r.IntN(3) == 0, Max: float64(r.IntN(2))} }
		marks := []Mark{
			Line{X: v(), Y: v()}, Band{X: v(), Lo: v(), Hi: v()}, Points{X: v(), Y: v()}, Bars{X: v(), Y: v()}, Histogram{Values: v()},
			Strip{Values: v()}, Raster{Values: [][]float64{v(), v()}, Numbers: true}, Segments{X0: v(), Y0: v(), X1: v(), Y1: v()},
		}
		p := Panel{X: axis(), Y: axis(), Square: r.IntN(5) == 0, Marks: []Mark{marks[i%len(marks)], Diagonal{}}}
		picture, err := Figure{Width: 240, Panels: []Panel{p}}.Draw()
		var b strings.Builder
		if err == nil && i%7 == 0 {
			err = errors.Join(picture.SVG(&b), picture.PNG(io.Discard))
		}
		if err != nil || strings.Contains(b.String(), "NaN") || strings.Contains(b.String(), "Inf") {
			t.Fatalf("%+v: error %v, or a coordinate that is not finite", p, err)
		}
	}
}
