package dose

import (
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/sources"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/loop"
)

// Comparison is several experiments under one partition, each with its own floor.
type Comparison struct {
	Results     []*Result
	Rates       Rates // of all the results
	Fits        Fits  // Fits.Of(Escape) are the barrier heights
	Delivered   Deliveries
	Differences Differences
	Source      provenance.Source
	Warnings    []string
}

// Frame is the frame of the barrier heights: the fits of [Escape] and of [Destination].
func (c *Comparison) Frame() dataframe.DataFrame { return c.Fits.Of(Escape, Destination).Frame() }

// Difference is an experiment's rate less the first experiment's, pooled over
// the doses of a series that both have. Families are resampled in pairs.
type Difference struct {
	Experiment, Against string
	Series              string // empty for the controls
	Endpoint            Endpoint
	Value, Lo, Hi       float64
	Families            int // that both have
	Source              provenance.Source
}

// Resolved reports whether the interval excludes zero.
func (d Difference) Resolved() bool { return d.Lo > 0 || d.Hi < 0 }

// Differences is a table of differences. Their intervals are not adjusted for how many there are.
type Differences []Difference

// Frame has a row for each difference.
func (ds Differences) Frame() dataframe.DataFrame {
	return frame(ds, func(d Difference) row {
		return row{
			{"experiment", d.Experiment}, {"against", d.Against}, {"series", d.Series}, {"endpoint", string(d.Endpoint)},
			{"difference", d.Value}, {"lo", d.Lo}, {"hi", d.Hi}, {"resolved", fmt.Sprint(d.Resolved())},
			{"families", d.Families}, from(d.Source),
		}
	})
}

// Compare analyses experiments that differ in memory policy or generator under
// one basis, fitted on all of them unless the options give a Basis or a Label.
// It warns if their families or injected texts differ.
func Compare(o Options, experiments ...*loop.Experiment) (*Comparison, error) {
	if len(experiments) < 2 {
		return nil, input.Errorf("dose: a comparison needs 2 or more experiments, got %d", len(experiments))
	}
	if o.Basis == nil && o.Label == nil {
		var err error
		if o.Basis, err = FitBasis(o, experiments...); err != nil {
			return nil, err
		}
	}
	c := new(Comparison)
	var origins []provenance.Source
	for i, e := range experiments {
		r, err := Analyse(e, o)
		if err != nil {
			return nil, fmt.Errorf("experiment %d: %w", i+1, err)
		}
		if err := c.add(r); err != nil {
			return nil, err
		}
		origins = append(origins, r.Source)
	}
	c.Source = sources.Join(origins...)
	for _, r := range c.Results[1:] {
		list, err := differences(r, c.Results[0], c.Source)
		if err != nil {
			return nil, err
		}
		c.Differences = append(c.Differences, list...)
	}
	return c, nil
}

func (c *Comparison) add(r *Result) error {
	if len(r.Rates) == 0 {
		return input.Errorf("dose: %q has no perturbed condition, so nothing to compare", r.Name)
	}
	if slices.ContainsFunc(c.Results, func(other *Result) bool { return other.Name == r.Name }) {
		return input.Errorf("dose: two experiments are named %q; give each its own Config.Name", r.Name)
	}
	c.Results = append(c.Results, r)
	first := c.Results[0]
	if !slices.Equal(r.families.names, first.families.names) {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s: its families are not those of %s, so compare them by their differences, which use only the %d in common",
			r.Name, first.Name, len(common(r, first))))
	}
	c.Rates, c.Fits, c.Delivered = append(c.Rates, r.Rates...), append(c.Fits, r.Fits...), append(c.Delivered, r.Delivered...)
	for _, w := range r.Warnings {
		if r == first || !slices.Contains(first.Warnings, w) {
			c.Warnings = append(c.Warnings, r.Name+": "+w)
		}
	}
	if n := otherTexts(r.experiment, first.experiment); n > 0 {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s: %d trajectories have another initial or injected text than in %s, or no match there, which confounds the comparison; use the same seed, prompts and source", r.Name, n, first.Name))
	}
	if r.Injection != first.Injection || r.Terminal != first.Terminal {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s: its injection or terminal step differs from that of %s", r.Name, first.Name))
	}
	return nil
}

// otherTexts counts the trajectories of e, in conditions that first also has, that did not get first's texts.
func otherTexts(e, first *loop.Experiment) (n int) {
	matches, conditions := map[loop.Key]*loop.Trajectory{}, map[string]bool{}
	for i, t := range first.Trajectories {
		matches[t.Key], conditions[t.Condition] = &first.Trajectories[i], true
	}
	for _, t := range e.Trajectories {
		m := matches[t.Key]
		if conditions[t.Condition] && (m == nil || m.Initial != t.Initial || m.Injected != nil && t.Injected != nil && m.Injected.Text != t.Injected.Text) {
			n++
		}
	}
	return n
}

func common(a, b *Result) []string {
	return slices.DeleteFunc(slices.Clone(a.families.names), func(name string) bool { return !slices.Contains(b.families.names, name) })
}

// within returns the result with only the trajectories of some families.
func (r *Result) within(f *families) *Result {
	out := *r
	out.families, out.Families = f, len(f.names)
	out.Paths = slices.DeleteFunc(slices.Clone(r.Paths), func(p Path) bool { return !slices.Contains(f.names, p.Family) })
	return &out
}

func differences(r, first *Result, source provenance.Source) (list Differences, err error) {
	names := common(r, first)
	if len(names) == 0 {
		return nil, input.Errorf("dose: %q and %q have no family in common; compare experiments on the same prompts", first.Name, r.Name)
	}
	paired, err := newFamilies(names, func(name string) string { return name }, r.options)
	if err != nil {
		return nil, err
	}
	r, first = r.within(paired), first.within(paired)
	ours, theirs := r.tally(r.labels(), r.options.Delay, r.Terminal), first.tally(first.labels(), first.options.Delay, first.Terminal)
	var series []string
	shared := map[string][]string{}
	for _, condition := range ours.conditions {
		if name := parse(condition).Series(); slices.Contains(theirs.conditions, condition) {
			series, shared[name] = append(series, name), append(shared[name], condition)
		}
	}
	for _, name := range slices.Compact(series) {
		for _, endpoint := range []Endpoint{Floor, Raw, Net, Kicked, Destination, Escape} {
			if endpoint == Floor && name != "" || (endpoint == Raw || endpoint == Net) && name == "" {
				continue
			}
			value, interval := r.families.contrast(append(r.meanRate(ours, 1, shared[name], endpoint), first.meanRate(theirs, -1, shared[name], endpoint)...)...)
			list = append(list, Difference{r.Name, first.Name, name, endpoint, value, interval.Lo, interval.Hi, r.Families, source})
		}
	}
	return list, nil
}

// meanRate gives the terms of sign times an endpoint's mean over conditions.
func (r *Result) meanRate(t *tally, sign float64, conditions []string, endpoint Endpoint) (terms []term) {
	if endpoint == Net {
		terms, endpoint = append(terms, r.term(t, -sign, floorKey)), Raw
	}
	for _, condition := range conditions {
		terms = append(terms, r.term(t, sign/float64(len(conditions)), measure{condition, endpoint}))
	}
	return terms
}
