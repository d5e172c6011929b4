package surrogate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/kernel"
	"github.com/agentdyn/agentdyn/internal/logit"
	"github.com/agentdyn/agentdyn/pkg/data"
)

// Leans makes a [Fit] adaptive. On a given question, agent i's logit is shifted by
//
//	Opening·u_i + GroupOpening·mean(u) + α + a_i,  α ~ N(0, QuestionSD²),  a_i ~ N(0, AgentSD²)
//
// where u_i = atanh(0.95·v_i), and v_i is the agent's mean vote in state 0, or
// its opinion if votes are unrecorded. Observed rounds update α and a_i.
type Leans struct {
	Opening      float64 `json:"opening"`
	GroupOpening float64 `json:"group_opening"`
	QuestionSD   float64 `json:"question_sd"`
	AgentSD      float64 `json:"agent_sd"`
	// Pooled takes v, α and a from all of a question's episodes, and not from each alone.
	Pooled bool `json:"pooled"`
	// Drawn gives each rollout its own leans from their posterior, and not the mode.
	Drawn bool `json:"drawn"`
}

func (l *Leans) check(policy string) error {
	if l == nil || l.QuestionSD >= 1e-6 && l.AgentSD >= 0 && max(l.QuestionSD, l.AgentSD, math.Abs(l.Opening), math.Abs(l.GroupOpening)) <= 1e3 {
		return nil
	}
	return input.Errorf("fit %q has the leans %+v; the question's spread must be positive, the agent's not negative, and all within ±1,000", policy, *l)
}

type latent struct{ pooled bool }

var (
	// Latent learns how a new question, and each agent on it, leans from the
	// observed states of all that question's episodes. It is not in the paper.
	//
	// Its slopes are shared: s, s lag 1, s0, m, and where there are graphs the sums
	// and means over senders. They are fitted together with a lean for each question
	// and agent, on the training and validation episodes; nothing is tuned. See [Leans].
	Latent Policy = latent{pooled: true}
	// LatentAlone is Latent with each forecast seeing only its own episode.
	LatentAlone Policy = latent{}
)

func (p latent) Name() string {
	if p.pooled {
		return "latent"
	}
	return "latent-alone"
}

func (p latent) Fit(train, validation *Sample) (Rule, error) {
	plain := Logistic(p.Name(), Own, Own.Lag(1), First, Mean)
	if err := plain.check(train, validation); err != nil {
		return nil, err
	}
	both := &Sample{groups: slices.Concat(train.groups, validation.groups), from: train.from, to: train.to}
	if social := plain.With(p.Name(), FriendlySum, HostileSum, FriendlyMean, HostileMean); both.checkGraphs(social.columns) == nil {
		plain = social
	}
	fit := &Fit{Policy: p.Name(), Columns: plain.columns, Horizon: both.rounds(), Lambda: penalties[len(penalties)-1], Seen: questionHashes(both)}
	_, seen, err := fit.survey(both)
	if err != nil {
		return nil, err
	}
	if constant := fit.singleClass(seen); constant != nil {
		fit.Intercept, fit.Weights = constant[0], constant[1:]
		return fit, nil
	}
	episodes := both.Episodes()
	var groups [][]logit.Design
	for _, members := range pools(episodes) {
		pool := make([]*data.Episode, len(members))
		for j, k := range members {
			pool[j] = episodes[k]
		}
		groups = append(groups, fit.agentDesigns(pool, p.pooled, both.from, both.to))
	}
	m, err := logit.FitMixed(groups, fit.Lambda*seen.total, 2)
	if err != nil {
		return nil, fmt.Errorf("policy %q: %w", p.Name(), err)
	}
	n := len(m.W)
	fit.Intercept, fit.Weights = m.W[0], m.W[1:n-2]
	fit.Leans = &Leans{Opening: m.W[n-2], GroupOpening: m.W[n-1], QuestionSD: m.GroupSD, AgentSD: m.UnitSD, Pooled: p.pooled, Drawn: true}
	return fit, nil
}

// openings returns each agent's u over some episodes of one size, and their mean.
func openings(pool []*data.Episode) (u []float64, mean float64) {
	u = make([]float64, pool[0].Agents)
	for _, e := range pool {
		votes, each := e.States, 1
		if len(e.Votes) >= len(e.States) {
			votes, each = e.Votes, len(e.Votes)/len(e.States)
		}
		for i := range u {
			u[i] += float64(sumOf(votes[i*each:][:each])) / float64(each*len(pool))
		}
	}
	for i, v := range u {
		u[i] = math.Atanh(0.95 * max(-1, min(v, 1)))
	}
	return u, floats.Sum(u) / float64(len(u))
}

// agentDesigns returns each agent's transitions from the states in [from, to),
// with u and its mean after the fit's columns. to of 0 means all.
func (f *Fit) agentDesigns(pool []*data.Episode, pooled bool, from, to int) []logit.Design {
	columns, size := f.effectiveColumns(), 0
	for _, e := range pool {
		size += max(lastRound(e, to)-from, 0)
	}
	agents := make([]*rows, pool[0].Agents)
	for i := range agents {
		agents[i] = newWholeRows(size, len(columns)+3)
	}
	u, mean := openings(pool)
	row := -1
	for k, e := range pool {
		if !pooled {
			u, mean = openings(pool[k : k+1])
		}
		_ = eachTransition(e, from, to, func(v *View, next int8) error { // it fails only if this function does
			if v.Index == 0 {
				row++
			}
			r := agents[v.Index]
			x := r.whole[kernel.Index(row, 0, r.cols):]
			x[0], x[(r.cols-2)*kernel.Block], x[(r.cols-1)*kernel.Block], r.counts[row] = 1, u[v.Index], mean, countOf(next)
			for j := range columns {
				x[(1+j)*kernel.Block] = columns[j].at(v, f.Horizon)
			}
			return nil
		})
	}
	designs, memory := make([]logit.Design, len(agents)), chunkMemory(agents[0].cols)
	for i := range agents {
		designs[i] = designIn(memory, agents[i:i+1])
	}
	return designs
}

// Given returns f for each start, with its [Leans], if any, updated by what was observed.
func (f *Fit) Given(starts []Start) ([]Rule, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	if f.Leans == nil {
		return slices.Repeat([]Rule{f}, len(starts)), nil
	}
	return eachPool(starts, f.Leans.Pooled, func(starts []Start) (Rule, error) {
		pool := make([]*data.Episode, len(starts))
		for k := range starts {
			pool[k] = &starts[k].prefix
			if pool[k].Agents != pool[0].Agents || pool[k].Agents == 0 {
				return nil, input.Errorf("cannot pool starts of %d and %d agents; give starts of one size", pool[0].Agents, pool[k].Agents)
			}
			if pool[k].Graph == nil && anyUsesGraph(f.Columns) {
				return nil, noGraph(pool[k].ID)
			}
		}
		return f.given(pool), nil
	})
}

// given returns a fit without Leans, whose last column is each agent's expected lean.
func (f *Fit) given(pool []*data.Episode) *Fit {
	l := f.Leans
	m := logit.Mixed{W: append(f.coefficients(), l.Opening, l.GroupOpening), GroupSD: l.QuestionSD, UnitSD: l.AgentSD}
	posterior := m.Posterior(f.agentDesigns(pool, true, 0, 0))
	leans, mean := openings(pool)
	for i, u := range leans {
		leans[i] = l.Opening*u + l.GroupOpening*mean + posterior.Group + posterior.Units[i]
	}
	adapted := &Fit{
		Policy: f.Policy, Intercept: f.Intercept, Horizon: f.Horizon, CapClock: f.CapClock, agents: len(leans),
		Columns: append(slices.Clip(f.Columns), Static("expected lean", func(a Agent) float64 { return leans[a.Index] })),
		Weights: append(slices.Clip(f.Weights), 1),
	}
	if l.Drawn {
		adapted.doubt = &doubt{posterior.Loadings, posterior.UnitSDs}
	}
	return adapted
}

// doubt is the posterior spread of the agents' leans about their expected values.
type doubt struct{ shared, own []float64 }

// draw sets dst[i·stride] to agent i's departure from its expected lean in one draw.
func (d *doubt) draw(dst []float32, stride int, stream uint64, draw int) {
	rng := rand.New(rand.NewPCG(stream, stream^uint64(draw+1)*0x9E3779B97F4A7C15))
	common := rng.NormFloat64()
	for i, loading := range d.shared {
		dst[i*stride] = float32(loading*common + d.own[i]*rng.NormFloat64())
	}
}
