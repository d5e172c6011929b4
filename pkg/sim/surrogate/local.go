package surrogate

import (
	"math"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/kernel"
	"github.com/agentdyn/agentdyn/internal/logit"
)

// Local says how well a rule predicts single agents on recorded transitions.
type Local struct {
	// LogLoss, by question, is in nats: the mean over agents and rounds, then episodes.
	LogLoss map[string]float64
	// BalancedAccuracy is the mean recall over those of the four classes
	// (s(t), s(t+1)) that occur, predicting +1 at p ≥ ½. Transitions are pooled.
	BalancedAccuracy float64
	// Outside names the columns of a [Fit] that leave their training range.
	Outside []string
}

// confusion counts transitions by s(t), s(t+1) and the prediction; 1 is +1.
type confusion [2][2][2]float64

func (c *confusion) balancedAccuracy() float64 {
	var recall, classes float64
	for _, was := range c {
		for next, predicted := range was {
			if n := predicted[0] + predicted[1]; n > 0 {
				recall, classes = recall+predicted[next]/n, classes+1
			}
		}
	}
	return recall / classes
}

// Score scores a rule on the transitions that leave state from and later states.
// An [Adaptive] rule first sees the states up to from, and uses its expected leans.
func (s *Sample) Score(rule Rule, from int) (Local, error) {
	if len(s.groups) == 0 || rule == nil {
		return Local{}, input.Errorf("there is nothing to score; give a rule, and a sample with episodes")
	}
	for _, g := range s.groups {
		if e := g.episodes[0]; from < 0 || from >= lastRound(e, s.to) {
			return Local{}, input.Errorf("cannot score from state %d: episode %q has updates from states 0 to %d", from, e.ID, lastRound(e, s.to)-1)
		}
	}
	rules, err := Adapt(rule, s.Episodes(), from)
	if err != nil {
		return Local{}, err
	}
	fit, linear := rule.(*Fit)
	if linear {
		if err := fit.usableOn(s); err != nil {
			return Local{}, err
		}
	}
	local, counts := Local{LogLoss: map[string]float64{}}, &confusion{}
	s = s.Between(from, s.rounds())
	for k, weight := range s.weights() {
		var loss float64
		g := s.groups[k]
		if linear && fit.Leans == nil {
			loss, err = g.scoreLinear(fit, s.from, s.to, counts)
		} else {
			loss, err = g.scorePlain(rules, s.from, s.to, counts)
		}
		if err != nil {
			return Local{}, err
		}
		local.LogLoss[g.episodes[0].Question] += weight * loss
		rules = rules[len(g.episodes):]
	}
	if local.BalancedAccuracy = counts.balancedAccuracy(); linear && fit.Ranges != nil {
		local.Outside, err = fit.outside(s)
	}
	return local, err
}

func (f *Fit) usableOn(s *Sample) error {
	if err := f.check(); err != nil {
		return err
	}
	return s.checkGraphs(f.Columns)
}

// outside names the columns whose values in s leave the training range.
func (f *Fit) outside(s *Sample) (names []string, err error) {
	const slack = 1e-9
	here := Fit{Columns: f.effectiveColumns(), Horizon: f.Horizon}
	if _, _, err := here.survey(s); err != nil {
		return nil, err
	}
	bounds := here.Ranges
	for j, seen := range f.Ranges {
		if bounds[j][0] < seen[0]-slack || bounds[j][1] > seen[1]+slack {
			names = append(names, f.Columns[j].String())
		}
	}
	return names, nil
}

// weights gives, for each group, the share of one transition in its question's mean.
func (s *Sample) weights() []float64 {
	episodes := map[string]int{}
	for _, g := range s.groups {
		episodes[g.episodes[0].Question] += len(g.episodes)
	}
	weights := make([]float64, len(s.groups))
	for k, g := range s.groups {
		e := g.episodes[0]
		weights[k] = 1 / (float64(e.Agents*(lastRound(e, s.to)-s.from)) * float64(episodes[e.Question]))
	}
	return weights
}

// scoreLinear returns the summed log loss, and adds to counts.
func (g *group) scoreLinear(f *Fit, from, to int, counts *confusion) (loss float64, err error) {
	// A last column of weight 0 gives s(t), for the classes.
	r, err := g.rows(append(slices.Clip(f.effectiveColumns()), Own), f.Horizon, from, to)
	if err != nil {
		return 0, err
	}
	var z [logit.ChunkRows]float64
	w := append(f.coefficients(), 0)
	for c := range designOf([]*rows{r}).Chunks {
		loss += c.Loss(w, &z)
		for i, total := range c.Total {
			was, predicted := 0, 0
			if c.X[kernel.Index(i, len(w)-1, len(w))] > 0 {
				was = 1
			}
			if z[i] >= 0 {
				predicted = 1
			}
			counts[was][1][predicted] += c.Up[i]
			counts[was][0][predicted] += total - c.Up[i]
		}
	}
	return loss, nil
}

// scorePlain is [group.scoreLinear] for any rules, one per episode. Ruling out what then happens costs +Inf.
func (g *group) scorePlain(rules []Rule, from, to int, counts *confusion) (loss float64, err error) {
	for k, e := range g.episodes {
		err = eachTransition(e, from, to, func(v *View, next int8) error {
			p, err := probability(rules[k], v, e.ID)
			predicted := 0
			if p >= 0.5 {
				predicted = 1
			}
			counts[int(v.Own(0)+1)/2][(next+1)/2][predicted]++
			if next > 0 {
				loss -= math.Log(p)
			} else {
				loss -= math.Log1p(-p)
			}
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return loss, nil
}

func probability(rule Rule, v *View, episode string) (float64, error) {
	p := rule.Prob(v)
	if p >= 0 && p <= 1 {
		return p, nil
	}
	return 0, input.Errorf("the rule gave %v in episode %q, round %d, agent %d; return a probability from 0 to 1", p, episode, v.Round(), v.Index)
}

// validationLosses returns the mean over questions of the log loss of each set of weights.
func validationLosses(s *Sample, f *Fit, path [][]float64) ([]float64, error) {
	groups, err := s.rows(f.Columns, f.Horizon)
	if err != nil {
		return nil, err
	}
	losses, questions := make([]float64, len(path)), float64(len(s.Questions()))
	for k, weight := range s.weights() {
		for step, loss := range designOf(groups[k : k+1]).Losses(path...) {
			losses[step] += weight * loss / questions
		}
	}
	return losses, nil
}
