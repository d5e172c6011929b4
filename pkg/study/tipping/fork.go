package tipping

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

// Settlement says when final majorities became settled, according to a
// surrogate. It is an extrapolation.
type Settlement struct {
	Histories []History
	ByRound   []Round // from state 0 to the last
	// Settled and Led are the means of [History.Settled] and [History.Led].
	Settled, Led Estimate

	// A fork is sure if it gives one side a chance of Options.Threshold or more,
	// under a fit that never saw its question. Promised is the mean of those chances,
	// and Kept the share of sure forks whose episode did end on that side. Both are
	// NaN if no fork is sure. Kept's interval is conditional on the fits.
	Promised float64
	Kept     Estimate

	Options   Options // with the defaults filled in
	Questions int
	Warnings  []string
	Source    provenance.Source
}

// History is one recorded episode, forked at every round.
type History struct {
	Episode *data.Episode
	Winner  int8 // the final majority
	// Chance[t] is the share of rollouts from state t that end with the winner in
	// the majority. In the final state it is 1.
	Chance []float64
	// Wilson[t] is its 95% interval, which covers the rollouts' noise alone.
	Wilson []boot.Interval
	// Settled is the first state from which Chance stays at or above the threshold.
	// Earliest and Latest are the same for the limits of Wilson.
	Settled, Earliest, Latest int
	// Led is the first state from which the winner kept the majority in the
	// recording. It needs no surrogate.
	Led int
}

// Round is the mean of all histories in one state.
type Round struct {
	Chance  Estimate
	Settled Estimate // the share settled by then
	Led     Estimate // the share whose winner kept the majority from then on
}

// tally counts the rollouts of one fork that end with each side in the majority.
type tally struct{ winner, loser int }

// Forks fits a policy to the episodes of one model and mode, restarts them from
// each recorded state, and counts how often they end with the majority that they
// did end with. A fork knows the states up to its own and nothing later.
func Forks(dataset *data.Dataset, o Options) (*Settlement, error) {
	o, err := o.resolved(200)
	if err != nil {
		return nil, err
	}
	p, err := newPanel(dataset)
	if err != nil {
		return nil, err
	}
	if p.choose(p.rounds, o); len(p.starts) == 0 {
		return nil, input.Errorf("every episode ends in a tie, so there is no final majority; give episodes that have one")
	}
	if err := p.fit(o.Policy); err != nil {
		return nil, err
	}
	tallies, err := p.fork(o)
	if err != nil {
		return nil, err
	}
	s := &Settlement{Options: o, Questions: p.questions, Source: p.extrapolation(o.Policy)}
	s.summarise(p, tallies)
	s.calibrate(p, tallies)
	s.Warnings = slices.Concat(s.doubts(), p.warnings)
	return s, nil
}

// fork returns the tallies by start, rule and state.
func (p *panel) fork(o Options) ([][][]tally, error) {
	tallies := make([][][]tally, len(p.starts))
	for k := range tallies {
		for range p.rules {
			tallies[k] = append(tallies[k], append(make([]tally, p.rounds, p.rounds+1), tally{winner: o.Draws}))
		}
	}
	rollout := surrogate.Rollout{Rounds: p.rounds, Draws: o.Draws, Seed: int64(seed.Derive(o.Seed, "forks"))}
	for t := range p.rounds {
		rules, err := p.adapted(t)
		if err != nil {
			return nil, err
		}
		err = parallel.With(len(p.starts), func(sim *surrogate.Simulator, k int) error {
			e := p.starts[k].Episode
			from, err := surrogate.Observe(e, t)
			if err != nil {
				return err
			}
			paths, err := sim.Run(rules[e], from, rollout)
			for rule := range paths {
				tallies[k][rule][t] = count(paths[rule].Means(p.rounds), majority(e.Mean(p.rounds)))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return tallies, nil
}

func count(finals []float64, winner int8) (n tally) {
	for _, m := range finals {
		switch majority(m) {
		case winner:
			n.winner++
		case -winner:
			n.loser++
		}
	}
	return n
}

// since returns the first state from which a condition holds up to the last.
func since(last int, holds func(t int) bool) int {
	for last > 0 && holds(last-1) {
		last--
	}
	return last
}

func newHistory(e *data.Episode, tallies []tally, o Options) History {
	h := History{Episode: e, Winner: majority(e.Mean(e.Rounds))}
	for _, n := range tallies {
		iv, _ := boot.Wilson(n.winner, o.Draws, level) // the counts are valid
		h.Chance, h.Wilson = append(h.Chance, float64(n.winner)/float64(o.Draws)), append(h.Wilson, iv)
	}
	h.Wilson[e.Rounds] = boot.Interval{Lo: 1, Hi: 1}
	h.Settled = since(e.Rounds, func(t int) bool { return h.Chance[t] >= o.Threshold })
	h.Earliest = min(h.Settled, since(e.Rounds, func(t int) bool { return h.Wilson[t].Hi >= o.Threshold }))
	h.Latest = since(e.Rounds, func(t int) bool { return h.Wilson[t].Lo >= o.Threshold })
	h.Led = since(e.Rounds, func(t int) bool { return majority(e.Mean(t)) == h.Winner })
	return h
}

func (s *Settlement) summarise(p *panel, tallies [][][]tally) {
	histories := make([][]History, len(p.starts)) // by start and rule
	for k, from := range p.starts {
		for rule := range p.rules {
			histories[k] = append(histories[k], newHistory(from.Episode, tallies[k][rule], s.Options))
		}
		s.Histories = append(s.Histories, histories[k][0])
	}
	mean := func(value func(*History) float64) replicates {
		return p.mean(func(k, rule int) float64 { return value(&histories[k][rule]) })
	}
	s.Settled = mean(func(h *History) float64 { return float64(h.Settled) }).estimate().within(0, float64(p.rounds))
	s.Led = mean(func(h *History) float64 { return float64(h.Led) }).estimate().within(0, float64(p.rounds))
	for t := range p.rounds {
		s.ByRound = append(s.ByRound, Round{
			Chance:  p.share(mean(func(h *History) float64 { return h.Chance[t] })),
			Settled: p.share(mean(func(h *History) float64 { return indicator(h.Settled <= t) })),
			Led:     p.share(mean(func(h *History) float64 { return indicator(h.Led <= t) })),
		})
	}
	certain := Estimate{1, boot.Interval{Lo: 1, Hi: 1}} // by definition
	s.ByRound = append(s.ByRound, Round{certain, certain, certain})
}

// calibrate tests the sure forks against the recorded endings.
func (s *Settlement) calibrate(p *panel, tallies [][][]tally) {
	type sums struct{ sure, promised, kept float64 }
	byStart := make([]sums, len(p.starts))
	for k, from := range p.starts {
		for _, n := range tallies[k][min(1+from.fold, len(p.rules)-1)][:p.rounds] {
			if chance := float64(max(n.winner, n.loser)) / float64(s.Options.Draws); chance >= s.Options.Threshold {
				byStart[k].sure++
				byStart[k].promised += chance
				byStart[k].kept += indicator(n.winner > n.loser)
			}
		}
	}
	sure := p.mean(func(k, _ int) float64 { return byStart[k].sure })
	kept := p.mean(func(k, _ int) float64 { return byStart[k].kept })
	for rule := range kept {
		kept[rule] /= sure[rule]
	}
	s.Promised = p.mean(func(k, _ int) float64 { return byStart[k].promised })[0] / sure[0]
	s.Kept = p.share(kept)
	if p.folds < 2 { // no fit has left the question out
		s.Promised, s.Kept.Value = math.NaN(), math.NaN()
	}
}

func (s *Settlement) doubts() []string {
	doubts := []string{"Extrapolation: the forks are the surrogate's and not the agents', and the intervals assume that its form is right."}
	if s.Kept.Hi < s.Promised {
		doubts = append(doubts, fmt.Sprintf("The surrogate is too sure, so it may settle majorities too early: its sure forks promised %.1f%%, and %.1f%% came true.",
			100*s.Promised, 100*s.Kept.Value))
	}
	unclear := 0
	for _, h := range s.Histories {
		if h.Latest-h.Earliest > 1 {
			unclear++
		}
	}
	if 4*unclear > len(s.Histories) {
		doubts = append(doubts, fmt.Sprintf("In %d of %d episodes the rollouts' noise leaves the settled round open by two rounds or more. Raise Draws.", unclear, len(s.Histories)))
	}
	return doubts
}

// Frame has a row per episode and round. m is the recorded mean opinion, and lo
// and hi are Wilson's limits on chance.
func (s *Settlement) Frame() dataframe.DataFrame {
	type row struct {
		*History
		t int
	}
	var rows []row
	for k := range s.Histories {
		for t := range s.Histories[k].Chance {
			rows = append(rows, row{&s.Histories[k], t})
		}
	}
	return table.Frame(s.Source,
		table.Of("episode", rows, func(r row) string { return r.Episode.ID }),
		table.Of("question", rows, func(r row) string { return r.Episode.Question }),
		table.Of("winner", rows, func(r row) int { return int(r.Winner) }),
		table.Of("settled", rows, func(r row) int { return r.Settled }),
		table.Of("led", rows, func(r row) int { return r.Led }),
		table.Of("round", rows, func(r row) int { return r.t }),
		table.Of("m", rows, func(r row) float64 { return r.Episode.Mean(r.t) }),
		table.Of("chance", rows, func(r row) float64 { return r.Chance[r.t] }),
		table.Of("lo", rows, func(r row) float64 { return r.Wilson[r.t].Lo }),
		table.Of("hi", rows, func(r row) float64 { return r.Wilson[r.t].Hi }))
}
