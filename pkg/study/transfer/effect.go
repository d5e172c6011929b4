package transfer

import (
	"errors"

	"github.com/go-gota/gota/dataframe"

	"github.com/agentdyn/agentdyn/internal/table"
	"github.com/agentdyn/agentdyn/pkg/provenance"
	"github.com/agentdyn/agentdyn/pkg/stats/boot"
	"github.com/agentdyn/agentdyn/pkg/study/internal/ledger"
)

// Effect is a mean over questions, with its 95% t interval, stratified by mode.
// The interval is NaN with a single question.
type Effect struct {
	Group, Quantity string
	Value           float64
	boot.Interval
	Questions int
}

// Diagnostic is the result of [Feedback] or [Messages]. Neither is a forecast.
type Diagnostic struct {
	Title    string
	Source   provenance.Source
	Effects  []Effect
	Warnings []string
}

// Frame has a row per effect.
func (d *Diagnostic) Frame() dataframe.DataFrame {
	rows := d.Effects
	return table.Frame(d.Source,
		table.Of("group", rows, func(e Effect) string { return e.Group }),
		table.Of("quantity", rows, func(e Effect) string { return e.Quantity }),
		table.Of("value", rows, func(e Effect) float64 { return e.Value }),
		table.Of("lo", rows, func(e Effect) float64 { return e.Lo }),
		table.Of("hi", rows, func(e Effect) float64 { return e.Hi }),
		table.Of("questions", rows, func(e Effect) int { return e.Questions }),
	)
}

// observation holds one value of each of a diagnostic's quantities.
type observation struct {
	question ledger.Question
	values   []float64
}

// add appends an effect per quantity: the mean within each question, and then over them.
func (d *Diagnostic) add(group string, quantities []string, all []observation) error {
	index := map[ledger.Question]int{}
	var modes []string
	var counts []float64
	for _, o := range all {
		if _, seen := index[o.question]; !seen {
			index[o.question], modes, counts = len(modes), append(modes, o.question.Mode), append(counts, 0)
		}
		counts[index[o.question]]++
	}
	for j := 0; j < len(quantities) && len(all) > 0; j++ {
		e, means := Effect{Group: group, Quantity: quantities[j], Questions: len(modes)}, make([]float64, len(modes))
		for _, o := range all {
			means[index[o.question]] += o.values[j]
		}
		for k := range means {
			means[k] /= counts[k]
			e.Value += means[k] / float64(len(means))
		}
		var err error
		if e.Interval, err = boot.StratifiedT(means, modes, 0.95); err != nil && !errors.Is(err, boot.ErrTooFew) {
			return err
		}
		d.Effects = append(d.Effects, e)
	}
	return nil
}
