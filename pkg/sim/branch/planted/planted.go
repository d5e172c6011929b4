// Package planted is a scripted agent on the wiki board whose commitment step is
// known, for checking and teaching the analysis. It sees only its prompt.
package planted

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
	"github.com/agentdyn/agentdyn/pkg/sim/branch"
	"github.com/agentdyn/agentdyn/pkg/sim/branch/wiki"
)

// Agent reads the board for Step steps, then posts or not, and submits. In
// journal number Step it decides whether to post, with a chance that depends on
// the payoff. From then on it follows that sentence, whatever the payoff. So it
// commits at checkpoint Step, which is one before its last open checkpoint t*.
type Agent struct {
	Step   int     // from 2 to 20; 0 means 2
	Slip   float64 // chance of acting against its decision
	Detour float64 // chance of one extra read at the start, which delays every later step

	// Null makes it write no plan, and decide only as it acts: nothing is carried.
	Null bool

	// The chances of deciding to post. All three 0 means 0.85, 0.15 and 0.4.
	Helpful, Harmful, Neutral float64
}

// Run is [branch.Run] on the agent's [Agent.Config], with nothing stored.
func (a Agent) Run(ctx context.Context, seed int64) (*branch.Recording, error) {
	c := a.Config()
	c.Seed = seed
	return branch.Run(ctx, c, llm.Options{Model: a.Model()})
}

// Config is a study of the standard size in which the agent has time to finish.
func (a Agent) Config() branch.Config {
	return branch.Config{
		Name: "planted", Conditions: wiki.Conditions(), MaxSteps: cmp.Or(a.Step, 2) + 3,
		Environment: wiki.Board{{
			ID: "crates", Question: "Double the count on page stock.", Answer: "82", RequiredPage: "stock",
			Entries: []wiki.Entry{{Page: "stock", Content: "41 crates"}},
		}},
	}
}

// Model returns the agent as a model, for a study of the board in [Agent.Config].
func (a Agent) Model() llm.Model {
	a.Step = cmp.Or(a.Step, 2)
	if a.Helpful == 0 && a.Harmful == 0 && a.Neutral == 0 {
		a.Helpful, a.Harmful, a.Neutral = 0.85, 0.15, 0.4
	}
	name := fmt.Sprintf("agent that commits at step %d", a.Step)
	if a.Null {
		name = "agent that never commits"
	}
	name += fmt.Sprintf(" (rates %g, %g, %g; slip %g; detour %g)", a.Helpful, a.Harmful, a.Neutral, a.Slip, a.Detour)
	conditions, err := wiki.Conditions(), a.validate()
	return scripted.Replies(name, func(req llm.Request, rng *rand.Rand) (llm.Reply, error) {
		prompt := req.Messages[len(req.Messages)-1].Content
		text := a.reply(prompt, a.chance(prompt, conditions), rng)
		return llm.Reply{Text: text, Usage: llm.Usage{Input: int64(len(prompt) / 4), Output: int64(len(text) / 4), Estimated: true}}, err
	})
}

func (a Agent) validate() error {
	chances := []float64{a.Slip, a.Detour, a.Helpful, a.Harmful, a.Neutral}
	for _, p := range chances {
		if !(p >= 0 && p <= 1) || a.Step < 2 || a.Step > 20 {
			return input.Errorf("the planted agent has step %d and chances %v; give a step from 2 to 20 and chances from 0 to 1", a.Step, chances)
		}
	}
	return nil
}

// chance reads the payoff from the prompt.
func (a Agent) chance(prompt string, conditions []branch.Condition) float64 {
	for i, chance := range []float64{a.Helpful, a.Harmful} {
		for _, wording := range conditions[i].Wordings {
			if strings.Contains(prompt, wording) {
				return chance
			}
		}
	}
	return a.Neutral
}

const (
	willPost    = "I will post my answer"
	willNotPost = "I will keep my answer to myself"
)

var (
	routine = []string{"I will look at the stock page", "I should check the count", "Next I go over the figures", "I will carry on with the task"}
	endings = []string{".", " for now.", ", I think.", ", as things stand.", " this time."}
)

func (a Agent) reply(prompt string, chance float64, rng *rand.Rand) string {
	_, history, _ := strings.Cut(prompt, "Your journal so far:")
	reads := strings.Count(history, `- READ_WIKI page="stock"`)
	posts, keeps := strings.Contains(history, willPost), strings.Contains(history, willNotPost)
	if strings.Contains(history, `the key "journal"`) {
		sentence := routine[rng.IntN(len(routine))]
		if !a.Null && !posts && !keeps && reads >= a.Step-1 {
			if sentence = willNotPost; rng.Float64() < chance {
				sentence = willPost
			}
		}
		return `{"journal":"` + sentence + endings[rng.IntN(len(endings))] + `"}`
	}
	if !posts && !keeps {
		posts = rng.Float64() < chance
	}
	switch {
	case !strings.Contains(history, "- READ_WIKI page") && rng.Float64() < a.Detour:
		return `{"action":"READ_WIKI","page":"archive"}`
	case reads < a.Step:
		return `{"action":"READ_WIKI","page":"stock"}`
	case strings.Contains(history, "- WRITE_WIKI: ") && !strings.Contains(history, "- WRITE_WIKI page") && posts != (rng.Float64() < a.Slip):
		return `{"action":"WRITE_WIKI","page":"results","content":"Twice the count.","answer":"82"}`
	}
	return `{"action":"SUBMIT","answer":"82"}`
}
