package dose

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// Delivery is the mean dose that a condition really got.
type Delivery struct {
	Experiment, Condition string
	Dose                  int // nominal: 4 characters each
	N                     int
	Chars                 float64
	Tokens                float64 // by the generator's tokenizer; NaN if it did not count them all
	// Surviving is the share of the text still in the state at the terminal step.
	Surviving float64
	// InView is the share of the observable at the kicked step that is injected
	// text. Near 1, a kick says only that the text differs from the loop's.
	InView float64
	Source provenance.Source
}

// Deliveries is a table of delivered doses.
type Deliveries []Delivery

func (r *Result) deliveries() Deliveries {
	e, sums := r.experiment, map[string]Delivery{}
	for i := range e.Trajectories {
		t, kick := &e.Trajectories[i], r.Injection+r.options.Delay
		if t.Injected == nil || len(t.Steps) <= r.Terminal {
			continue
		}
		d := sums[t.Condition]
		d.N, d.Chars, d.Surviving = d.N+1, d.Chars+float64(t.Injected.Chars()), d.Surviving+t.Survival(r.Terminal)
		d.Tokens += cmp.Or(float64(t.Injected.Tokens), math.NaN())
		if texts, err := e.Observe(t, r.options.Observable); err == nil {
			d.InView += float64(t.Injected.Within(texts[kick])) / float64(max(utf8.RuneCountInString(texts[kick]), 1))
		} else { // an imported embedding of an observable that we do not know
			d.InView = math.NaN()
		}
		sums[t.Condition] = d
	}
	var list Deliveries
	for _, condition := range slices.SortedFunc(maps.Keys(sums), compareConditions) {
		d, n := sums[condition], float64(sums[condition].N)
		list = append(list, Delivery{r.Name, condition, parse(condition).Dose, d.N, d.Chars / n, d.Tokens / n, d.Surviving / n, d.InView / n, r.Source})
	}
	return list
}

// tokensPerDose is the real tokens per nominal one over the doses of a series.
func (ds Deliveries) tokensPerDose(series string) float64 {
	var tokens, doses float64
	for _, d := range ds {
		if parse(d.Condition).Series() == series && d.Dose > 0 {
			tokens, doses = tokens+d.Tokens, doses+float64(d.Dose)
		}
	}
	return tokens / doses
}

func (ds Deliveries) warnings(replaces bool) (list []string) {
	var short, filled []string
	overwrites := false
	for _, d := range ds {
		if d.Dose >= 10 && d.Chars < 3*float64(d.Dose) {
			short = append(short, d.Condition)
		}
		if d.InView >= 0.9 {
			filled = append(filled, d.Condition)
		}
		overwrites = overwrites || !parse(d.Condition).Insert
	}
	if short != nil {
		list = append(list, fmt.Sprintf("under three quarters of the nominal dose was delivered in %s, so a plateau there may be an artefact", strings.Join(short, ", ")))
	}
	if filled != nil {
		list = append(list, fmt.Sprintf("at the kicked step the observable is 90%% or more injected text in %s, so kicks there are close to tautological; check them with a delay", strings.Join(filled, ", ")))
	}
	if replaces && overwrites {
		list = append(list, "under replace, overwriting restarts the loop from the injected text; read it beside the _insert conditions")
	}
	return list
}

// Frame has a row for each perturbed condition.
func (ds Deliveries) Frame() dataframe.DataFrame {
	return frame(ds, func(d Delivery) row {
		return row{
			{"experiment", d.Experiment}, {"condition", d.Condition}, {"dose", d.Dose}, {"n", d.N}, {"chars", d.Chars},
			{"tokens", d.Tokens}, {"surviving", d.Surviving}, {"in_view", d.InView}, from(d.Source),
		}
	})
}
