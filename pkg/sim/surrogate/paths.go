package surrogate

import "slices"

// Paths holds the rollouts of one rule from one start. Its methods take a round
// from First, the last observed state, to Last, and panic on any other.
type Paths struct {
	Agents, Draws, First, Last int

	stride int       // draws, rounded up to whole vectors
	sums   []float32 // the sum of opinions, by round and draw; exact up to 2^24 agents
	states []int8    // by draw, round and agent, if kept
}

func (p *Paths) reset(start Start, o Rollout, width int) {
	e := &start.prefix
	p.Agents, p.Draws, p.First, p.Last = e.Agents, o.Draws, e.Rounds, o.Rounds
	p.stride = (o.Draws + width - 1) / width * width
	p.sums, p.states = resize(p.sums, p.stride*(p.Last-p.First+1)), nil
	clear(p.sums)
	fill(p.row(p.First), float32(sumOf(e.State(p.First))))
	if o.KeepStates {
		p.states = make([]int8, o.Draws*(p.Last-p.First+1)*e.Agents)
		for draw := range o.Draws {
			copy(p.State(draw, p.First), e.State(p.First))
		}
	}
}

func sumOf(state []int8) (sum int) {
	for _, s := range state {
		sum += int(s)
	}
	return sum
}

func fill(x []float32, v float32) {
	for i := range x {
		x[i] = v
	}
}

func (p *Paths) row(round int) []float32 {
	return slices.Clip(p.sums)[(round-p.First)*p.stride:][:p.stride]
}

// Means returns m(round) in each draw.
func (p *Paths) Means(round int) []float64 {
	means := make([]float64, p.Draws)
	for draw := range means {
		means[draw] = float64(p.row(round)[draw]) / float64(p.Agents)
	}
	return means
}

// Histogram adds to counts[k] the number of draws in which k agents hold +1.
// counts has Agents+1 entries.
func (p *Paths) Histogram(counts []int32, round int) {
	for _, sum := range p.row(round)[:p.Draws] {
		counts[(int(sum)+p.Agents)>>1]++
	}
}

// State returns every opinion of one draw, or nil without [Rollout.KeepStates].
func (p *Paths) State(draw, round int) []int8 {
	if p.states == nil {
		return nil
	}
	size := (p.Last - p.First + 1) * p.Agents
	return p.states[draw*size : (draw+1)*size : (draw+1)*size][(round-p.First)*p.Agents:][:p.Agents]
}
