package dose

import (
	"fmt"
	"math"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/loop"
	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

// Rate is one endpoint of one condition.
type Rate struct {
	Experiment, Condition string
	Series                string  // the condition without its dose; empty for the control
	Dose                  float64 // nominal
	Endpoint              Endpoint

	N, Events int // for Net, those of Raw
	Dropped   int // trajectories that lack a needed step or a twin
	Value     float64
	Lo, Hi    float64       // over families
	Wilson    boot.Interval // as if trajectories were independent; NaN for Net

	Level     float64
	Families  int
	Partition string
	Source    provenance.Source
}

// String gives the rate with its interval and denominator.
func (r Rate) String() string {
	if r.N == 0 {
		return "not measured"
	}
	return fmt.Sprintf("%.2f (%.2f to %.2f, n = %d)", r.Value, r.Lo, r.Hi, r.N)
}

// Rates is a table of rates.
type Rates []Rate

// Find returns the first rate of a condition and an endpoint. If there is none,
// its N is 0 and its Value NaN. The floor is under [loop.Control].
func (rs Rates) Find(condition string, endpoint Endpoint) Rate {
	for _, r := range rs {
		if r.Condition == condition && r.Endpoint == endpoint {
			return r
		}
	}
	return Rate{Condition: condition, Endpoint: endpoint, Value: math.NaN(), Lo: math.NaN(), Hi: math.NaN(), Wilson: unknown}
}

// curve lists a series by dose, starting from its rate without one.
func (rs Rates) curve(series string, endpoint Endpoint) (curve Rates) {
	for _, r := range rs {
		control := r.Condition == loop.Control && (r.Endpoint == endpoint || r.Endpoint == Floor && endpoint == Raw)
		if r.N > 0 && (control || r.Series == series && r.Dose > 0 && r.Endpoint == endpoint) {
			r.Series, r.Endpoint = series, endpoint
			curve = append(curve, r)
		}
	}
	return curve
}

func (r *Result) rates(t *tally, partition string) (rates Rates) {
	add := func(shown, counted measure, terms ...term) {
		c, total := parse(shown.condition), t.total(counted)
		rate := Rate{
			Experiment: r.Name, Condition: shown.condition, Series: c.Series(), Dose: float64(c.Dose), Endpoint: shown.endpoint,
			N: total.n, Events: total.k, Dropped: t.dropped[counted], Wilson: unknown,
			Level: r.options.Level, Families: r.Families, Partition: partition, Source: r.Source,
		}
		var interval boot.Interval
		rate.Value, interval = r.families.contrast(terms...)
		if rate.Lo, rate.Hi = interval.Lo, interval.Hi; len(terms) == 1 {
			_, rate.Wilson = terms[0].wilson(r.options.Level)
		}
		if total.n+rate.Dropped > 0 {
			rates = append(rates, rate)
		}
	}
	for _, condition := range t.conditions {
		for _, endpoint := range []Endpoint{Floor, Raw, Kicked, Destination, Escape, Returned, Elsewhere} {
			m := measure{condition, endpoint}
			add(m, m, r.term(t, 1, m))
			if endpoint == Raw && condition != loop.Control && t.total(floorKey).n > 0 {
				add(measure{condition, Net}, m, r.term(t, 1, m), r.term(t, -1, floorKey))
			}
		}
	}
	return rates
}

// Frame has a row for each rate.
func (rs Rates) Frame() dataframe.DataFrame {
	return frame(rs, func(r Rate) row {
		return row{
			{"experiment", r.Experiment}, {"condition", r.Condition}, {"dose", r.Dose}, {"endpoint", string(r.Endpoint)},
			{"n", r.N}, {"count", r.Events}, {"rate", r.Value}, {"lo", r.Lo}, {"hi", r.Hi},
			{"wilson_lo", r.Wilson.Lo}, {"wilson_hi", r.Wilson.Hi}, {"dropped", r.Dropped}, {"partition", r.Partition}, from(r.Source),
		}
	})
}

// Frame is the frame of the Rates.
func (r *Result) Frame() dataframe.DataFrame { return r.Rates.Frame() }
