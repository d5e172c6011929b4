package surrogate

import (
	"math"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/kernel"
)

// program is a [Fit] on one graph, as the kernel wants it: what is the same in
// every draw and round is folded into a bias per agent, and the rest is a
// weighted sum of opinions.
type program struct {
	fit   *Fit
	paths *Paths
	depth int

	perRound       float64
	sumWeight      [kernel.MaxDepth]float32
	terms          []kernel.Term
	starts         []int32
	bias, heldBias []float32
}

// compile sets p to f for the society that v shows.
func (p *program) compile(f *Fit, v *View, held []int8) error {
	var w [hostileMean + 1][kernel.MaxDepth]float64
	p.depth = 1
	for j, c := range f.Columns {
		w[c.kind][c.lag] = f.Weights[j]
		p.depth = max(p.depth, c.lag+1)
	}
	p.fit, p.perRound = f, w[clock][0]/float64(max(f.Horizon, 1))
	for lag, weight := range w[mean] {
		p.sumWeight[lag] = float32(weight / float64(v.agents))
	}
	p.compileTerms(&w, v)
	return p.compileBias(f, v, held)
}

func (p *program) compileTerms(w *[hostileMean + 1][kernel.MaxDepth]float64, v *View) {
	var none [kernel.MaxDepth]float64
	senders := func(i int) (friendly, hostile []int32) {
		v.Index = i
		if w[friendlySum] != none || w[friendlyMean] != none {
			friendly = v.Friendly()
		}
		if w[hostileSum] != none || w[hostileMean] != none {
			hostile = v.Hostile()
		}
		return friendly, hostile
	}
	p.starts = resize(p.starts, v.agents+1)
	for i := range v.agents {
		friendly, hostile := senders(i)
		p.starts[i+1] = p.starts[i] + int32(1+len(friendly)+len(hostile))
	}
	p.terms = resize(p.terms, int(p.starts[v.agents]))[:0]
	add := func(from []int32, sum, mean *[kernel.MaxDepth]float64) {
		var weight [kernel.MaxDepth]float32
		for lag := 0; lag < p.depth && len(from) > 0; lag++ {
			weight[lag] = float32(sum[lag] + mean[lag]/float64(len(from)))
		}
		for _, j := range from {
			p.terms = append(p.terms, kernel.Term{Sender: j, Weight: weight})
		}
	}
	for i := range v.agents {
		friendly, hostile := senders(i)
		add([]int32{int32(i)}, &w[own], &none)
		add(friendly, &w[friendlySum], &w[friendlyMean])
		add(hostile, &w[hostileSum], &w[hostileMean])
	}
}

func (p *program) compileBias(f *Fit, v *View, held []int8) error {
	p.bias = resize(p.bias, v.agents)
	clear(p.bias)
	for j := range f.Columns {
		c := &f.Columns[j]
		if c.kind == clock || c.kind >= own {
			continue
		}
		for i := range p.bias {
			v.Index = i
			x := c.at(v, f.Horizon)
			if !(math.Abs(x) <= maxValue) {
				return input.Errorf("column %q is %v for agent %d; return a number within ±%g", c, x, i, maxValue)
			}
			p.bias[i] += float32(f.Weights[j] * x)
		}
	}
	p.heldBias = append(p.heldBias[:0], p.bias[:len(held)]...)
	for i, s := range held {
		if s != 0 {
			p.heldBias[i] = float32(math.Inf(int(s)))
		}
	}
	return nil
}
