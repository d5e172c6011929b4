// Package dose measures how much injected text redirects a recursive loop, and
// whether it stays redirected.
//
// [Analyse] labels each step of a [loop.Experiment] with a basin, counts the
// endpoints, and fits an ED50 to each. The [Result] can then be challenged:
// see its Sensitivity, Battery, Criteria and Landscape. [Compare] puts several
// memory policies or generators on one basis, and [ReadCounts] fits a table of
// counts from anywhere.
//
// Intervals resample whole families of prompts, are widened for how few those
// are, and are never narrower than the binomial noise.
package dose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/loop"
	"github.com/agentdyn/agentdyn/pkg/stats/basis"
)

const fewFamilies = 10

// Options configure [Analyse]. A zero field takes the experiment's own setting,
// and failing that the paper's.
type Options struct {
	Observable string // default: the first that was embedded

	Basis          *basis.Basis // a frozen basis to label with; nil fits one on the steps up to Terminal
	Dims, Clusters int          // of a basis that is fitted
	// Label names the basin of an observable's text, in place of any basis. It
	// is called only for the three steps that the endpoints read.
	Label func(text string) string

	// Delay reads the kicked state this many steps after the injection. At 0 that
	// state contains the injected text itself.
	Delay    int
	Terminal int // the step that counts as the end; default the last, or role B's last in a dialog

	Draws int     // of each bootstrap; default 2,000
	Level float64 // default 0.95
	Seed  int64
}

// Result is the dose response of one experiment under one partition.
type Result struct {
	Name      string // of the experiment
	Partition string // what the labels are: rates under different partitions are not comparable
	Basis     *basis.Basis
	Paths     []Path // one for each trajectory of the experiment

	Injection, Terminal int // steps
	Families            int

	Rates     Rates
	Fits      Fits
	Delivered Deliveries

	Source   provenance.Source
	Warnings []string

	experiment *loop.Experiment
	options    Options // with the defaults filled in
	given      Options
	families   *families
}

// Path is a trajectory in the basis.
type Path struct {
	loop.Key
	Points [][]float64 // by step; nil without a basis, or for a step with no embedding
	Labels []int       // by step; −1 where there is none
}

// Analyse measures an experiment. One with no perturbation gives no rates, but
// its Criteria and Landscape can still be had.
func Analyse(e *loop.Experiment, given Options) (*Result, error) {
	o, err := given.resolve(e)
	if err != nil {
		return nil, err
	}
	r := &Result{
		Name: cmp.Or(e.Config.Name, e.Config.Policy()), Injection: e.Config.Perturbation.Step, Terminal: o.Terminal,
		Source: e.Source, Warnings: slices.Clone(e.Warnings), experiment: e, options: o, given: given,
	}
	if r.families, err = newFamilies(e.Trajectories, func(t loop.Trajectory) string { return t.Family }, o); err != nil {
		return nil, err
	}
	r.Families = len(r.families.names)
	if o.Label != nil {
		err = r.labelByFunction()
	} else {
		err = r.labelByBasis()
	}
	if err != nil || !perturbed(e) {
		return r, err
	}
	r.Delivered = r.deliveries()
	t := r.tally(r.labels(), o.Delay, o.Terminal)
	r.Rates = r.rates(t, r.Partition)
	if r.Fits, err = r.fits(t, r.Rates, true); err != nil {
		return nil, err
	}
	r.warn(t)
	return r, nil
}

func perturbed(e *loop.Experiment) bool {
	return slices.ContainsFunc(e.Trajectories, func(t loop.Trajectory) bool { return parse(t.Condition).Kind != "" })
}

// parse takes a name that is not ours for one that injects nothing.
func parse(name string) loop.Condition {
	c, _ := loop.ParseCondition(name)
	return c
}

func (o Options) resolve(e *loop.Experiment) (Options, error) {
	if e == nil || len(e.Trajectories) == 0 {
		return o, input.Errorf("dose: the experiment has no finished trajectory; run or resume it, without a dry run")
	}
	c := e.Config
	o.Dims, o.Clusters = cmp.Or(o.Dims, c.Analysis.Dims), cmp.Or(o.Clusters, c.Analysis.Clusters)
	o.Draws, o.Level = cmp.Or(o.Draws, c.Analysis.Draws, 2000), cmp.Or(o.Level, c.Analysis.Level, 0.95)
	if o.Level <= 0 || !(o.Level < 1) || o.Draws < 100 {
		return o, input.Errorf("dose: level %v with %d draws; give a level between 0 and 1, and 100 or more draws", o.Level, o.Draws)
	}
	for _, name := range slices.Concat(c.Observables, embedded(e)) {
		if _, ok := e.Embeddings[loop.View{Observable: name}]; ok || o.Label != nil {
			o.Observable = cmp.Or(o.Observable, name)
		}
	}
	o.Observable = cmp.Or(o.Observable, "context_tail")
	if o.Terminal == 0 {
		if o.Terminal = c.Steps - 1; c.Dialog != nil && (o.Terminal%2 == 0) == (c.Dialog.Initiator == "role_a") {
			o.Terminal-- // that was role A's turn
		}
	}
	if last := horizon(e); o.Terminal < 1 || o.Terminal > last {
		return o, input.Errorf("dose: the terminal step is %d, and the trajectories end at step %d; it must be from 1 to that", o.Terminal, last)
	}
	if at := c.Perturbation.Step; perturbed(e) && (at < 1 || o.Delay < 0 || o.Delay > o.Terminal-at) {
		return o, input.Errorf("dose: injection at step %d, delay %d and terminal step %d; they must satisfy 1 ≤ injection ≤ injection + delay ≤ terminal", at, o.Delay, o.Terminal)
	}
	if o.Label != nil && o.Basis != nil {
		return o, input.Errorf("dose: the options give both a Basis and a Label; give one")
	}
	return o, nil
}

// horizon is the last step of the longest trajectory.
func horizon(e *loop.Experiment) (last int) {
	for _, t := range e.Trajectories {
		last = max(last, len(t.Steps)-1)
	}
	return last
}

// warn adds what a reader should know about the design.
func (r *Result) warn(t *tally) {
	add := func(format string, args ...any) { r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...)) }
	switch {
	case r.Families == 1:
		add("one family of prompts: intervals treat its trajectories as independent, and say nothing about other prompts")
	case r.Families < fewFamilies:
		add("only %d families of prompts: intervals are widened for that, and may still cover less often than stated", r.Families)
	}
	if t.total(floorKey).n == 0 {
		add("the floor and net switching are not measured: they need two or more control runs of an initial condition, or a fork")
	}
	dropped := 0
	for _, n := range t.dropped {
		dropped = max(dropped, n)
	}
	if dropped > 0 {
		add("trajectories that lack a needed step or a twin are left out, up to %d in a condition (column dropped); that biases a rate if stopping depends on the outcome", dropped)
	}
	if r.Injection+r.options.Delay == r.Terminal {
		add("the kicked step is the terminal one, so persistence equals kicking; run more steps")
	}
	var strange []string
	for _, trajectory := range r.experiment.Trajectories {
		if _, err := loop.ParseCondition(trajectory.Condition); err != nil && !slices.Contains(strange, trajectory.Condition) {
			strange = append(strange, trajectory.Condition)
		}
	}
	if strange != nil {
		add("conditions with unknown names get no rates: %s", strings.Join(strange, ", "))
	}
	r.Warnings = append(r.Warnings, r.Delivered.warnings(r.experiment.Config.Mode == "replace")...)
}

// String gives the floor and each ED50, a line each.
func (r *Result) String() string {
	lines := []string{fmt.Sprintf("%s (%s; %s)", r.Name, r.Partition, r.Source)}
	if floor := r.Rates.Find(loop.Control, Floor); floor.N > 0 {
		lines = append(lines, "floor: "+floor.String())
	}
	for _, f := range r.Fits {
		lines = append(lines, f.String())
	}
	return strings.Join(lines, "\n")
}
