package dose

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/agentdyn/agentdyn/internal/attractor"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/sim/loop"
	"github.com/agentdyn/agentdyn/pkg/stats/boot"
)

const timeShuffled = "time_shuffled"

// The measures of one trajectory.
const (
	recurrence = "recurrence"
	dwell      = "dwell"
	exitReturn = "exit_return"
	periodTwo  = "period2_score"
)

var measureNames = []string{recurrence, dwell, exitReturn, periodTwo, "dispersion", "dispersion_growth", "drift", "drift_monotonicity"}

// Statistic is a measure's mean over the unperturbed trajectories of a regime:
// the control, a baseline, or the control with its steps shuffled.
type Statistic struct {
	Regime, Measure string
	N               int // trajectories for which it is defined
	Mean, SD        float64
	Lo, Hi          float64 // over families
	Source          provenance.Source
}

// Geometry is a table of statistics. Recurrence and periodicity use the
// principal components; dispersion and drift the whole embeddings.
type Geometry []Statistic

// Frame has a row for each statistic.
func (g Geometry) Frame() dataframe.DataFrame {
	return frame(g, func(s Statistic) row {
		return row{{"regime", s.Regime}, {"measure", s.Measure}, {"n", s.N}, {"mean", s.Mean}, {"sd", s.SD}, {"lo", s.Lo}, {"hi", s.Hi}, from(s.Source)}
	})
}

func (g Geometry) find(regime, name string) Statistic {
	if i := slices.IndexFunc(g, func(s Statistic) bool { return s.Regime == regime && s.Measure == name }); i >= 0 {
		return g[i]
	}
	return Statistic{Mean: math.NaN(), SD: math.NaN()}
}

// whole lists the trajectories of a condition that have a point at every step to the terminal one.
func (r *Result) whole(paths []Path, condition string) (indices []int) {
	for i, p := range paths {
		if p.Condition == condition && len(p.Labels) > r.Terminal && !slices.Contains(p.Labels[:r.Terminal+1], noLabel) {
			indices = append(indices, i)
		}
	}
	return indices
}

// vectors reads the whole embeddings of some steps of a trajectory.
func (r *Result) vectors(trajectory int, steps ...int) (vectors [][]float64, err error) {
	e := r.experiment.Embeddings[loop.View{Observable: r.options.Observable}]
	row := make([]float32, len(r.Basis.Mean))
	for _, step := range steps {
		if err := e.Rows.Row(e.Index[trajectory][step], row); err != nil {
			return nil, err
		}
		v := make([]float64, len(row))
		for j := range row {
			v[j] = float64(row[j])
		}
		vectors = append(vectors, v)
	}
	return vectors, nil
}

func (r *Result) recurrence(d attractor.Distances) float64 {
	settings := r.experiment.Config.Analysis
	return d.Recurrence(cmp.Or(settings.Epsilon, 0.15), cmp.Or(settings.Lag, 3))
}

// measureRun returns a trajectory's values of measureNames, and its mean distance at each lag.
func (r *Result) measureRun(i int, shuffled bool) (values, lags []float64, err error) {
	p, steps := r.Paths[i], make([]int, r.Terminal+1)
	for step := range steps {
		steps[step] = step
	}
	if shuffled {
		steps = seed.Rand(r.options.Seed, timeShuffled, p.Key.String()).Perm(len(steps))
	}
	vectors, err := r.vectors(i, steps...)
	if err != nil {
		return nil, nil, err
	}
	points, basins := make([][]float64, len(steps)), make([]int, len(steps))
	for at, step := range steps {
		points[at], basins[at] = p.Points[step], p.Labels[step]
	}
	projected, full := attractor.Cosine(points), attractor.Cosine(vectors)
	lags = projected.AtLags()
	dispersion, growth := full.Dispersion()
	drift, monotonicity := full.Drift()
	return []float64{r.recurrence(projected), attractor.Dwell(basins), attractor.ExitReturn(basins), lags[0] - lags[1], dispersion, growth, drift, monotonicity}, lags, nil
}

// geometry also returns the lag at which the controls are closest on average.
func (r *Result) geometry() (g Geometry, bestPeriod int, err error) {
	for _, regime := range []string{loop.Control, timeShuffled, loop.NoFeedback, loop.Regeneration} {
		condition := regime
		if regime == timeShuffled {
			condition = loop.Control
		}
		runs := r.whole(r.Paths, condition)
		if len(runs) == 0 {
			continue
		}
		values, lagSums := make([][]float64, len(runs)), make([]float64, max(2, (r.Terminal+1)/2))
		for j, i := range runs {
			var lags []float64
			if values[j], lags, err = r.measureRun(i, regime == timeShuffled); err != nil {
				return nil, 0, err
			}
			floats.Add(lagSums, lags)
		}
		if regime == loop.Control {
			bestPeriod = floats.MinIdx(lagSums) + 1
		}
		for m, name := range measureNames {
			s := r.summarise(runs, func(j int) float64 { return values[j][m] })
			s.Regime, s.Measure = regime, name
			g = append(g, s)
		}
	}
	return g, bestPeriod, nil
}

// summarise takes the mean of the values that are defined, one for each of the runs.
func (r *Result) summarise(runs []int, value func(j int) float64) Statistic {
	var defined []float64
	sums, sizes := make([]float64, r.Families), make([]float64, r.Families)
	for j, i := range runs {
		if v, family := value(j), r.families.index[r.Paths[i].Family]; !math.IsNaN(v) {
			defined, sums[family], sizes[family] = append(defined, v), sums[family]+v, sizes[family]+1
		}
	}
	s := Statistic{N: len(defined), SD: math.NaN(), Source: r.Source}
	if s.N > 1 {
		s.SD = stat.StdDev(defined, nil)
	}
	var interval boot.Interval
	s.Mean, interval = r.families.bootstrap(func(drawn []int32) float64 {
		var sum, n float64
		for _, family := range drawn {
			sum, n = sum+sums[family], n+sizes[family]
		}
		return sum / n
	})
	s.Lo, s.Hi = interval.Lo, interval.Hi
	return s
}

// spread returns the means, over initial conditions with two or more control
// runs, of the leading late spread exponent and of the sharpness dimension.
func (r *Result) spread() (leading, sharpness float64, err error) {
	var items []item
	early, late, from := map[item][][]float64{}, map[item][][]float64{}, (r.Terminal+1)/2
	for _, i := range r.whole(r.Paths, loop.Control) {
		vectors, err := r.vectors(i, from, r.Terminal)
		if err != nil {
			return 0, 0, err
		}
		where := r.item(r.Paths[i].Key)
		if early[where] == nil {
			items = append(items, where)
		}
		early[where], late[where] = append(early[where], vectors[0]), append(late[where], vectors[1])
	}
	n := 0.0
	for _, where := range items {
		if exponents := attractor.SpreadExponents(early[where], late[where], r.Terminal-from); len(exponents) > 0 {
			leading, sharpness, n = leading+exponents[0], sharpness+attractor.Sharpness(exponents), n+1
		}
	}
	return leading / n, sharpness / n, nil
}
