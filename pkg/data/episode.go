package data

import "github.com/agentdyn/agentdyn/pkg/provenance"

// Episode is one run of a society: Agents opinions in each of Rounds+1 states.
type Episode struct {
	ID       string // names the episode in frames and errors; unique in its data set
	Model    string
	Mode     string
	Question string // the statement; it identifies the question
	Replica  int

	Agents int
	Rounds int    // updates, so states are numbered 0 to Rounds
	States []int8 // state t of agent i is States[t*Agents+i]: +1, -1, or 0 for none
	Votes  []int8 // the k votes behind each state, in the order of States; 0 failed; nil if unrecorded
	Graph  *Graph // nil if unrecorded; the readers give equal graphs one pointer

	GroundTruth string // "A" (+1), "B" (-1) or ""
	Lean        string // the statement's political lean, or ""
}

// State returns the opinions after t updates. The slice is shared with e.
func (e *Episode) State(t int) []int8 {
	return e.States[t*e.Agents : (t+1)*e.Agents]
}

// Mean returns m(t), the mean opinion after t updates.
func (e *Episode) Mean(t int) float64 {
	sum := 0
	for _, s := range e.State(t) {
		sum += int(s)
	}
	return float64(sum) / float64(e.Agents)
}

// Dataset is a list of episodes with their origin.
type Dataset struct {
	Episodes []Episode
	Source   provenance.Source
}
