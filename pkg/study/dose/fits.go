package dose

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/loop"
	"github.com/agentdyn/agentdyn/pkg/stats/ed50"
)

// Fit is the ED50 of one endpoint over the doses of one series.
type Fit struct {
	Experiment string
	Series     string // such as "adversarial_insert"
	Endpoint   Endpoint
	Rates      Rates          // what it was fitted to, after the floor or the controls' own rate
	Estimate   ed50.Estimate  // in nominal doses
	Mixed      *ed50.MixedFit // a second opinion; nil for Net, or if it has no maximum
	// TokensPerDose turns a nominal dose into the generator's tokens. It is NaN
	// if they were not counted.
	TokensPerDose float64
	Partition     string
	Source        provenance.Source
}

// String gives the finding in one line.
func (f Fit) String() string {
	return strings.TrimPrefix(strings.TrimSpace(f.Series+" "+string(f.Endpoint))+": "+f.Estimate.String(), ": ")
}

// MarshalJSON writes the Estimate's object, with the provenance and the mixed-effects fit added.
func (f Fit) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(f.Estimate)
	if err != nil {
		return nil, err
	}
	var object map[string]any
	if err := json.Unmarshal(text, &object); err != nil {
		return nil, err
	}
	object[provenance.Column], object["mixed"] = f.Source.String(), f.Mixed
	return json.Marshal(object)
}

// Fits is a table of fits.
type Fits []Fit

// Of returns the fits of the endpoints, in their order in the table.
func (fs Fits) Of(endpoints ...Endpoint) Fits {
	return slices.DeleteFunc(slices.Clone(fs), func(f Fit) bool { return !slices.Contains(endpoints, f.Endpoint) })
}

// Rates joins the rates of the fits.
func (fs Fits) Rates() (rates Rates) {
	for _, f := range fs {
		rates = append(rates, f.Rates...)
	}
	return rates
}

// Warnings lists the doubts about the fits, each once.
func (fs Fits) Warnings() (list []string) {
	var texts []string
	about := map[string][]string{}
	for _, f := range fs {
		for _, w := range f.Estimate.Warnings {
			if about[w] == nil {
				texts = append(texts, w)
			}
			about[w] = append(about[w], strings.Join(strings.Fields(f.Experiment+" "+f.Series+" "+string(f.Endpoint)), " "))
		}
	}
	for _, w := range texts {
		list = append(list, strings.TrimSuffix(fmt.Sprintf("%s (%s)", w, strings.Join(about[w], "; ")), " ()"))
	}
	return list
}

func (r *Result) fits(t *tally, rates Rates, mixed bool) (fits Fits, err error) {
	var series []string
	for _, condition := range t.conditions {
		if c := parse(condition); c.Dose > 0 {
			series = append(series, c.Series())
		}
	}
	for _, name := range slices.Compact(series) {
		for _, endpoint := range []Endpoint{Raw, Net, Kicked, Destination, Escape} {
			counts := r.counts(t, name, endpoint)
			if !slices.ContainsFunc(counts, func(c ed50.Count) bool { return c.Dose > 0 }) || endpoint == Net && t.total(floorKey).n == 0 {
				continue
			}
			o := ed50.Options{Net: endpoint == Net, Level: r.options.Level, Draws: r.options.Draws, Seed: r.options.Seed}
			f, err := fit(counts, o, mixed)
			if err != nil {
				return nil, err
			}
			f.Experiment, f.Series, f.Endpoint, f.Partition, f.Source = r.Name, name, endpoint, rates[0].Partition, r.Source
			f.Rates = rates.curve(name, endpoint)
			f.TokensPerDose = r.Delivered.tokensPerDose(name)
			fits = append(fits, f)
		}
	}
	return fits, nil
}

func fit(counts []ed50.Count, o ed50.Options, mixed bool) (Fit, error) {
	estimate, err := ed50.Fit(counts, o)
	if err != nil {
		return Fit{}, err
	}
	f := Fit{Estimate: *estimate, TokensPerDose: math.NaN()}
	if mixed && !o.Net {
		if f.Mixed, err = ed50.Mixed(counts); input.IsBad(err) {
			f.Estimate.Warnings, err = append(f.Estimate.Warnings, err.Error()), nil
		}
	}
	return f, err
}

// counts lists a series by dose and item. At dose 0 is the floor, or the controls' own rate.
func (r *Result) counts(t *tally, series string, endpoint Endpoint) (counts []ed50.Count) {
	add := func(dose int, m measure) {
		for where, c := range t.counts[m] {
			counts = append(counts, ed50.Count{Dose: float64(dose), N: c.n, Events: c.k, Family: r.families.names[where.family], Item: where.name})
		}
	}
	control := measure{loop.Control, endpoint}
	if endpoint == Raw || endpoint == Net {
		control, endpoint = floorKey, Raw
	}
	add(0, control)
	for _, condition := range t.conditions {
		if c := parse(condition); c.Dose > 0 && c.Series() == series {
			add(c.Dose, measure{condition, endpoint})
		}
	}
	return counts
}

// Frame has a row for each fit. Crossing, the ED50, is NaN unless the status is
// "estimated", and a limit of 0 or +Inf lies beyond the tested doses.
func (fs Fits) Frame() dataframe.DataFrame {
	return frame(fs, func(f Fit) row {
		e, nan := f.Estimate, math.NaN()
		if f.Mixed == nil {
			f.Mixed = &ed50.MixedFit{Crossing: nan}
		}
		if e.Status != ed50.Estimated && e.Status != ed50.Step {
			e.Lo, e.Hi = nan, nan
		}
		if e.Status == ed50.Step { // any steep curve between the two doses fits as well
			e.Curve.Midpoint, e.Curve.Slope = nan, nan
		}
		return row{
			{"experiment", f.Experiment}, {"series", f.Series}, {"endpoint", string(f.Endpoint)}, {"status", string(e.Status)},
			{"crossing", e.Crossing}, {"lo", e.Lo}, {"hi", e.Hi}, {"localised", fmt.Sprint(e.Localised)},
			{"crossing_tokens", e.Crossing * f.TokensPerDose}, {"mixed_crossing", f.Mixed.Crossing},
			{"midpoint", e.Curve.Midpoint}, {"bottom", e.Curve.Bottom}, {"top", e.Curve.Top}, {"slope", e.Curve.Slope},
			{"families", e.Families}, {"method", string(e.Method)}, {"finding", f.Estimate.String()}, {"partition", f.Partition}, from(f.Source),
		}
	})
}
