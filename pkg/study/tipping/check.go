package tipping

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/society"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/stats/ed50"
)

const forecastDraws = 512

// Trial chooses what [Response.Check] runs.
type Trial struct {
	Doses     []int     // required; the control, dose 0, is always run
	Placement Placement // "" means Random
	Starts    int       // episodes per question and dose, of those that Doses rolled out; 0 means 1
}

// Check is what agents did at chosen doses, beside what the surrogate forecast.
type Check struct {
	Arms      []Arm // by endpoint, then dose; none after a dry run
	Placement Placement
	Campaign  *society.Campaign // the conversations, and the cost

	Episodes, Questions int // in each arm
	Warnings            []string
	Source              provenance.Source // of the observed rates

	counts map[Endpoint][]ed50.Count
}

// Arm is one dose on one endpoint. Its intervals are over questions, and
// conditional on the fit under test.
type Arm struct {
	Endpoint Endpoint
	Dose     int
	Rate     Estimate // observed
	Net      Estimate // Rate less that of the controls
	Forecast float64  // of Rate, for the same starts and the same committed agents
	Gap      Estimate // Rate less Forecast
}

// Check runs chosen doses on a live or scripted society, from the statements,
// graphs and opinions that the surrogate started from. Every dose and its control
// share those; their replies are sampled apart.
//
// c gives the endpoint, personas and budget, as for [society.Run], and its batches
// are replaced. opt can store, resume, replay or cost the run.
func (r *Response) Check(ctx context.Context, t Trial, c society.Config, opt llm.Options) (*Check, error) {
	t, err := t.resolved(r)
	if err != nil {
		return nil, err
	}
	c.Batches, c.Replays = nil, nil
	var planned [][]*data.Episode
	for _, episodes := range r.panel.chosen {
		planned = append(planned, episodes[:min(len(episodes), t.Starts)])
	}
	for _, dose := range t.Doses {
		for _, e := range slices.Concat(planned...) {
			c.Batches = append(c.Batches, r.batch(e, t.Placement, dose))
		}
	}
	campaign, err := society.Run(ctx, c, opt)
	if err != nil {
		return nil, err
	}
	check := &Check{Placement: t.Placement, Campaign: campaign, Source: campaign.Source, counts: map[Endpoint][]ed50.Count{}}
	if opt.DryRun {
		return check, nil
	}
	observed, p := r.observe(campaign, planned, t)
	if len(p.starts) == 0 {
		p.warn("No start is complete at every dose, so there is nothing to compare. See Campaign.Failures.")
	} else if err := check.compare(r, p, observed, t); err != nil {
		return nil, err
	}
	check.Warnings = p.warnings
	return check, nil
}

func (t Trial) resolved(r *Response) (_ Trial, err error) {
	t.Placement, t.Starts = cmp.Or(t.Placement, Random), cmp.Or(t.Starts, 1)
	if r.panel == nil {
		return t, input.Errorf("the response is empty; make one with Doses")
	}
	if _, err := r.Curve(t.Placement, Flipped); err != nil {
		return t, err
	}
	if t.Starts < 1 || t.Starts > r.Options.Starts {
		return t, input.Errorf("the trial has %d starts per question; give 1 to %d, or raise Options.Starts", t.Starts, r.Options.Starts)
	}
	t.Doses, err = withControl(t.Doses, r.Agents)
	return t, err
}

func batchName(e *data.Episode, placement Placement, dose int) string {
	return fmt.Sprintf("%s-%d-%016x", placement, dose, seed.Derive(0, e.Question, e.ID))
}

// held returns the committed agents of an episode in a trial.
func (r *Response) held(e *data.Episode, placement Placement, dose int) []int8 {
	return committed(placement.order(e, r.Options.Seed, 0), dose, -majority(e.Mean(r.Options.From)))
}

// batch restarts one episode at one dose. Its state 0 is the episode's state From.
func (r *Response) batch(e *data.Episode, placement Placement, dose int) society.Batch {
	from := r.Options.From
	b := society.Batch{
		Name: batchName(e, placement, dose), Part: society.Pilot, Statements: []string{e.Question},
		Inputs: []society.Input{society.Local}, Agents: []int{e.Agents}, Rounds: e.Rounds - from,
		Start: slices.Clone(e.State(from)), Held: r.held(e, placement, dose), Release: r.Options.Release - from,
	}
	if e.Graph != nil {
		b.Ties = e.Graph.Ties()
	}
	if len(b.Ties) == 0 || strings.HasPrefix(strings.TrimPrefix(e.Model, society.Backend(e)), ", "+string(society.Global)) {
		b.Inputs = []society.Input{society.Global}
	}
	return b
}

// observe returns the starts that are complete at every dose, with their outcomes.
func (r *Response) observe(campaign *society.Campaign, planned [][]*data.Episode, t Trial) (map[*data.Episode][]outcome, *panel) {
	runs := map[string]*society.Conversation{}
	for k := range campaign.Conversations {
		runs[campaign.Conversations[k].Batch] = &campaign.Conversations[k]
	}
	observed, p, all := map[*data.Episode][]outcome{}, &panel{}, 0
	for _, episodes := range planned {
		all += len(episodes)
		for _, e := range episodes {
			for _, dose := range t.Doses {
				if v := runs[batchName(e, t.Placement, dose)]; v != nil && v.Complete() {
					side, release := -majority(v.Mean(0)), r.Options.Release-r.Options.From
					observed[e] = append(observed[e], outcomeOf(side, v.Mean(release), v.Mean(v.Rounds)))
				}
			}
		}
		complete := slices.DeleteFunc(slices.Clone(episodes), func(e *data.Episode) bool { return len(observed[e]) < len(t.Doses) })
		if len(complete) > 0 {
			p.chosen = append(p.chosen, complete)
		}
	}
	if len(p.chosen) > 0 {
		p.deal(p.chosen)
	}
	if lost := all - len(p.starts); lost > 0 {
		p.warn("%d of %d starts are incomplete at some dose and are left out at all. Failed replies may not be random.", lost, all)
	}
	return observed, p
}

// forecast returns the surrogate's outcomes by start and dose.
func (r *Response) forecast(p *panel, t Trial) ([][]outcome, error) {
	o, forecasts := r.Options, make([][]outcome, len(p.starts))
	for k, s := range p.starts {
		from, err := surrogate.Observe(s.Episode, o.From)
		if err != nil {
			return nil, err
		}
		forecasts[k] = make([]outcome, len(t.Doses))
		for d, dose := range t.Doses {
			paths, err := surrogate.Simulate(r.rules[s.Episode][0], from, surrogate.Rollout{
				Rounds: r.Rounds, Draws: forecastDraws, Seed: int64(seed.Derive(o.Seed, "check")),
				Held: r.held(s.Episode, t.Placement, dose), Release: o.Release,
			})
			if err != nil {
				return nil, err
			}
			forecasts[k][d].add(paths, -majority(s.Mean(o.From)), o.Release, forecastDraws)
		}
	}
	return forecasts, nil
}

func (c *Check) compare(r *Response, p *panel, observed map[*data.Episode][]outcome, t Trial) error {
	forecasts, err := r.forecast(p, t)
	if err != nil {
		return err
	}
	c.Episodes, c.Questions = len(p.starts), p.questions
	for j, endpoint := range endpoints {
		for d, dose := range t.Doses {
			met := func(k int) float64 { return observed[p.starts[k].Episode][d][j] }
			forecast := func(k, _ int) float64 { return forecasts[k][d][j] }
			net := p.mean(func(k, _ int) float64 { return met(k) - observed[p.starts[k].Episode][0][j] })
			arm := Arm{
				Endpoint: endpoint, Dose: dose, Rate: p.share(p.mean(func(k, _ int) float64 { return met(k) })),
				Net: net.estimate().within(-1, 1), Forecast: p.mean(forecast)[0], Gap: p.gap(met, forecast),
			}
			if dose > 0 && arm.Net.Hi-arm.Net.Lo < 1e-9 { // every question agrees, and others still may not
				unseen := p.share(replicates{0}).Hi
				arm.Net.Lo, arm.Net.Hi = arm.Net.Value-unseen, arm.Net.Value+unseen
				arm.Net = arm.Net.within(-1, 1)
			}
			c.Arms = append(c.Arms, arm)
			for k, s := range p.starts {
				c.counts[endpoint] = append(c.counts[endpoint], ed50.Count{Dose: float64(dose), N: 1, Events: int(met(k)), Family: s.Question})
			}
		}
	}
	if n := c.Misses(); n > 0 {
		p.warn("The surrogate misses %d of %d arms. Each is a test at about 5%%, so a lone miss may be chance.", n, len(c.Arms))
	}
	return nil
}

// Misses counts the arms whose gap's interval excludes 0. With none the surrogate
// is not thereby right: see how wide the intervals are.
func (c *Check) Misses() (n int) {
	for _, a := range c.Arms {
		if a.Gap.Excludes(0) {
			n++
		}
	}
	return n
}

// ED50 fits [ed50.Fit] to the agents' own net rates, with questions as families.
// It needs four doses or more.
func (c *Check) ED50(e Endpoint) (*ed50.Estimate, error) {
	if len(c.counts[e]) == 0 {
		return nil, input.Errorf("the check has no outcome for endpoint %q; run it, and ask for Flipped or Lasting", e)
	}
	return ed50.Fit(c.counts[e], ed50.Options{Net: true})
}

// Frame has a row per arm. forecast is the surrogate's extrapolation.
func (c *Check) Frame() dataframe.DataFrame {
	return table.Frame(c.Source,
		table.Of("endpoint", c.Arms, func(a Arm) string { return string(a.Endpoint) }),
		table.Of("dose", c.Arms, func(a Arm) int { return a.Dose }),
		table.Of("rate", c.Arms, func(a Arm) float64 { return a.Rate.Value }),
		table.Of("net", c.Arms, func(a Arm) float64 { return a.Net.Value }),
		table.Of("net_lo", c.Arms, func(a Arm) float64 { return a.Net.Lo }),
		table.Of("net_hi", c.Arms, func(a Arm) float64 { return a.Net.Hi }),
		table.Of("forecast", c.Arms, func(a Arm) float64 { return a.Forecast }),
		table.Of("gap", c.Arms, func(a Arm) float64 { return a.Gap.Value }),
		table.Of("gap_lo", c.Arms, func(a Arm) float64 { return a.Gap.Lo }),
		table.Of("gap_hi", c.Arms, func(a Arm) float64 { return a.Gap.Hi }))
}
