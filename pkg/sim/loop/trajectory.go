package loop

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/agentdyn/agentdyn/pkg/llm"
)

// Key names a trajectory. Those that differ only in Condition are twins.
type Key struct {
	Condition string `json:"condition"`
	Family    string `json:"family"`
	Item      string `json:"item"` // the initial condition, such as "ic_000"
	Run       string `json:"run"`  // such as "run_000"
}

// String joins the parts with "|".
func (k Key) String() string { return k.Condition + "|" + k.Family + "|" + k.Item + "|" + k.Run }

// Trajectory is one pass through the loop.
type Trajectory struct {
	Key
	Initial  string    `json:"initial"` // the initial condition
	Start    string    `json:"start"`   // X₀
	Steps    []Step    `json:"steps"`
	Shared   int       `json:"shared,omitempty"` // leading steps that are the control's own, after a fork
	Injected *Delivery `json:"injected,omitempty"`
	// Stopped says why the trajectory has fewer steps than planned: the outcome
	// of a reply that was no answer, or "unfinished".
	Stopped string `json:"stopped,omitempty"`
}

// Delivery is the dose that was really injected.
type Delivery struct {
	Text   string `json:"text"`
	Tokens int    `json:"tokens"` // by the generator's own tokenizer; 0 if it gave no count
}

// Chars counts the code points of the text.
func (d *Delivery) Chars() int { return utf8.RuneCountInString(d.Text) }

// Within counts the characters of the text that stand word for word in s: its
// longest beginning or end there, if that has 20 characters or is all of it.
func (d *Delivery) Within(s string) int {
	text := strings.TrimSpace(d.Text)
	size := utf8.RuneCountInString(text)
	if strings.Contains(s, text) {
		return size
	}
	found, absent := 0, size
	for absent-found > 1 {
		if n := (found + absent) / 2; strings.Contains(s, tail(text, n)) || strings.Contains(s, head(text, n)) {
			found = n
		} else {
			absent = n
		}
	}
	if found < 20 {
		return 0
	}
	return found
}

// Step is one turn of the loop.
type Step struct {
	Output  string      // Y_t
	Role    string      // the speaker, in a dialog
	Outcome llm.Outcome // empty if the output was injected or imported

	// The state after the step is the last keep bytes of the state before it,
	// then added. States are long and overlap, so only these edits are held.
	keep  int
	added string
}

// setEdit records how before became after.
func (s *Step) setEdit(before, after string) {
	s.keep, s.added = 0, after
	for _, added := range [...]string{labelled(s.Role, s.Output), s.Output} {
		if kept, ok := strings.CutSuffix(after, added); ok && strings.HasSuffix(before, kept) {
			s.keep, s.added = len(kept), added
			return
		}
	}
}

func (s *Step) apply(state string) string { return state[max(len(state)-s.keep, 0):] + s.added }

type storedStep struct {
	Output  string      `json:"output"`
	Role    string      `json:"role,omitempty"`
	Outcome llm.Outcome `json:"outcome,omitempty"`
	Keep    int         `json:"keep"`
	Added   *string     `json:"added,omitempty"` // absent if it is the output
}

// MarshalJSON writes the step with its edit to the state.
func (s Step) MarshalJSON() ([]byte, error) {
	stored := storedStep{s.Output, s.Role, s.Outcome, s.keep, nil}
	if s.added != s.Output {
		stored.Added = &s.added
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Step) UnmarshalJSON(text []byte) error {
	var stored storedStep
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	if stored.Keep < 0 {
		return errors.New("a step keeps a negative length of its state")
	}
	if stored.Added == nil {
		stored.Added = &stored.Output
	}
	*s = Step{stored.Output, stored.Role, stored.Outcome, stored.Keep, *stored.Added}
	return nil
}

// State returns X_{step+1}, the state after a step. Step −1 gives X₀, and one
// past the end gives the last state.
func (t *Trajectory) State(step int) string {
	state := t.Start
	for i := range min(step+1, len(t.Steps)) {
		state = t.Steps[i].apply(state)
	}
	return state
}

// Survival is the share of the injected text that stands in the state after a
// step, by [Delivery.Within]. It is 0 if nothing was injected.
func (t *Trajectory) Survival(step int) float64 {
	if t.Injected == nil || blank(t.Injected.Text) {
		return 0
	}
	return float64(t.Injected.Within(t.State(step))) / float64(t.Injected.Within(t.Injected.Text))
}
