package fidelity

import (
	"fmt"
	"math"
	"strconv"

	"github.com/agentdyn/agentdyn/internal/distinct"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/agentdyn/agentdyn/internal/table"
)

func caseColumns[Row any](rows []Row, of func(Row) Case) []series.Series {
	return []series.Series{
		table.Of("seed", rows, func(r Row) string { return strconv.FormatInt(of(r).Seed, 10) }),
		table.Of("model", rows, func(r Row) string { return of(r).Model }),
		table.Of("mode", rows, func(r Row) string { return of(r).Mode }),
		table.Of("setting", rows, func(r Row) string { return string(of(r).Setting) }),
	}
}

// Frame has a row per evaluation. A score that does not apply is NaN.
func (r *Result) Frame() dataframe.DataFrame {
	rows := r.Evaluations
	columns := append(caseColumns(rows, func(e Evaluation) Case { return e.Case }),
		table.Of("policy", rows, func(e Evaluation) string { return e.Policy }),
		table.Of("lambda", rows, func(e Evaluation) float64 {
			if fit := e.Fit(); fit != nil && fit.Lambda > 0 {
				return fit.Lambda
			}
			return math.NaN()
		}))
	for _, m := range metrics {
		columns = append(columns, table.Of(string(m), rows, func(e Evaluation) float64 { return e.Get(m) }))
	}
	return table.Frame(r.Source, append(columns,
		table.Of("balanced_accuracy", rows, func(e Evaluation) float64 { return e.BalancedAccuracy }),
		table.Of("noise_floor", rows, func(e Evaluation) float64 { return e.NoiseFloor }),
		table.Of("coverage90", rows, func(e Evaluation) float64 { return e.Coverage }),
		table.Of("questions", rows, func(e Evaluation) int { return len(e.Questions) }),
		table.Of("observe", rows, func(Evaluation) int { return r.Options.Observe }),
		table.Of("draws", rows, func(Evaluation) int { return r.Options.Draws }),
	)...)
}

// Summary has a row per setting and policy: its scores pooled over cells and
// averaged over splits, with the range of MAE over splits. See [Result.Spread].
func (r *Result) Summary() dataframe.DataFrame {
	type row struct {
		setting Setting
		policy  string
	}
	rows := distinct.Of(r.Evaluations, func(e Evaluation) row { return row{e.Setting, e.Policy} })
	spread := func(of row, m Metric) Spread { return r.Spread(of.setting, of.policy, m) }
	columns := []series.Series{
		table.Of("setting", rows, func(of row) string { return string(of.setting) }),
		table.Of("policy", rows, func(of row) string { return of.policy }),
	}
	for _, m := range metrics {
		columns = append(columns, table.Of(string(m), rows, func(of row) float64 { return spread(of, m).Mean() }))
	}
	if len(r.Seeds()) > 1 {
		columns = append(columns,
			table.Of("mae_min", rows, func(of row) float64 { return spread(of, MAE).Min() }),
			table.Of("mae_max", rows, func(of row) float64 { return spread(of, MAE).Max() }))
	}
	return table.Frame(r.Source, append(columns, table.Of("splits", rows, func(of row) int { return len(spread(of, MAE)) }))...)
}

// Frame has a row per contrast. lo and hi are the t interval, on which the
// verdict rests; boot_lo and boot_hi are the bootstrap's.
func (cs *Contrasts) Frame() dataframe.DataFrame {
	rows := cs.Rows
	columns := append(caseColumns(rows, func(c Contrast) Case { return c.Case }), contrastColumns(rows)...)
	columns = append(columns, table.Of("level", rows, func(Contrast) float64 { return cs.Level }))
	if cs.family {
		columns = append(columns, table.Of("unstable", rows, func(c Contrast) bool { return c.Unstable }))
	}
	return table.Frame(cs.Source, columns...)
}

// Summary is [Contrasts.Frame] without the columns that say the same in every row.
func (cs *Contrasts) Summary() dataframe.DataFrame {
	frame := cs.Frame()
	for _, name := range []string{"seed", "model", "mode", "level"} {
		if len(distinct.Of(frame.Col(name).Records(), func(s string) string { return s })) == 1 && (name != "level" || !cs.family) {
			frame = frame.Drop(name)
		}
	}
	return frame
}

func contrastColumns(rows []Contrast) []series.Series {
	return []series.Series{
		table.Of("comparison", rows, func(c Contrast) string { return c.Pair.String() }),
		table.Of("metric", rows, func(c Contrast) string { return string(c.Metric) }),
		table.Of("reduction", rows, func(c Contrast) float64 { return c.Reduction }),
		table.Of("lo", rows, func(c Contrast) float64 { return c.T.Lo }),
		table.Of("hi", rows, func(c Contrast) float64 { return c.T.Hi }),
		table.Of("boot_lo", rows, func(c Contrast) float64 { return c.Bootstrap.Lo }),
		table.Of("boot_hi", rows, func(c Contrast) float64 { return c.Bootstrap.Hi }),
		table.Of("questions", rows, func(c Contrast) int { return c.Questions }),
		table.Of("verdict", rows, Contrast.Verdict),
	}
}

// Frame has a row per variant, setting and score (log loss and MAE), with the
// pooled contrast of the first default pair: global>graph in the standard study.
func (s *Sensitivity) Frame() dataframe.DataFrame {
	var rows []Contrast
	var labels []string
	for _, v := range s.Variants {
		pairs := defaultPairs(v.Policies())
		cs, err := v.Contrasts(pairs[:min(1, len(pairs))]...)
		if err != nil {
			return dataframe.DataFrame{Err: err}
		}
		for _, c := range cs.Pooled(LogLoss, MAE).Rows {
			rows, labels = append(rows, c), append(labels, fmt.Sprintf("%s (%d episodes)", v.Label, v.Episodes()))
		}
	}
	return table.Frame(s.Source, append([]series.Series{
		table.Strings("variant", labels),
		table.Of("setting", rows, func(c Contrast) string { return string(c.Setting) }),
	}, contrastColumns(rows)...)...)
}
