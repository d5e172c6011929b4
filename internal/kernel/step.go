package kernel

import "math"

const (
	// Wide is the larger of the two widths that a [Step] takes; the other is [Lanes].
	Wide = 5 * Lanes
	// MaxDepth is how many states a [Step] can read: the latest and two before it.
	MaxDepth = 3
)

// Term adds Weight[lag] times a sender's opinion, lag rounds ago, to a logit.
type Term struct {
	Sender int32
	Weight [MaxDepth]float32
}

// Step updates a run of agents in Width draws at once. A state has one row of
// Width opinions, ±1, per agent. Agent i of the run takes, in draw d, the sign of
//
//	Noise[i][d] + Bias[i] + shift[d] + Σ_terms Σ_lag Weight[lag]·Past[lag][Sender][d]
//	shift[d] = Shift[d] + Common + Σ_lag SumWeight[lag]·PastSum[lag][d]
//
// The caller guarantees the lengths, one or more agents, one or more terms for
// each, and that every Sender is a row of Past.
type Step struct {
	Width, Depth int

	Past      [MaxDepth][]float32 // whole states, latest first
	PastSum   [MaxDepth][]float32 // their sums over agents
	SumWeight [MaxDepth]float32
	Common    float32
	Shift     []float32

	Terms  []Term
	Starts []int32 // agent i has Terms[Starts[i]:Starts[i+1]]
	Bias   []float32
	Noise  []float32

	Next []float32 // receives the run's new opinions
	Sum  []float32 // is increased by their sum

	shift [Wide]float32
}

// Run does the update.
func (s *Step) Run() {
	if Vector {
		stepAVX2(s)
		return
	}
	shift := s.shift[:s.Width]
	for d := range shift {
		shift[d] = s.Shift[d] + s.Common
		for lag := range s.Depth {
			shift[d] += float32(s.SumWeight[lag] * s.PastSum[lag][d])
		}
	}
	for i, bias := range s.Bias {
		for lane := 0; lane < s.Width; lane += Lanes {
			s.update(i, lane, bias)
		}
	}
}

// update does Lanes draws of one agent, holding their logits in registers.
func (s *Step) update(i, lane int, bias float32) {
	n, c := (*[Lanes]float32)(s.Noise[i*s.Width+lane:]), (*[Lanes]float32)(s.shift[lane:])
	z0, z1, z2, z3 := n[0]+bias+c[0], n[1]+bias+c[1], n[2]+bias+c[2], n[3]+bias+c[3]
	z4, z5, z6, z7 := n[4]+bias+c[4], n[5]+bias+c[5], n[6]+bias+c[6], n[7]+bias+c[7]
	for k := s.Starts[i]; k < s.Starts[i+1]; k++ {
		term := &s.Terms[k]
		for lag, w := range term.Weight[:s.Depth] {
			x := (*[Lanes]float32)(s.Past[lag][int(term.Sender)*s.Width+lane:])
			z0, z1, z2, z3 = z0+w*x[0], z1+w*x[1], z2+w*x[2], z3+w*x[3]
			z4, z5, z6, z7 = z4+w*x[4], z5+w*x[5], z6+w*x[6], z7+w*x[7]
		}
	}
	next, sum := (*[Lanes]float32)(s.Next[i*s.Width+lane:]), (*[Lanes]float32)(s.Sum[lane:])
	for d, z := range [Lanes]float32{z0, z1, z2, z3, z4, z5, z6, z7} {
		next[d] = math.Float32frombits(math.Float32bits(z)&signBit | math.Float32bits(1))
		sum[d] += next[d]
	}
}
