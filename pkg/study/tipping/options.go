package tipping

import (
	"cmp"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/sim/surrogate"
)

const (
	maxDraws     = 1 << 20
	defaultSteps = 16 // between the default doses of a large society
)

// Options configure [Doses] and [Forks]. The zero value is the standard study.
type Options struct {
	// Policy is fitted to the episodes; nil means [surrogate.Graph]. A
	// [*surrogate.Fit] is used as it is, and intervals then leave out its error.
	Policy surrogate.Policy
	Starts int // episodes to roll out per question, chosen by the seed; 0 means 8
	Draws  int // rollouts per episode and dose (0 means 32) or fork (0 means 200)
	Seed   int64

	// Doses lists numbers of committed agents. Nil means 1, and then 16 even steps
	// up to the whole society. The control, dose 0, is always run.
	Doses []int
	// From is the recorded state whose majority the committed agents oppose. They
	// are held from the next state.
	From int
	// Release is the last state in which they are held; 0 means halfway from From
	// to the end, rounded up.
	Release int

	// Threshold is the chance at which [Forks] calls a majority settled; 0 means 0.9.
	Threshold float64
}

// resolved fills in and checks the options that both studies read.
func (o Options) resolved(draws int) (Options, error) {
	if o.Policy == nil {
		o.Policy = surrogate.Graph
	}
	o.Starts, o.Draws, o.Threshold = cmp.Or(o.Starts, 8), cmp.Or(o.Draws, draws), cmp.Or(o.Threshold, 0.9)
	switch fit, isFit := o.Policy.(*surrogate.Fit); {
	case isFit && fit == nil:
		return o, input.Errorf("Policy is a nil fit; give a fit or a policy, or leave it out")
	case o.Starts < 1:
		return o, input.Errorf("Starts is %d; give 1 or more episodes per question", o.Starts)
	case o.Draws < 1 || o.Draws > maxDraws:
		return o, input.Errorf("Draws is %d; give 1 to %d", o.Draws, maxDraws)
	case !(o.Threshold > 0.5 && o.Threshold <= 1):
		return o, input.Errorf("Threshold is %g; give a chance above 0.5 and at most 1", o.Threshold)
	}
	return o, nil
}

// scheduled fills in and checks the doses and their timing.
func (o Options) scheduled(agents, rounds int) (_ Options, err error) {
	if o.From < 0 || o.From > rounds-2 {
		return o, input.Errorf("From is %d and the episodes have %d rounds; leave a round to hold the agents and one after their release", o.From, rounds)
	}
	o.Release = cmp.Or(o.Release, (o.From+rounds+1)/2)
	if o.Release <= o.From || o.Release >= rounds {
		return o, input.Errorf("Release is %d; give a state from %d to %d, so that a free round follows", o.Release, o.From+1, rounds-1)
	}
	if len(o.Doses) == 0 {
		o.Doses = make([]int, defaultSteps+1)
		for k := range o.Doses {
			o.Doses[k] = max(1, k*agents/defaultSteps)
		}
	}
	o.Doses, err = withControl(o.Doses, agents)
	return o, err
}

// withControl returns the distinct doses in ascending order, 0 first.
func withControl(doses []int, agents int) ([]int, error) {
	all := slices.Compact(slices.Sorted(slices.Values(append([]int{0}, doses...))))
	if all[0] < 0 || all[len(all)-1] > agents || len(all) == 1 {
		return nil, input.Errorf("the doses are %v; give numbers of committed agents from 1 to %d", doses, agents)
	}
	return all, nil
}
