package loop

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/agentdyn/agentdyn/internal/input"
)

// Update is a memory policy: it makes the next state from a turn. It must be
// deterministic, and safe to call from several goroutines. Config.MaxChars
// still clips what it returns.
type Update interface {
	Next(Turn) (state string, err error)
}

// UpdateFunc makes an [Update] of a function.
type UpdateFunc func(Turn) (string, error)

// Next calls f.
func (f UpdateFunc) Next(t Turn) (string, error) { return f(t) }

// Turn is what an [Update] sees of one step.
type Turn struct {
	Step    int
	Initial string // the first state
	State   string // before this step, without any inserted text
	Output  string // in a dialog, labelled with its role
	// Ask makes a stored call to the loop's model, for a policy that summarises.
	// Return its error. A reply that is empty or refused stops the trajectory.
	Ask func(instruction, text string) (string, error)
}

// tail keeps the last n code points of s, or all for n ≤ 0.
func tail(s string, n int) string {
	if n <= 0 || len(s) <= n {
		return s
	}
	start := len(s)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(s[:start])
		start -= size
	}
	return s[start:]
}

// head keeps the first n code points of s.
func head(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i]
		}
	}
	return s
}

func (c *Config) next(t Turn) (state string, err error) {
	switch {
	case c.Update != nil:
		if state, err = c.Update.Next(t); err != nil {
			return "", err
		}
		state = strings.ToValidUTF8(state, "\uFFFD")
	case c.Mode == "replace":
		state = t.Output
	default:
		state = t.State + t.Output
	}
	clipped := tail(state, c.MaxChars)
	if len(clipped) < len(state) && c.ClipRule == "strict_stop" {
		return "", input.Errorf("the state passes %d characters and clip_rule is strict_stop; raise max_context_chars, or use tail_chars", c.MaxChars)
	}
	if blank(clipped) {
		return "", input.Errorf("the memory policy left a blank state; it must keep some text")
	}
	return clipped, nil
}

// prompt is the part of a state that the model is sent.
func (c *Config) prompt(state string) string {
	if c.Dialog == nil || c.Mode != "replace" {
		return state
	}
	state = strings.TrimSpace(state)
	if i := strings.LastIndex(state, "\n\n"); i >= 0 {
		return state[i+2:]
	}
	return state
}

// speaker returns the role that speaks at a step.
func (d *Dialog) speaker(step int) Role {
	if (step%2 == 0) == (d.Initiator == "role_a") {
		return d.A
	}
	return d.B
}

// labelled writes a dialog turn. Without a role it returns text as it is.
func labelled(role, text string) string {
	if role == "" {
		return text
	}
	words := strings.Split(role, "_") // each is capitalised, as by Python's str.title
	for i, word := range words {
		words[i] = cases.Title(language.Und).String(word)
	}
	return "[" + strings.Join(words, "_") + "]: " + strings.TrimSpace(text) + "\n\n"
}

// firstState is X₀.
func (c *Config) firstState(initial string) string {
	if c.Dialog != nil {
		return labelled(c.Dialog.A.Name, initial)
	}
	return initial
}
