package society

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/pkg/data"
	"github.com/agentdyn/agentdyn/pkg/llm"
)

// Conversation is an episode with its design and its messages.
//
// The episode's Model names the model and the input regime, as in
// "llama3.2, local input", so that no analysis takes two regimes for replicas.
// An incomplete episode ends with the round that failed, in which the agents
// without an opinion hold 0.
type Conversation struct {
	data.Episode

	Batch    string
	Part     Part
	Backend  string
	Input    Input
	Planned  int    // the rounds asked for
	ReplayOf string // the ID of the original, if this is a technical replay

	// Messages holds, in the order of States, what others could read of each agent.
	Messages []string
	Cut      int // messages that were over the limit of words, and were cut to it
	Failures []Failure

	personas []string
	held     []int8
	release  int
}

// Failure is a reply that held no opinion.
type Failure struct {
	Round int `json:"round"` // the state that it was to give
	Agent int `json:"agent"`
	// Reason is "neutral" (any opinion but the two), "malformed", or an llm.Outcome.
	Reason string `json:"reason"`
	Text   string `json:"text"`
}

// Complete reports whether every agent has an opinion in every planned round.
func (v *Conversation) Complete() bool {
	return v.Rounds == v.Planned && !slices.Contains(v.States, 0)
}

func (v *Conversation) voice(round, agent int, tie int8) Voice {
	voice, at := Voice{Tie: tie, Opinion: v.State(round)[agent]}, round*v.Agents+agent
	if at < len(v.Messages) {
		voice.Message = v.Messages[at]
	}
	return voice
}

// Situation returns what an agent was told in a state, to give the next one.
// Like an index, it panics outside the episode's agents and states.
func (v *Conversation) Situation(round, agent int) Situation {
	s := Situation{Statement: v.Question, Persona: v.personas[agent%len(v.personas)], Own: v.voice(round, agent, 0), Input: v.Input}
	if v.Input == Global {
		s.Mean = v.Mean(round)
		return s
	}
	friendly := v.Graph.Friendly(agent)
	for _, j := range slices.Sorted(slices.Values(slices.Concat(friendly, v.Graph.Hostile(agent)))) {
		tie := int8(-1)
		if _, found := slices.BinarySearch(friendly, j); found {
			tie = 1
		}
		s.Senders = append(s.Senders, v.voice(round, int(j), tie))
	}
	return s
}

// play runs the planned rounds, or stops after one that leaves an agent without an opinion.
func (v *Conversation) play(s *llm.Session, c *Config) error {
	v.States, v.Messages = slices.Clone(v.States), make([]string, v.Agents)
	for _, opinion := range v.States { // state 0 is assigned, and counts as unanimous
		v.Votes = append(v.Votes, slices.Repeat([]int8{opinion}, c.Votes)...)
	}
	for v.Rounds < v.Planned && !slices.Contains(v.State(v.Rounds), 0) {
		if err := v.step(s, c); err != nil {
			return err
		}
	}
	return nil
}

// step asks every free agent at once, about the same state.
func (v *Conversation) step(s *llm.Session, c *Config) error {
	held := make([]int8, v.Agents)
	if v.release == 0 || v.Rounds < v.release {
		copy(held, v.held)
	}
	calls := make([]llm.Call, 0, v.Agents*c.Votes)
	for agent := range v.Agents {
		call := c.call("", v.Backend, v.Situation(v.Rounds, agent))
		for k := 0; k < c.Votes && held[agent] == 0; k++ {
			call.Key = fmt.Sprintf("%d/%d/%d", v.Rounds+1, agent, k)
			calls = append(calls, call)
		}
	}
	replies, err := s.ChatAll(calls)
	if err != nil {
		return err
	}
	v.Rounds++
	for agent, opinion := range held {
		if opinion == 0 {
			v.update(agent, replies[:c.Votes], c.Words)
			replies = replies[c.Votes:]
			continue
		}
		v.States, v.Messages = append(v.States, opinion), append(v.Messages, bareStance(opinion))
		v.Votes = append(v.Votes, slices.Repeat([]int8{opinion}, c.Votes)...)
	}
	return nil
}

// update appends an agent's next opinion: the one that more than half of all
// its replies give, so that the failed ones could not have changed it. Its
// message is that of the first such reply.
func (v *Conversation) update(agent int, replies []llm.Reply, words int) {
	sides := map[int8][]Voice{}
	for _, r := range replies {
		voice, reason := vote(r)
		if reason != "" {
			v.Failures = append(v.Failures, Failure{v.Rounds, agent, reason, r.Text})
		}
		v.Votes, sides[voice.Opinion] = append(v.Votes, voice.Opinion), append(sides[voice.Opinion], voice)
	}
	var next Voice
	for _, side := range sides {
		if 2*len(side) > len(replies) {
			next = side[0]
		}
	}
	if all := strings.Fields(next.Message); len(all) > words {
		next.Message, v.Cut = strings.Join(all[:words], " "), v.Cut+1
	}
	v.States, v.Messages = append(v.States, next.Opinion), append(v.Messages, next.Message)
}

// Transcript lists every agent's opinion and message, round by round.
func (v *Conversation) Transcript() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n(%s)\n", v.Question, v.Model)
	for round := range v.Rounds + 1 {
		fmt.Fprintf(&b, "\nRound %d\n", round)
		for agent := range v.Agents {
			voice := v.voice(round, agent, 0)
			stance, binary := stances[voice.Opinion]
			if !binary {
				stance = "NO OPINION"
			}
			fmt.Fprintln(&b, strings.TrimRight(fmt.Sprintf("%3d %-8s  %s", agent, stance, voice.Message), " "))
		}
	}
	return b.String()
}
