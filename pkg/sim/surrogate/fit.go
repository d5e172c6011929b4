package surrogate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

// Fit is the rule P(+1) = logistic(Intercept + Weights·Columns). You may write
// one by hand, to plant a truth; Policy, Columns and Weights are enough.
//
// A Fit is also a [Policy] that learns nothing more, so a saved one can be
// scored on other data.
type Fit struct {
	Policy    string    `json:"policy"`
	Columns   []Column  `json:"columns"`
	Weights   []float64 `json:"weights"`
	Intercept float64   `json:"intercept"`
	Horizon   int       `json:"horizon"`             // the rounds that Clock divides by
	CapClock  bool      `json:"cap_clock,omitempty"` // see [Capped]
	Leans     *Leans    `json:"leans,omitempty"`     // of [Latent] and [Offset]

	Lambda         float64      `json:"lambda"`
	ValidationLoss float64      `json:"validation_loss"`
	Ranges         [][2]float64 `json:"ranges,omitempty"` // least and greatest training value of each column
	Seen           []string     `json:"seen,omitempty"`   // hashes of the training and validation questions
	Notes          []string     `json:"notes,omitempty"`  // doubts to print beside its numbers

	// A study fills these in.
	Model   string            `json:"model,omitempty"`
	Mode    string            `json:"mode,omitempty"`
	Setting string            `json:"setting,omitempty"`
	Seed    int64             `json:"seed"`
	Source  provenance.Source `json:"source"`

	// Set by Given.
	agents int
	doubt  *doubt
}

// Name returns the name of the policy that was fitted.
func (f *Fit) Name() string { return f.Policy }

// Fit returns f itself.
func (f *Fit) Fit(_, _ *Sample) (Rule, error) { return f, f.check() }

// Prob returns the probability that the agent next holds +1. It leaves out any
// [Leans], which need [Fit.Given].
func (f *Fit) Prob(v *View) float64 {
	z, columns := f.Intercept, f.effectiveColumns()
	for j := range columns {
		z += f.Weights[j] * columns[j].at(v, f.Horizon)
	}
	return 1 / (1 + math.Exp(-z))
}

// clockRound is the round that the clock shows at round t.
func (f *Fit) clockRound(t int) int {
	if f.CapClock {
		return min(t, f.Horizon-1)
	}
	return t
}

// effectiveColumns are the columns with the clock capped, if it is.
func (f *Fit) effectiveColumns() []Column {
	if !f.CapClock {
		return f.Columns
	}
	j := slices.IndexFunc(f.Columns, func(c Column) bool { return c.kind == clock })
	if j < 0 {
		return f.Columns
	}
	columns := slices.Clone(f.Columns)
	columns[j] = Custom("clock", func(v *View) float64 { return float64(f.clockRound(v.Round())) / float64(f.Horizon) })
	return columns
}

// Saw reports whether the question was used to train or validate the fit.
func (f *Fit) Saw(question string) bool { return slices.Contains(f.Seen, questionHash(question)) }

func questionHash(question string) string { return fmt.Sprintf("%012x", seed.Derive(0, question)>>16) }

func questionHashes(samples ...*Sample) (hashes []string) {
	for _, s := range samples {
		for _, q := range s.Questions() {
			hashes = append(hashes, questionHash(q))
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// coefficients returns the intercept and then the weights.
func (f *Fit) coefficients() []float64 { return append([]float64{f.Intercept}, f.Weights...) }

// check refuses a hand-written or stored fit that cannot be evaluated.
func (f *Fit) check() error {
	switch {
	case len(f.Weights) != len(f.Columns) || f.Ranges != nil && len(f.Ranges) != len(f.Columns):
		return input.Errorf("fit %q has %d columns, %d weights and %d ranges; give a weight per column, and a range per column or none", f.Policy, len(f.Columns), len(f.Weights), len(f.Ranges))
	case f.Horizon < 1 && slices.ContainsFunc(f.Columns, func(c Column) bool { return c.kind == clock }):
		return input.Errorf("fit %q has a clock and a horizon of %d; set the horizon to the rounds that the clock divides by", f.Policy, f.Horizon)
	case slices.ContainsFunc(f.coefficients(), func(w float64) bool { return !(math.Abs(w) <= maxValue) }):
		return input.Errorf("fit %q has weights %v and intercept %v; each must be a number within ±%g", f.Policy, f.Weights, f.Intercept, maxValue)
	}
	return errors.Join(f.Leans.check(f.Policy), checkColumns(f.Policy, f.Columns))
}
