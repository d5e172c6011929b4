package surrogate

import "github.com/agentdyn/agentdyn/pkg/data"

// Agent is what is known of an agent before its episode starts.
type Agent struct {
	Model, Mode, Question string
	Index                 int
	Graph                 *data.Graph // nil if unrecorded
}

// Friendly returns the agent's friendly senders.
func (a *Agent) Friendly() []int32 {
	if a.Graph == nil {
		return nil
	}
	return a.Graph.Friendly(a.Index)
}

// Hostile returns the agent's hostile senders.
func (a *Agent) Hostile() []int32 {
	if a.Graph == nil {
		return nil
	}
	return a.Graph.Hostile(a.Index)
}

// View is one agent's situation just before an update. It reaches the past
// only: recorded states when a rule is fitted or scored, and the rollout's own
// states in a forecast. A lag of 0 is the present state, and state 0 stands in
// before the start. A view is valid only during the call that receives it.
type View struct {
	Agent

	agents int
	states []int8    // states 0 to the present
	means  []float64 // their means
}

func agentOf(e *data.Episode) Agent {
	return Agent{Model: e.Model, Mode: e.Mode, Question: e.Question, Graph: e.Graph}
}

// push makes state the present.
func (v *View) push(state []int8) {
	v.agents = len(state)
	v.states = append(v.states, state...)
	v.means = append(v.means, float64(sumOf(state))/float64(len(state)))
}

// rewind forgets all but the first n states.
func (v *View) rewind(n int) { v.states, v.means = v.states[:n*v.agents], v.means[:n] }

func (v *View) back(lag int) int { return max(v.Round()-max(lag, 0), 0) }

// Round returns t, the number of updates so far.
func (v *View) Round() int { return len(v.means) - 1 }

// Agents returns the size of the society.
func (v *View) Agents() int { return v.agents }

// Opinion returns any agent's opinion, ±1, lag rounds ago.
func (v *View) Opinion(agent, lag int) float64 {
	return float64(v.states[v.back(lag)*v.agents:][:v.agents][agent])
}

// Own returns this agent's opinion lag rounds ago.
func (v *View) Own(lag int) float64 { return v.Opinion(v.Index, lag) }

// Mean returns the group's mean opinion lag rounds ago.
func (v *View) Mean(lag int) float64 { return v.means[v.back(lag)] }

// Sum adds up the opinions of some agents, such as v.Friendly(), lag rounds ago.
func (v *View) Sum(agents []int32, lag int) float64 {
	state, sum := v.states[v.back(lag)*v.agents:][:v.agents], 0
	for _, j := range agents {
		sum += int(state[j])
	}
	return float64(sum)
}

// lastRound is the episode's last state, or to if that is earlier and not 0.
func lastRound(e *data.Episode, to int) int {
	if to > 0 {
		return min(to, e.Rounds)
	}
	return e.Rounds
}

// eachTransition calls visit for every agent in every update of e that leaves a
// state in [from, to), with the opinion that the agent took. to of 0 means all.
func eachTransition(e *data.Episode, from, to int, visit func(v *View, next int8) error) error {
	v := &View{Agent: agentOf(e)}
	for t := range lastRound(e, to) {
		v.push(e.State(t))
		for i := 0; t >= from && i < e.Agents; i++ {
			v.Index = i
			if err := visit(v, e.State(t + 1)[i]); err != nil {
				return err
			}
		}
	}
	return nil
}
