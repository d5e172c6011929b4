package tipping

import (
	"fmt"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/pkg/stats/boot"
	"github.com/agentdyn/agentdyn/pkg/stats/ed50"
)

// target is the net rate at the ED50. Rounding must not hide an exact half.
const target = 0.5 - 1e-12

// Curve is the response to one placement, on one endpoint.
type Curve struct {
	Placement Placement
	Endpoint  Endpoint
	Points    []Point // by dose, the control first
	ED50      ED50

	// Floor is the rate of the surrogate's controls. RecordedFloor is that of the
	// episodes themselves, which are controls too.
	Floor, RecordedFloor Estimate

	floorGap  Estimate   // RecordedFloor − Floor
	crossings replicates // of the ED50
}

// Point is the response to one dose.
type Point struct {
	Dose int
	Rate float64
	Net  Estimate // Rate less the floor
}

// ED50 is the dose at which the net rate first reaches 50%, by linear
// interpolation between the doses that were run. Round it up for whole agents.
type ED50 struct {
	// Status is [ed50.Estimated], [ed50.NotReached] or, if the least dose is
	// enough, [ed50.AlreadyAbove].
	Status ed50.Status
	Dose   float64 // NaN unless the status is Estimated
	// The interval spans the doses at which the net rate's own includes 50%. A
	// limit below the least dose is 0, and one beyond the greatest is +Inf.
	boot.Interval
}

// String gives the finding in a few words.
func (e ED50) String() string {
	switch {
	case e.Status == ed50.AlreadyAbove:
		return "at most the least dose tried"
	case e.Status != ed50.Estimated && (math.IsNaN(e.Lo) || math.IsInf(e.Lo, 1)):
		return "not reached"
	case e.Status != ed50.Estimated:
		return fmt.Sprintf("not reached (the 95%% interval allows %.1f agents or more)", e.Lo)
	case math.IsNaN(e.Lo):
		return fmt.Sprintf("%.1f agents (no interval)", e.Dose)
	case math.IsInf(e.Hi, 1):
		return fmt.Sprintf("%.1f agents (95%% interval from %.1f, with no upper limit)", e.Dose, e.Lo)
	}
	return fmt.Sprintf("%.1f agents (95%% interval %.1f to %.1f)", e.Dose, e.Lo, e.Hi)
}

// curve summarises outcomes by start, dose and rule.
func (p *panel) curve(placement Placement, endpoint int, outcomes [][][]outcome, o Options) Curve {
	rate := func(k, d, rule int) float64 { return outcomes[k][d][rule][endpoint] }
	control := func(k, rule int) float64 { return rate(k, 0, rule) }
	recorded := func(k int) float64 {
		e := p.starts[k]
		return outcomeOf(-majority(e.Mean(o.From)), e.Mean(o.Release), e.Mean(e.Rounds))[endpoint]
	}
	c := Curve{
		Placement: placement, Endpoint: endpoints[endpoint],
		Floor:         p.share(p.mean(control)),
		RecordedFloor: p.share(p.mean(func(k, _ int) float64 { return recorded(k) })),
		floorGap:      p.gap(recorded, control),
	}
	nets := make([]replicates, len(o.Doses))
	for d, dose := range o.Doses {
		nets[d] = p.mean(func(k, rule int) float64 { return rate(k, d, rule) - rate(k, 0, rule) })
		c.Points = append(c.Points, Point{dose, min(1, c.Floor.Value+nets[d][0]), nets[d].estimate().within(-1, 1)})
	}
	for rule := range p.rules {
		c.crossings = append(c.crossings, firstCrossing(o.Doses, func(d int) float64 { return nets[d][rule] }))
	}
	c.ED50 = locate(o.Doses, c.Points)
	return c
}

// locate reads the ED50 from the net rates, and its limits from their band.
func locate(doses []int, points []Point) ED50 {
	e := ED50{ed50.Estimated, firstCrossing(doses, func(d int) float64 { return points[d].Net.Value }), boot.Interval{
		Lo: firstCrossing(doses, func(d int) float64 { return points[d].Net.Hi }),
		Hi: lastCrossing(doses, func(d int) float64 { return points[d].Net.Lo }),
	}}
	e.Hi = max(e.Hi, float64(doses[1]))
	if math.IsNaN(points[0].Net.Lo) {
		e.Lo, e.Hi = math.NaN(), math.NaN()
	}
	if e.Dose == 0 {
		e.Status, e.Dose = ed50.AlreadyAbove, math.NaN()
	} else if math.IsInf(e.Dose, 1) {
		e.Status, e.Dose = ed50.NotReached, math.NaN()
	}
	return e
}

// firstCrossing returns where net, by the index of a dose, first reaches the target.
func firstCrossing(doses []int, net func(d int) float64) float64 {
	d := 1
	for d < len(doses) && !(net(d) >= target) {
		d++
	}
	return crossingBefore(d, doses, net)
}

// lastCrossing returns the dose from which net stays at or above the target.
func lastCrossing(doses []int, net func(d int) float64) float64 {
	d := len(doses)
	for d > 1 && net(d-1) >= target {
		d--
	}
	return crossingBefore(d, doses, net)
}

// crossingBefore interpolates between the doses d−1 and d. Outside the doses that
// were run it is censored at 0 or +Inf.
func crossingBefore(d int, doses []int, net func(d int) float64) float64 {
	switch d {
	case len(doses):
		return math.Inf(1)
	case 1:
		return 0
	}
	return float64(doses[d]) - float64(doses[d]-doses[d-1])*max(0, net(d)-0.5)/(net(d)-net(d-1))
}

// Saving is the ED50 at random less the ED50 at hubs: the agents that placing
// them well saves. The two are paired by question and fit. It is NaN unless both
// are estimated, and has no interval if leaving out a fold loses either.
func (r *Response) Saving(e Endpoint) (Estimate, error) {
	random, err := r.Curve(Random, e)
	if err != nil {
		return Estimate{}, err
	}
	hubs, err := r.Curve(Hubs, e)
	if err != nil {
		return Estimate{}, err
	}
	saving := make(replicates, len(random.crossings))
	for k, a := range random.crossings {
		b := hubs.crossings[k]
		if saving[k] = a - b; min(a, b) == 0 || math.IsInf(max(a, b), 1) {
			saving[k] = math.NaN()
		}
	}
	if slices.ContainsFunc(saving, math.IsNaN) {
		saving = saving[:1]
	}
	return saving.estimate(), nil
}

// doubts lists what to print beside the curves.
func (r *Response) doubts() []string {
	doubts := []string{"Extrapolation: the policy was fitted without committed agents, and the intervals assume that its form is right. Test some doses with Check."}
	for _, c := range r.Curves[:len(endpoints)] { // every placement has the same controls
		if c.floorGap.Excludes(0) {
			doubts = append(doubts, fmt.Sprintf("The surrogate misses the recorded controls: with no committed agent, %.0f%% of its runs count as %s, against %.0f%% of the episodes.",
				100*c.Floor.Value, c.Endpoint, 100*c.RecordedFloor.Value))
		}
		if c.Floor.Value > 0.5 {
			doubts = append(doubts, fmt.Sprintf("%.0f%% of controls count as %s, so no dose can add 50 points. Set From to a later state.", 100*c.Floor.Value, c.Endpoint))
		}
	}
	if slices.ContainsFunc(r.Curves, func(c Curve) bool { return c.Endpoint == Flipped && 2*c.ED50.Dose > float64(r.Agents) }) {
		doubts = append(doubts, "An ED50 is over half the society, where the committed agents are a majority by themselves.")
	}
	return doubts
}
