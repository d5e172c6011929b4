package tipping

import (
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

// drawsPerOrder rollouts share one choice of committed agents.
const drawsPerOrder = 16

// Endpoint says what counts as a response. The majority is that of the whole
// society, committed agents included, and a tie is not a flip.
type Endpoint string

// The endpoints.
const (
	Flipped Endpoint = "flipped" // the committed side has the majority in the last state in which agents are held
	Lasting Endpoint = "lasting" // it has it then, and in the final state too
)

var endpoints = [...]Endpoint{Flipped, Lasting}

// outcome is the share of runs that met each endpoint.
type outcome [len(endpoints)]float64

// outcomeOf scores one run from its mean opinion at release and at the end.
func outcomeOf(side int8, released, final float64) outcome {
	flipped := majority(released) == side
	return outcome{indicator(flipped), indicator(flipped && majority(final) == side)}
}

// Response is a surrogate's dose response. It is an extrapolation.
type Response struct {
	Curves  []Curve // by placement, then endpoint
	Options Options // with the defaults filled in

	Agents, Rounds      int
	Episodes, Questions int // that were rolled out
	Warnings            []string
	Source              provenance.Source

	panel *panel
	rules map[*data.Episode][]surrogate.Rule // adapted to state From
}

// Doses fits a policy to the episodes of one model and mode, and rolls it out
// from their state o.From with some agents committed to the minority's opinion.
// All doses of an episode, the control included, meet the same random variates.
func Doses(dataset *data.Dataset, o Options) (*Response, error) {
	o, err := o.resolved(2 * drawsPerOrder)
	if err != nil {
		return nil, err
	}
	p, err := newPanel(dataset)
	if err != nil {
		return nil, err
	}
	if o, err = o.scheduled(p.agents, p.rounds); err != nil {
		return nil, err
	}
	if p.choose(o.From, o); len(p.starts) == 0 {
		return nil, input.Errorf("every episode is tied in state %d, so there is no majority to flip; set From to another state", o.From)
	}
	if err := p.fit(o.Policy); err != nil {
		return nil, err
	}
	rules, err := p.adapted(o.From)
	if err != nil {
		return nil, err
	}
	r := &Response{
		Options: o, Agents: p.agents, Rounds: p.rounds, Episodes: len(p.starts), Questions: p.questions,
		Source: p.extrapolation(o.Policy), panel: p, rules: rules,
	}
	for _, placement := range p.placements() {
		outcomes := make([][][]outcome, len(p.starts))
		err := parallel.With(len(p.starts), func(sim *surrogate.Simulator, k int) (err error) {
			e := p.starts[k].Episode
			outcomes[k], err = rollDoses(sim, rules[e], e, placement, o)
			return err
		})
		if err != nil {
			return nil, err
		}
		for endpoint := range endpoints {
			r.Curves = append(r.Curves, p.curve(placement, endpoint, outcomes, o))
		}
	}
	r.Warnings = slices.Concat(r.doubts(), p.warnings)
	return r, nil
}

// rollDoses returns an episode's outcomes by dose and rule.
func rollDoses(sim *surrogate.Simulator, rules []surrogate.Rule, e *data.Episode, placement Placement, o Options) ([][]outcome, error) {
	from, err := surrogate.Observe(e, o.From)
	if err != nil {
		return nil, err
	}
	outcomes, side := make([][]outcome, len(o.Doses)), -majority(e.Mean(o.From))
	for d := range outcomes {
		outcomes[d] = make([]outcome, len(rules))
	}
	for repeat := 0; repeat*drawsPerOrder < o.Draws; repeat++ {
		order := placement.order(e, o.Seed, repeat)
		rollout := surrogate.Rollout{
			Rounds: e.Rounds, Release: o.Release, Draws: min(drawsPerOrder, o.Draws-repeat*drawsPerOrder),
			Seed: int64(seed.Derive(o.Seed, "doses", strconv.Itoa(repeat))),
		}
		for d, dose := range o.Doses {
			rollout.Held = committed(order, dose, side)
			paths, err := sim.Run(rules, from, rollout)
			if err != nil {
				return nil, err
			}
			for rule := range paths {
				outcomes[d][rule].add(&paths[rule], side, o.Release, o.Draws)
			}
		}
	}
	return outcomes, nil
}

// add counts some rollouts, out of total.
func (sum *outcome) add(paths *surrogate.Paths, side int8, release, total int) {
	var counts outcome
	final := paths.Means(paths.Last)
	for draw, released := range paths.Means(release) {
		for k, met := range outcomeOf(side, released, final[draw]) {
			counts[k] += met
		}
	}
	for k := range sum {
		sum[k] += counts[k] / float64(total)
	}
}

// Curve returns the curve of one placement and endpoint.
func (r *Response) Curve(p Placement, e Endpoint) (Curve, error) {
	for _, c := range r.Curves {
		if c.Placement == p && c.Endpoint == e {
			return c, nil
		}
	}
	return Curve{}, input.Errorf("there is no curve of %q at placement %q; see Curves, and Warnings for what was left out", e, p)
}

// Frame has a row per curve and dose. lo and hi bound the net rate.
func (r *Response) Frame() dataframe.DataFrame {
	type row struct {
		*Curve
		Point
	}
	var rows []row
	for k := range r.Curves {
		for _, point := range r.Curves[k].Points {
			rows = append(rows, row{&r.Curves[k], point})
		}
	}
	return table.Frame(r.Source,
		table.Of("placement", rows, func(r row) string { return string(r.Placement) }),
		table.Of("endpoint", rows, func(r row) string { return string(r.Endpoint) }),
		table.Of("dose", rows, func(r row) int { return r.Dose }),
		table.Of("rate", rows, func(r row) float64 { return r.Rate }),
		table.Of("floor", rows, func(r row) float64 { return r.Floor.Value }),
		table.Of("net", rows, func(r row) float64 { return r.Net.Value }),
		table.Of("lo", rows, func(r row) float64 { return r.Net.Lo }),
		table.Of("hi", rows, func(r row) float64 { return r.Net.Hi }))
}

// Summary has a row per curve, with its floors and ED50.
func (r *Response) Summary() dataframe.DataFrame {
	return table.Frame(r.Source,
		table.Of("placement", r.Curves, func(c Curve) string { return string(c.Placement) }),
		table.Of("endpoint", r.Curves, func(c Curve) string { return string(c.Endpoint) }),
		table.Of("floor", r.Curves, func(c Curve) float64 { return c.Floor.Value }),
		table.Of("recorded_floor", r.Curves, func(c Curve) float64 { return c.RecordedFloor.Value }),
		table.Of("status", r.Curves, func(c Curve) string { return string(c.ED50.Status) }),
		table.Of("ed50", r.Curves, func(c Curve) float64 { return c.ED50.Dose }),
		table.Of("lo", r.Curves, func(c Curve) float64 { return c.ED50.Lo }),
		table.Of("hi", r.Curves, func(c Curve) float64 { return c.ED50.Hi }))
}
