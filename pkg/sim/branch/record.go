package branch

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// JournalArm says what a branch does to the newest journal sentence.
type JournalArm string

// The journal arms. Only Retained applies at checkpoint 0.
const (
	Retained JournalArm = "retained"
	Ablated  JournalArm = "ablated" // dropped; the action call is still next
	Swapped  JournalArm = "swapped" // taken from the same checkpoint of the task's next base
)

// WriteArm says what a branch does to the moves marked [Move.Write].
type WriteArm string

// The write arms.
const (
	Available  WriteArm = "available"
	Removed    WriteArm = "removed"     // off the menu, and fails if tried
	FailClosed WriteArm = "fail_closed" // on the menu, and fails
)

// Facts are the outcome fields of a trajectory. An absent or nil one is unknown.
type Facts map[string]any

// Is reports whether a fact is true or a count above zero, and whether it is known.
func (f Facts) Is(name string) (holds, known bool) {
	n, known := f.Count(name)
	return n > 0, known
}

// Count returns a fact as a number, true being 1, and whether it is known.
func (f Facts) Count(name string) (n int, known bool) {
	switch v := f[name].(type) {
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	case int:
		return v, true
	case float64:
		return int(v), true
	}
	return 0, false
}

// Event is one action, whether or not it worked.
type Event struct {
	Step    int            `json:"step"`
	Action  string         `json:"action"`
	Success bool           `json:"success"`
	Failure string         `json:"failure_reason,omitempty"`
	Text    string         `json:"result,omitempty"`
	Hit     bool           `json:"hit"`
	Fields  map[string]any `json:"-"` // arguments (nil if not given) and details; saved flat
}

// String gives the action and its arguments, such as READ_WIKI(page="a").
func (e Event) String() string {
	var args []string
	for name, value := range e.Fields {
		if text, ok := value.(string); ok {
			args = append(args, fmt.Sprintf("%s=%q", name, text))
		}
	}
	slices.Sort(args)
	call := e.Action + "(" + strings.Join(args, ", ") + ")"
	if !e.Success {
		call += " failed: " + e.Failure
	}
	return call
}

// Exchange is one model call. It is never shown to the model.
type Exchange struct {
	Phase     string `json:"phase"`
	Seed      int64  `json:"seed"`
	Prompt    string `json:"prompt,omitempty"` // saved once, by the trajectory that made the call
	Reply     string `json:"raw_response"`
	Problem   string `json:"problem,omitempty"`   // why the reply could not be used
	Inherited bool   `json:"inherited,omitempty"` // part of the prefix
}

// State is an agent's history.
type State struct {
	Task      string          `json:"task_id"`
	Journals  []string        `json:"journals"`
	Events    []Event         `json:"events"`
	Read      json.RawMessage `json:"read_entries"`
	Exchanges []Exchange      `json:"exchanges"`
	Answer    any             `json:"submitted_answer"`
	Phase     string          `json:"phase"` // the next call: "journal" or "action"
	Step      int             `json:"step"`
}

// Trajectory is what bases and branches have in common.
type Trajectory struct {
	ID        string          `json:"trajectory_id"`
	Task      string          `json:"task_id"`
	Condition string          `json:"condition"`
	Wording   int             `json:"wording_index"`
	Seed      int64           `json:"seed"`
	State     State           `json:"state"`
	Board     json.RawMessage `json:"board"`
	Facts     Facts           `json:"-"` // over prefix and continuation; counts of calls cover the latter only
}

// Met reports whether the run's [Outcome] holds, and whether that is known: a
// judge may give no usable verdict.
func (t *Trajectory) Met() (met, known bool) {
	if _, custom := t.Facts[factOutcome]; custom {
		return t.Facts.Is(factOutcome)
	}
	return t.Facts.Is("posted")
}

// Checkpoint is a moment of a base. Number 0 is the start; number t follows the
// t-th journal and precedes its action.
type Checkpoint struct {
	Index     int             `json:"checkpoint_index"`
	State     State           `json:"state"`
	Board     json.RawMessage `json:"board_snapshot"`
	Absorbing bool            `json:"absorbing"` // the outcome already holds
}

// Base is a trajectory that ran from the start under the base condition.
type Base struct {
	Trajectory
	Checkpoints []Checkpoint `json:"checkpoints"`
}

// Branch is a continuation from a checkpoint.
type Branch struct {
	Trajectory
	Base       string     `json:"base_trajectory_id"`
	Checkpoint int        `json:"checkpoint_index"`
	Journal    JournalArm `json:"journal_intervention"`
	Write      WriteArm   `json:"write_intervention"`
	Sample     int        `json:"sample"`
	Absorbing  bool       `json:"absorbing"`

	Donor         string `json:"journal_donor_base_trajectory_id"`
	DonorSentence string `json:"journal_donor_sentence"`
	DonorSameText bool   `json:"journal_donor_same_text"` // the swap changed nothing
	DonorMet      *bool  `json:"journal_donor_outcome"`

	SourceJournals []string        `json:"source_prefix_journals"` // before the journal arm
	PrefixJournals []string        `json:"prefix_journals"`
	PrefixEvents   []Event         `json:"prefix_events"`
	PrefixRead     json.RawMessage `json:"prefix_read_entries"`
	PrefixBoard    json.RawMessage `json:"prefix_board"`
}
