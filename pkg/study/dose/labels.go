package dose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/sim/loop"
	"github.com/agentdyn/agentdyn/pkg/stats/basis"
)

const noLabel = -1

// embedded lists the observables that the first embedder has read.
func embedded(e *loop.Experiment) (names []string) {
	for view := range e.Embeddings {
		if view.Embedder == 0 {
			names = append(names, view.Observable)
		}
	}
	slices.Sort(names)
	return names
}

func embedding(e *loop.Experiment, observable string) (loop.Embedding, error) {
	found, ok := e.Embeddings[loop.View{Observable: observable}]
	switch {
	case len(e.Embeddings) == 0:
		return found, input.Errorf("dose: the experiment has no embeddings; resume it with an embedder, or label its states with Options.Label. %s", strings.Join(e.Warnings, "; "))
	case !ok:
		return found, input.Errorf("dose: %.80q was not embedded; choose among %s, or add it to the observables and resume", observable, strings.Join(embedded(e), ", "))
	}
	return found, nil
}

// space names what an embedding's rows are, so that a basis is not used on others.
func space(e *loop.Experiment, observable, model string) string {
	switch observable {
	case "context_tail":
		observable += fmt.Sprintf(" (%d characters)", e.Config.TailChars)
	case "context_full":
		observable += fmt.Sprintf(" (%d characters)", e.Config.FullChars)
	}
	return observable + " by " + model
}

// selection is chosen rows of one or more embeddings.
type selection []struct {
	rows basis.Rows
	row  int
}

// add takes each row of the steps up to last once, even if forks share it.
func (s *selection) add(e loop.Embedding, last int) {
	seen := map[int]bool{-1: true}
	for _, rows := range e.Index {
		for _, row := range rows[:min(last+1, len(rows))] {
			if !seen[row] {
				seen[row] = true
				*s = append(*s, selection{{e.Rows, row}}...)
			}
		}
	}
}

func (s selection) Dims() (rows, columns int) {
	if len(s) > 0 {
		_, columns = s[0].rows.Dims()
	}
	return len(s), columns
}

func (s selection) Row(i int, dst []float32) error { return s[i].rows.Row(s[i].row, dst) }

// FitBasis fits one basis to all conditions of the experiments, over the steps
// up to each one's terminal step. Give it as Options.Basis to label them, and
// later runs, alike.
func FitBasis(o Options, experiments ...*loop.Experiment) (*basis.Basis, error) {
	var rows selection
	var first Options
	var name string
	for i, e := range experiments {
		resolved, err := o.resolve(e)
		if err != nil {
			return nil, err
		}
		found, err := embedding(e, resolved.Observable)
		if err != nil {
			return nil, err
		}
		if this := space(e, resolved.Observable, found.Model); i == 0 {
			first, name = resolved, this
		} else if this != name {
			return nil, input.Errorf("dose: experiment 1 has %s and experiment %d has %s; one basis needs the same observable and embedder", name, i+1, this)
		}
		rows.add(found, lastPlanned(e, o))
	}
	b, _, err := basis.Fit(rows, basis.Options{Dims: first.Dims, Clusters: first.Clusters, Seed: o.Seed})
	if err != nil {
		return nil, err
	}
	b.Space = name
	return b, nil
}

// lastPlanned is the last step of the design, unless the options end it elsewhere.
func lastPlanned(e *loop.Experiment, o Options) int {
	if o.Terminal > 0 {
		return o.Terminal
	}
	return e.Config.Steps - 1
}

func (r *Result) lastFitted() int { return lastPlanned(r.experiment, r.given) }

func (r *Result) labelByBasis() error {
	e, o := r.experiment, r.options
	found, err := embedding(e, o.Observable)
	if err != nil {
		return err
	}
	name := space(e, o.Observable, found.Model)
	if r.Basis = o.Basis; r.Basis == nil {
		if r.Basis, err = FitBasis(r.given, e); err != nil {
			return err
		}
	} else if r.Basis.Space != "" && r.Basis.Space != name {
		return input.Errorf("dose: the basis is of %s, and the experiment has %s; fit one on the same observable and embedder", r.Basis.Space, name)
	}
	r.Partition = describe(name, r.Basis)
	r.Paths, err = project(e, found, r.Basis)
	return err
}

func describe(space string, b *basis.Basis) string {
	return fmt.Sprintf("%s, PCA-%d, %d clusters, basis %s", space, len(b.Components), len(b.Centroids), b.ID())
}

func project(e *loop.Experiment, embedding loop.Embedding, b *basis.Basis) ([]Path, error) {
	points, err := b.Project(embedding.Rows)
	if err != nil {
		return nil, err
	}
	paths := make([]Path, len(e.Trajectories))
	for i, rows := range embedding.Index {
		p := Path{e.Trajectories[i].Key, make([][]float64, len(rows)), slices.Repeat([]int{noLabel}, len(rows))}
		for step, row := range rows {
			if row >= 0 {
				p.Points[step], p.Labels[step] = points[row], b.Label(points[row])
			}
		}
		paths[i] = p
	}
	return paths, nil
}

func (r *Result) labelByFunction() error {
	e, o := r.experiment, r.options
	numbers := map[string]int{}
	for i := range e.Trajectories {
		texts, err := e.Observe(&e.Trajectories[i], o.Observable)
		if err != nil {
			return err
		}
		p := Path{Key: e.Trajectories[i].Key, Labels: slices.Repeat([]int{noLabel}, len(texts))}
		for _, step := range []int{r.Injection - 1, r.Injection + o.Delay, o.Terminal} {
			if step >= 0 && step < len(texts) {
				name := o.Label(texts[step])
				if _, seen := numbers[name]; !seen {
					numbers[name] = len(numbers)
				}
				p.Labels[step] = numbers[name]
			}
		}
		r.Paths = append(r.Paths, p)
	}
	r.Partition = fmt.Sprintf("%s, labelled by a function into %d classes", o.Observable, len(numbers))
	return nil
}

// labels is a label for each [trajectory][step].
type labels [][]int

func (l labels) at(trajectory, step int) int {
	if step >= len(l[trajectory]) {
		return noLabel
	}
	return l[trajectory][step]
}

func (r *Result) labels() (l labels) {
	for _, p := range r.Paths {
		l = append(l, p.Labels)
	}
	return l
}

// relabel labels every point of the paths anew.
func (r *Result) relabel(label func(point []float64) int) (l labels) {
	for _, p := range r.Paths {
		steps := slices.Repeat([]int{noLabel}, len(p.Points))
		for step, point := range p.Points {
			if point != nil {
				steps[step] = label(point)
			}
		}
		l = append(l, steps)
	}
	return l
}

// points lists the points that a basis of this experiment is fitted on.
func (r *Result) points() (points [][]float64) {
	last := r.lastFitted()
	for i, p := range r.Paths {
		for step, point := range p.Points {
			if point != nil && step >= r.experiment.Trajectories[i].Shared && step <= last {
				points = append(points, point)
			}
		}
	}
	return points
}

func (r *Result) needsBasis(what string) error {
	if r.Basis == nil {
		return input.Errorf("dose: %s needs embeddings and a basis; analyse without Options.Label", what)
	}
	return nil
}
