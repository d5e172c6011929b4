package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// inBothForms runs check with the portable form and, where there is one, the vector form.
func inBothForms(t *testing.T, check func(t *testing.T)) {
	t.Helper()
	defer func(was bool) { Vector = was }(Vector)
	for _, vector := range slices.Compact([]bool{false, hasVector}) {
		Vector = vector
		t.Run(fmt.Sprint("vector=", vector), check)
	}
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-12*math.Abs(want)+1e-300) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func uniform(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.Float64()
	}
	return x
}

func TestMatrixKernelsAgreeWithPlainLoops(t *testing.T) {
	inBothForms(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for cols := 1; cols < 20; cols += 3 {
			rows := Block * (1 + rng.IntN(4))
			x, w, r := uniform(rng, rows*cols), uniform(rng, cols), uniform(rng, rows)
			at := func(i, j int) float64 { return x[i/Block*Block*cols+j*Block+i%Block] }
			sum := func(n int, term func(int) float64) (total float64) {
				for k := range n {
					total += term(k)
				}
				return total
			}
			z, projected, gram := make([]float64, rows), make([]Sum, cols), make([]Sum, cols*cols)
			ranges := slices.Repeat([]Range{EmptyRange()}, cols)
			Widen(ranges, x)
			Linear(z, x, w)
			Project(projected, x, r)
			Gram(gram, x, r, cols)
			for i := range rows {
				near(t, "Linear", z[i], sum(cols, func(j int) float64 { return at(i, j) * w[j] }))
			}
			for j := range cols {
				near(t, "Project", projected[j].Total(), sum(rows, func(i int) float64 { return at(i, j) * r[i] }))
				for k := range j + 1 {
					near(t, "Gram", gram[j*(j+1)/2+k].Total(), sum(rows, func(i int) float64 { return at(i, j) * at(i, k) * r[i] }))
				}
				for i := range z {
					z[i] = at(i, j)
				}
				if got := ranges[j].Limits(); got != [2]float64{slices.Min(z), slices.Max(z)} {
					t.Errorf("the range of column %d is %v", j, got)
				}
			}
		}
	})
}

func TestLossAndDerivativesKeepTheirDigitsInTheTails(t *testing.T) {
	inBothForms(t, func(t *testing.T) {
		filled := func(v float64) []float64 { return slices.Repeat([]float64{v}, Block) }
		for _, z := range []float64{-600, -40, -7.3, -0.35, 0, 1e-9, 0.34, 1, 12, 40, 600} {
			p, q := 1/(1+math.Exp(-z)), 1/(1+math.Exp(z))
			near(t, "loss of 3 in 3", LogLoss(filled(z), filled(3), filled(3)), Block*3*math.Log1p(math.Exp(-z)))
			near(t, "loss of 0 in 2", LogLoss(filled(z), filled(0), filled(2)), Block*2*math.Log1p(math.Exp(z)))
			r, v := filled(z), filled(0)
			Residuals(r, v, filled(1), filled(5))
			near(t, "residual", r[Block-1], 5*p-1)
			near(t, "curvature", v[Block-1], 5*p*q)
		}
		near(t, "loss far out", LogLoss(filled(-1e6), filled(1), filled(1)), Block*1e6)
	})
}

func TestUnpack(t *testing.T) {
	inBothForms(t, func(t *testing.T) {
		keys := make([]uint64, 2*Block)
		keys[Block+5] = 0xA<<60 | 0b110
		x := make([]float64, 2*len(keys))
		Unpack(x, keys, []Field{{Shift: 60, Mask: 15, Scale: 0.5, Offset: 1}, {Shift: 1, Mask: 1, Scale: 2, Offset: -1}})
		if got := []float64{x[0], x[Block], x[2*Block+5], x[3*Block+5]}; !slices.Equal(got, []float64{1, -1, 6, 1}) {
			t.Errorf("got %v", got)
		}
	})
}

// The known answers published with the Random123 library.
func TestPhiloxKnownAnswers(t *testing.T) {
	zero, pi := NewKey(0), NewKey(0x299f31d0_a4093822)
	if got := zero.philox(0, 0, 0, 0); got != [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8} {
		t.Errorf("zeros give %x", got)
	}
	if got := pi.philox(0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344); got != [4]uint32{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1} {
		t.Errorf("the digits of pi give %x", got)
	}
}

func TestLogisticIsTheQuantileFunction(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for n := range 200_000 {
		k := rng.Uint32() >> (1 + n%32)
		if n < 100 {
			k = 1<<31 - 1 - uint32(n)
		}
		u := (float64(k) + 0.5) / (1 << 32)
		want := math.Log((1 - u) / u)
		if got := logistic(k); math.Abs(float64(got)-want) > 3e-7*max(1, want) || logistic(k|signBit) != -got {
			t.Fatalf("bits %x give %v, want %v", k, got, want)
		}
	}
}

func TestNoiseDependsOnlyOnItsCounter(t *testing.T) {
	inBothForms(t, func(t *testing.T) {
		key := NewKey(0xfedcba9876543210)
		for _, width := range []int{Lanes, Wide} {
			noise := make([]float32, 400*width)
			key.Noise(noise, width, 3, 12, 80)
			for k, got := range noise {
				agent, draw := 12+k/width, 80+k%width
				if want := logistic(key.philox(uint32(draw), uint32(agent/4), 3, 0)[agent%4]); got != want {
					t.Fatalf("agent %d, draw %d: %v, want %v", agent, draw, got, want)
				}
			}
		}
	})
}

func randomStep(rng *rand.Rand, agents, width, depth int, terms func() int) *Step {
	normal := func(n int) []float32 {
		x := make([]float32, n)
		for i := range x {
			x[i] = float32(rng.NormFloat64())
		}
		return x
	}
	s := &Step{
		Width: width, Depth: depth, SumWeight: [MaxDepth]float32(normal(MaxDepth)), Common: 0.3, Shift: normal(width),
		Starts: []int32{2}, Terms: make([]Term, 2), Bias: normal(agents), Noise: normal(agents * width),
		Next: make([]float32, agents*width), Sum: make([]float32, width),
	}
	for lag := range depth {
		s.PastSum[lag] = normal(width)
		for range agents * width {
			s.Past[lag] = append(s.Past[lag], float32(2*rng.IntN(2)-1))
		}
	}
	for range agents {
		for range terms() {
			s.Terms = append(s.Terms, Term{int32(rng.IntN(agents)), [MaxDepth]float32(normal(MaxDepth))})
		}
		s.Starts = append(s.Starts, int32(len(s.Terms)))
	}
	return s
}

func TestStepFollowsItsFormula(t *testing.T) {
	inBothForms(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 3))
		for n := range 30 {
			s := randomStep(rng, 1+rng.IntN(50), []int{Lanes, Wide}[n%2], 1+n%3, func() int { return 1 + rng.IntN(6) })
			s.Run()
			sums := make([]float32, s.Width)
			for k, got := range s.Next {
				i, d := k/s.Width, k%s.Width
				z := float64(s.Noise[k]) + float64(s.Bias[i]) + float64(s.Shift[d]) + float64(s.Common)
				for lag := range s.Depth {
					z += float64(s.SumWeight[lag]) * float64(s.PastSum[lag][d])
					for _, term := range s.Terms[s.Starts[i]:s.Starts[i+1]] {
						z += float64(term.Weight[lag] * s.Past[lag][int(term.Sender)*s.Width+d])
					}
				}
				if float64(got) != math.Copysign(1, z) {
					t.Fatalf("width %d, depth %d, agent %d, draw %d: %v at logit %v", s.Width, s.Depth, i, d, got, z)
				}
				sums[d] += got
			}
			if !slices.Equal(s.Sum, sums) {
				t.Fatalf("sums %v, want %v", s.Sum, sums)
			}
		}
	})
}

func BenchmarkStep(b *testing.B) {
	for depth := 1; depth <= MaxDepth; depth++ {
		b.Run(fmt.Sprint("depth=", depth), func(b *testing.B) {
			s := randomStep(rand.New(rand.NewPCG(4, 4)), 32, Wide, depth, func() int { return 5 })
			for b.Loop() {
				s.Run()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(s.Next)), "ns/update")
		})
	}
}

func BenchmarkNoise(b *testing.B) {
	key, noise := NewKey(1), make([]float32, 32*Wide)
	for b.Loop() {
		key.Noise(noise, Wide, 0, 0, 0)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(noise)), "ns/variate")
}
