package surrogate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/logit"
)

// penalties is the path of λ, strongest first, so that each fit starts the next.
var penalties = []float64{1e-1, 1e-2, 1e-3, 1e-4, 1e-5}

// Features is a logistic policy. See [Logistic].
type Features struct {
	name    string
	columns []Column
}

// Logistic is the policy P(+1) = logistic(b + w·x) over columns x.
//
// It minimises the mean log loss of the training transitions + λ‖w‖²/2, with
// the columns unscaled and b unpenalised. Of λ = 1e-5, 1e-4 … 1e-1 it keeps the
// fit with the least validation log loss, the smaller λ on a tie, and does not
// refit.
func Logistic(name string, columns ...Column) *Features {
	return &Features{name, slices.Clone(columns)}
}

// With returns a policy of another name, with more columns.
func (p *Features) With(name string, columns ...Column) *Features {
	return &Features{name, slices.Concat(p.columns, columns)}
}

// Name returns the policy's name.
func (p *Features) Name() string { return p.name }

// Columns lists the policy's columns.
func (p *Features) Columns() []Column { return slices.Clone(p.columns) }

// Fit returns a [*Fit].
func (p *Features) Fit(train, validation *Sample) (Rule, error) {
	fit, err := p.fit(train, validation)
	if err != nil {
		return nil, err
	}
	return fit, nil
}

func (p *Features) fit(train, validation *Sample) (*Fit, error) {
	if err := p.check(train, validation); err != nil {
		return nil, err
	}
	fit := &Fit{Policy: p.name, Columns: p.Columns(), Horizon: train.rounds(), Seen: questionHashes(train, validation)}
	path, err := fit.solve(train, penalties)
	if err != nil {
		return nil, err
	}
	losses, err := validationLosses(validation, fit, path)
	if err != nil {
		return nil, err
	}
	best := 0
	for k, loss := range losses {
		if loss <= losses[best] {
			best = k
		}
	}
	fit.Intercept, fit.Weights, fit.ValidationLoss = path[best][0], path[best][1:], losses[best]
	fit.Lambda = penalties[best]
	return fit, nil
}

func (p *Features) check(samples ...*Sample) error {
	if err := checkColumns(p.name, p.columns); err != nil {
		return err
	}
	for _, s := range samples {
		if s == nil || len(s.groups) == 0 {
			return input.Errorf("policy %q needs both training and validation episodes; one of the two samples is empty", p.name)
		}
		if err := s.checkGraphs(p.columns); err != nil {
			return err
		}
	}
	return nil
}

func checkColumns(policy string, columns []Column) error {
	for j, c := range columns {
		var fault string
		switch {
		case !c.Builtin() && (c.value == nil || c.name == ""):
			fault = "needs a name and a function"
		case !c.Builtin() && isBuiltinName(c.name), slices.ContainsFunc(columns[:j], func(d Column) bool { return d.lag == c.lag && d.name == c.name }):
			fault = "has the name of another column; rename or remove it"
		case c.lag < 0 || c.lag > 0 && c.kind < own:
			fault = "cannot have that lag; Own, Mean and the sums and means over senders take lags of 1 or more"
		default:
			continue
		}
		return input.Errorf("policy %q: column %d, %q, %s", policy, j+1, c, fault)
	}
	return nil
}

// solve returns the weights, intercept first, for each λ. It sets the fit's
// ranges and notes.
func (f *Fit) solve(train *Sample, lambdas []float64) ([][]float64, error) {
	design, seen, err := f.survey(train)
	if err != nil {
		return nil, err
	}
	if constant := f.singleClass(seen); constant != nil {
		return slices.Repeat([][]float64{constant}, len(lambdas)), nil
	}
	solver := logit.NewSolver(design, seen.up, seen.total)
	f.Notes = f.identification(solver.Collinear())
	path := make([][]float64, len(lambdas))
	for k, lambda := range lambdas {
		if path[k], err = solver.Solve(lambda); err != nil {
			return nil, input.Errorf("policy %q at λ = %g: %w; scale your columns to about 1", f.Policy, lambda, err)
		}
	}
	return path, nil
}

// survey returns a sample's design and its counts, and sets the fit's ranges.
func (f *Fit) survey(train *Sample) (logit.Design, *survey, error) {
	rows, err := train.rows(f.Columns, f.Horizon)
	if err != nil {
		return logit.Design{}, nil, err
	}
	design, seen := designOf(rows), newSurvey(len(f.Columns))
	for c := range design.Chunks {
		seen.add(c)
	}
	f.Ranges = seen.ranges()
	return design, seen, nil
}

// singleClass returns, and notes, the constant rule if training holds one class only.
func (f *Fit) singleClass(seen *survey) []float64 {
	if seen.up > 0 && seen.up < seen.total {
		return nil
	}
	constant := make([]float64, 1+len(f.Columns))
	constant[0] = math.Log((seen.up + 0.5) / (seen.total - seen.up + 0.5))
	f.Notes = []string{fmt.Sprintf("every training transition ends at %+d, so the rule is the constant (k+½)/(n+1)", 2*int(seen.up/seen.total)-1)}
	return constant
}

// identification notes the weights that the training data cannot tell apart.
func (f *Fit) identification(collinear []int) (notes []string) {
	if len(collinear) > 0 {
		names := make([]string, len(collinear))
		for k, j := range collinear {
			names[k] = f.Columns[j-1].String()
		}
		notes = append(notes, "collinear columns ("+strings.Join(names, ", ")+"): each is constant in training or follows from earlier columns, so only the penalty sets its weight")
	}
	lag := 0
	for _, c := range f.Columns {
		lag = max(lag, c.lag)
	}
	if lag > 0 && lag >= f.Horizon-1 {
		notes = append(notes, fmt.Sprintf("%d rounds do not identify lag %d, which only ever shows state 0", f.Horizon, lag))
	}
	return notes
}
