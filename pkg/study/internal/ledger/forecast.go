package ledger

import (
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
	"github.com/agentdyn/agentdyn/pkg/stats/score"
	"github.com/agentdyn/agentdyn/pkg/study/fidelity"
)

// The targets of a study of forecasts after a prefix.
const (
	Autonomous  = "autonomous"  // from state 0
	Conditional = "conditional" // from the prefix
	// Difference is conditional less autonomous. Only its contrasts mean anything:
	// they say how a policy's benefit changes when the prefix is seen.
	Difference = "difference"
)

// Forecast holds draws of m, by round and draw, for the last rounds of an episode.
type Forecast [][]float64

// Predict rolls rules out from a start, and keeps the rounds later than after.
func Predict(rules []surrogate.Rule, start surrogate.Start, after int, o surrogate.Rollout) ([]Forecast, error) {
	paths, err := new(surrogate.Simulator).Run(rules, start, o)
	if err != nil {
		return nil, err
	}
	forecasts := make([]Forecast, len(paths))
	for k := range paths {
		for t := after + 1; t <= o.Rounds; t++ {
			forecasts[k] = append(forecasts[k], paths[k].Means(t))
		}
	}
	return forecasts, nil
}

// Score returns the fair MSE and CRPS against an episode, as means over the forecast's rounds.
func (f Forecast) Score(e *data.Episode) (fidelity.Scores, error) {
	rounds := make([]fidelity.Scores, len(f))
	for k, draws := range f {
		y := e.Mean(e.Rounds - len(f) + 1 + k)
		mse, err := score.FairMSE(draws, y)
		if err != nil {
			return fidelity.Scores{}, err
		}
		crps, err := score.FairCRPS(draws, y)
		if err != nil {
			return fidelity.Scores{}, err
		}
		rounds[k] = fairOnly(mse, crps)
	}
	return average(rounds), nil
}

// AddForecasts scores a forecast per policy on each episode, under the scope's
// population and target. Within a question, sizes get equal weight.
func (l *Ledger) AddForecasts(scope Key, policies []string, episodes []data.Episode, forecast func(*data.Episode) ([]Forecast, error)) error {
	scores := make([][]fidelity.Scores, len(episodes))
	err := parallel.For(len(episodes), func(k int) error {
		forecasts, err := forecast(&episodes[k])
		scores[k] = make([]fidelity.Scores, len(forecasts))
		for j := 0; j < len(forecasts) && err == nil; j++ {
			scores[k][j], err = forecasts[j].Score(&episodes[k])
		}
		return err
	})
	if err != nil {
		return err
	}
	type cell struct {
		Question
		agents int
	}
	for j, policy := range policies {
		var order []cell
		cells := map[cell][]fidelity.Scores{}
		for k, e := range episodes {
			c := cell{Question{e.Mode, e.Question}, e.Agents}
			if cells[c] == nil {
				order = append(order, c)
			}
			cells[c] = append(cells[c], scores[k][j])
		}
		for _, c := range order {
			l.Add(Key{scope.Population, scope.Target, policy}, c.Question, average(cells[c]))
		}
	}
	return nil
}

// Rules lists persistence and the fits, with their names. If adaptive, it adds
// the rules that learn from an episode's prefix: each plain fit with an offset,
// and two-state.
func Rules(fits []*surrogate.Fit, adaptive bool) (names []string, rules []surrogate.Rule, err error) {
	policies := []surrogate.Policy{surrogate.Persistence{}}
	for _, fit := range fits {
		policies = append(policies, fit)
	}
	if adaptive {
		for _, fit := range fits {
			if fit.Leans == nil {
				policies = append(policies, surrogate.Offset(fit))
			}
		}
		policies = append(policies, surrogate.TwoState)
	}
	for _, p := range policies {
		rule, err := p.Fit(nil, nil) // none of these learns from training
		if err != nil {
			return nil, nil, err
		}
		if slices.Contains(names, p.Name()) {
			return nil, nil, input.Errorf("policy %q is scored already; remove it from the list", p.Name())
		}
		names, rules = append(names, p.Name()), append(rules, rule)
	}
	return names, rules, nil
}

// Task says what a forecast may see, and what it is scored on.
type Task struct {
	Seen  int // the last state that the rules are given
	After int // later rounds are scored
	Draws int
	Seed  int64
}

// AddRollouts forecasts episodes with some [Rules], and enters their scores as
// [Ledger.AddForecasts] does.
func (l *Ledger) AddRollouts(scope Key, fits []*surrogate.Fit, adaptive bool, episodes []data.Episode, task Task) error {
	names, rules, err := Rules(fits, adaptive)
	if err != nil {
		return err
	}
	forecast, err := task.forecaster(rules, Pointers(episodes))
	if err != nil {
		return err
	}
	return l.AddForecasts(scope, names, episodes, forecast)
}

// forecaster returns a function that forecasts any of the episodes. The rules
// meet them only as [surrogate.Start] values, which end at the last state seen.
func (t Task) forecaster(rules []surrogate.Rule, episodes []*data.Episode) (func(*data.Episode) ([]Forecast, error), error) {
	adapted := map[*data.Episode][]surrogate.Rule{}
	for _, rule := range rules {
		each, err := surrogate.Adapt(rule, episodes, t.Seen)
		if err != nil {
			return nil, err
		}
		for k, e := range episodes {
			adapted[e] = append(adapted[e], each[k])
		}
	}
	return func(e *data.Episode) ([]Forecast, error) {
		start, err := surrogate.Observe(e, t.Seen)
		if err != nil {
			return nil, err
		}
		return Predict(adapted[e], start, t.After, surrogate.Rollout{Rounds: e.Rounds, Draws: t.Draws, Seed: t.Seed})
	}, nil
}

// Pointers lists the addresses of some episodes.
func Pointers(episodes []data.Episode) []*data.Episode {
	pointers := make([]*data.Episode, len(episodes))
	for k := range episodes {
		pointers[k] = &episodes[k]
	}
	return pointers
}
