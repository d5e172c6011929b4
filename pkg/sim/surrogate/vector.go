package surrogate

import (
	"slices"

	"github.com/agentdyn/agentdyn/internal/kernel"
	"github.com/agentdyn/agentdyn/internal/parallel"
)

const (
	// A society is small if the variates of a whole rollout, one block of draws
	// wide, number no more than this. They are then drawn once for all rules.
	smallNoise = 1 << 18
	// A larger one is updated in runs of agents whose variates stay in the
	// first-level cache, and threads take spans of several runs.
	runAgents, spanAgents = 128, 1 << 13
)

// vectorEngine rolls out linear rules, a block of draws at a time.
type vectorEngine struct {
	start  Start
	o      Rollout
	stream uint64
	key    kernel.Key
	width  int // draws in a block

	view           *View
	programs       []program
	observed       [kernel.MaxDepth][]float32 // the last observed states, latest first, in every draw
	sums           [kernel.MaxDepth][kernel.Wide]float32
	drawn          [kernel.MaxDepth + 1][]float32 // a ring of the rollout's own states
	noise          []float32                      // of a small society, by round, agent and draw
	leans, leaning []float32                      // drawn leans by agent and draw, if any; and those plus one round of noise
	shift          [kernel.Wide]float32
	step           kernel.Step
}

func (v *vectorEngine) reset(start Start, o Rollout, stream uint64) {
	v.start, v.o, v.view, v.programs = start, o, start.view(), v.programs[:0]
	v.stream, v.key = stream, kernel.NewKey(stream)
	v.width = kernel.Lanes
	if o.Draws > 2*kernel.Lanes && start.prefix.Agents <= 1<<16 {
		v.width = kernel.Wide
	}
}

func (v *vectorEngine) add(f *Fit, paths *Paths) error {
	v.programs = slices.Grow(v.programs, 1)[:len(v.programs)+1] // keeps an earlier program's memory
	p := &v.programs[len(v.programs)-1]
	p.paths = paths
	return p.compile(f, v.view, v.o.Held)
}

func (v *vectorEngine) run() {
	if len(v.programs) == 0 {
		return
	}
	v.allocate()
	perRound := quads(v.start.prefix.Agents) * v.width
	for first := 0; first < v.o.Draws; first += v.width {
		for k := range len(v.noise) / perRound {
			v.key.Noise(v.noise[k*perRound:][:perRound], v.width, v.start.Round()+k, 0, first)
		}
		clear(v.shift[:])
		for lane := 0; lane < v.width && first+lane < len(v.o.Intercepts); lane++ {
			v.shift[lane] = float32(v.o.Intercepts[first+lane])
		}
		for k := range v.programs {
			v.rollOut(&v.programs[k], first)
		}
	}
}

func (v *vectorEngine) allocate() {
	e, depth := &v.start.prefix, 0
	for k := range v.programs {
		depth = max(depth, v.programs[k].depth)
	}
	for k := range depth + 1 {
		v.drawn[k] = resize(v.drawn[k], e.Agents*v.width)
	}
	for lag := range min(depth, e.Rounds+1) {
		state := e.State(e.Rounds - lag)
		v.observed[lag] = resize(v.observed[lag], e.Agents*v.width)
		for i, s := range state {
			fill(v.observed[lag][i*v.width:][:v.width], float32(s))
		}
		fill(v.sums[lag][:], float32(sumOf(state)))
	}
	v.noise = v.noise[:0]
	if size := (v.o.Rounds - e.Rounds) * quads(e.Agents) * v.width; size <= smallNoise {
		v.noise = resize(v.noise, size)
	}
}

// rollOut runs one program through every round, for the block of draws from first.
func (v *vectorEngine) rollOut(p *program, first int) {
	s, paths := &v.step, p.paths
	s.Width, s.Depth, s.SumWeight, s.Shift = v.width, p.depth, p.sumWeight, v.shift[:]
	s.Terms, s.Starts = p.terms, p.starts
	for lag := range p.depth {
		seen := min(lag, paths.First)
		s.Past[lag], s.PastSum[lag] = v.observed[seen], v.sums[seen][:]
	}
	v.drawLeans(p.fit.doubt, first)
	perRound, slot := quads(paths.Agents)*v.width, 0
	for t := paths.First; t < paths.Last; t++ {
		s.Common, s.Bias = float32(p.fit.Intercept+float64(p.perRound*float64(p.fit.clockRound(t)))), p.bias
		if v.o.holding(t) {
			s.Bias = p.heldBias
		}
		s.Next, s.Sum = v.drawn[slot], paths.row(t + 1)[first:]
		if len(v.noise) > 0 {
			s.Noise = v.noise[(t-paths.First)*perRound:]
			if len(v.leans) > 0 {
				v.leaning = resize(v.leaning, len(v.leans))
				s.Noise = addTo(v.leaning, s.Noise, v.leans)
			}
			s.Run()
		} else {
			v.stepLarge(t, first)
		}
		if v.o.KeepStates {
			v.keep(paths, first, t+1)
		}
		for lag := p.depth - 1; lag > 0; lag-- {
			s.Past[lag], s.PastSum[lag] = s.Past[lag-1], s.PastSum[lag-1]
		}
		s.Past[0], s.PastSum[0] = s.Next, s.Sum
		if slot++; slot > p.depth {
			slot = 0
		}
	}
}

func (v *vectorEngine) drawLeans(d *doubt, first int) {
	if v.leans = v.leans[:0]; d != nil {
		v.leans = resize(v.leans, len(d.own)*v.width)
		for lane := range v.width {
			d.draw(v.leans[lane:], v.width, v.stream, first+lane)
		}
	}
}

// addTo sets dst = a + b.
func addTo(dst, a, b []float32) []float32 {
	a, b = a[:len(dst)], b[:len(dst)]
	for k := range dst {
		dst[k] = a[k] + b[k]
	}
	return dst
}

// stepLarge does v.step on all cores. Sums of ±1 are exact, so their order is free.
func (v *vectorEngine) stepLarge(t, first int) {
	whole, agents := &v.step, len(v.step.Bias)
	sums := make([][kernel.Wide]float32, (agents+spanAgents-1)/spanAgents)
	_ = parallel.With(len(sums), func(noise *[runAgents * kernel.Wide]float32, span int) error { // it cannot fail
		s := *whole
		s.Noise, s.Sum = noise[:], sums[span][:]
		for from := span * spanAgents; from < min(agents, (span+1)*spanAgents); from += runAgents {
			to := min(agents, from+runAgents)
			v.key.Noise(noise[:quads(to-from)*v.width], v.width, t, from, first)
			if len(v.leans) > 0 {
				addTo(noise[:(to-from)*v.width], noise[:], v.leans[from*v.width:])
			}
			s.Starts, s.Bias, s.Next = whole.Starts[from:], whole.Bias[from:to], whole.Next[from*v.width:]
			s.Run()
		}
		return nil
	})
	for _, sum := range sums {
		for lane, part := range sum[:v.width] {
			whole.Sum[lane] += part
		}
	}
}

func (v *vectorEngine) keep(paths *Paths, first, round int) {
	for lane := range min(v.width, paths.Draws-first) {
		state := paths.State(first+lane, round)
		for i := range state {
			state[i] = int8(v.step.Next[i*v.width+lane])
		}
	}
}
