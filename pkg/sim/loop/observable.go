package loop

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
)

const rollingSeparator = "\n<SEP>\n"

// observable is a view of a trajectory: the end of the state, the latest turn
// of both roles, or the last few outputs of one role or of any.
type observable struct {
	stateChars int
	pair       *Dialog
	outputs    int
	role       string
}

var (
	rollingForm  = regexp.MustCompile(`^rolling_(?:(.+)_)?k([1-9][0-9]{0,3})$`)
	lastTurnForm = regexp.MustCompile(`^last_(.+)_turn$`)
)

func (c *Config) observable(name string) (o observable, err error) {
	rolling, last := rollingForm.FindStringSubmatch(name), lastTurnForm.FindStringSubmatch(name)
	switch {
	case name == "context_tail":
		o.stateChars = c.TailChars
	case name == "context_full":
		o.stateChars = c.FullChars
	case name == "output":
		o.outputs = 1
	case name == "turn_pair" && c.Dialog != nil:
		o.pair = c.Dialog
	case rolling != nil:
		o.role = rolling[1]
		o.outputs, _ = strconv.Atoi(rolling[2]) // the pattern admits only digits
	case last != nil:
		o.role, o.outputs = last[1], 1
	default:
		return o, input.Errorf("unknown observable %.80q; use context_tail, context_full, output or rolling_k<N>, and in a dialog also turn_pair, last_<role>_turn or rolling_<role>_k<N>", name)
	}
	if o.role != "" && (c.Dialog == nil || !strings.EqualFold(o.role, c.Dialog.A.Name) && !strings.EqualFold(o.role, c.Dialog.B.Name)) {
		return o, input.Errorf("the observable %.80q names the role %.80q, which no dialog has; use a name from dialog.role_a or role_b", name, o.role)
	}
	return o, nil
}

// texts returns the observable's text at each step.
func (o observable) texts(t *Trajectory) []string {
	texts, state := make([]string, len(t.Steps)), t.Start
	for i := range t.Steps {
		switch {
		case o.stateChars > 0:
			state = t.Steps[i].apply(state)
			texts[i] = tail(state, o.stateChars)
		case o.pair != nil:
			a, b := o.pair.A.Name, o.pair.B.Name
			texts[i] = strings.TrimSpace(labelled(a, t.recent(i, a, 1)) + labelled(b, t.recent(i, b, 1)))
		default:
			texts[i] = t.recent(i, o.role, o.outputs)
		}
	}
	return texts
}

// recent joins the last n outputs of a role, or of any for "", up to a step.
// Until the role has spoken it is the initial condition.
func (t *Trajectory) recent(step int, role string, n int) string {
	var outputs []string
	for ; step >= 0 && len(outputs) < n; step-- {
		if s := t.Steps[step]; role == "" || strings.EqualFold(s.Role, role) {
			outputs = append(outputs, s.Output)
		}
	}
	if outputs == nil {
		return t.Initial
	}
	slices.Reverse(outputs)
	return strings.Join(outputs, rollingSeparator)
}

// longest estimates the most characters that the observable will hold, given
// those of the initial condition, of one output and of the largest dose.
func (o observable) longest(c *Config, initial, output, dose int) int {
	largest := max(initial, output, dose)
	switch {
	case o.pair != nil:
		return largest + output
	case o.stateChars == 0:
		return largest + (min(o.outputs, c.Steps)-1)*(output+len(rollingSeparator))
	}
	chars := min(o.stateChars, initial+c.Steps*output+dose)
	if c.Mode == "replace" {
		chars = min(chars, largest)
	}
	if c.MaxChars > 0 {
		chars = min(chars, c.MaxChars)
	}
	return chars
}
