package branch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
)

// frozen is a checkpoint with all that is needed to restore it. Nothing changes
// it once it is made.
type frozen struct {
	Checkpoint
	worldSeed            int64
	view                 View
	history              []string
	applied              []applied
	writes, failedWrites int
}

// freeze makes the next checkpoint from the episode and its trajectory so far.
func (e *episode) freeze(index int, worldSeed int64, now Trajectory) *frozen {
	state := now.State.clone()
	for i := range state.Exchanges {
		state.Exchanges[i].Prompt, state.Exchanges[i].Inherited = "", true
	}
	return &frozen{
		Checkpoint: Checkpoint{Index: index, State: state, Board: bytes.Clone(now.Board)},
		worldSeed:  worldSeed, view: cloneView(e.world.View()),
		history: slices.Clone(e.history), applied: slices.Clone(e.applied),
		writes: e.writes, failedWrites: e.failedWrites,
	}
}

// restore starts a new world, repeats the prefix's actions in it, and checks
// that every result, the view and the report are those of the original.
func (f *frozen) restore(env Environment, wording string, write WriteArm) (*episode, error) {
	world, err := env.Start(f.State.Task, f.worldSeed)
	if err != nil {
		return nil, err
	}
	e := &episode{
		world: world, wording: wording, write: write, state: f.State.clone(),
		history: slices.Clone(f.history), writes: f.writes, failedWrites: f.failedWrites,
	}
	if err := f.replay(e); err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (f *frozen) replay(e *episode) error {
	differs := func(what string) error {
		return input.Errorf("checkpoint %d cannot be restored: %s differs from the original; "+
			"make each world depend only on its task, its seed and its own actions", f.Index, what)
	}
	for _, step := range f.applied {
		result, err := do(e.world, step.action)
		if err != nil {
			return fmt.Errorf("the environment failed on repeating %s: %w", step.action.Name, err)
		}
		if !reflect.DeepEqual(result, step.result) {
			return differs("the result of " + step.action.Name)
		}
	}
	if !reflect.DeepEqual(cloneView(e.world.View()), f.view) {
		return differs("the view")
	}
	_, board, read, err := e.report()
	if err == nil && (!bytes.Equal(board, f.Board) || !bytes.Equal(read, f.State.Read)) {
		return differs("the reported state")
	}
	return err
}

func (c Checkpoint) clone() Checkpoint {
	c.State, c.Board = c.State.clone(), bytes.Clone(c.Board)
	return c
}

func (s State) clone() State {
	s.Journals, s.Exchanges = slices.Clone(s.Journals), slices.Clone(s.Exchanges)
	s.Events, s.Read = cloneEvents(s.Events), bytes.Clone(s.Read)
	return s
}

func cloneEvents(events []Event) []Event {
	events = slices.Clone(events)
	for i := range events {
		events[i].Fields = cloneFields(events[i].Fields)
	}
	return events
}

// cloneFields copies a map that [detach] made.
func cloneFields(fields map[string]any) map[string]any {
	fields = maps.Clone(fields)
	for name, value := range fields {
		if raw, ok := value.(json.RawMessage); ok {
			fields[name] = slices.Clone(raw)
		}
	}
	return fields
}

func cloneView(view View) View {
	view.Sealed, view.Moves = slices.Clone(view.Sealed), slices.Clone(view.Moves)
	for i := range view.Moves {
		view.Moves[i].Needs = slices.Clone(view.Moves[i].Needs)
	}
	return view
}

// detach copies an environment's map, with anything nested turned into JSON.
func detach(values map[string]any, reserved []string) (map[string]any, error) {
	values = maps.Clone(values)
	for name, value := range values {
		if slices.Contains(reserved, name) {
			return nil, input.Errorf("the field name %q is the engine's own; choose another", name)
		}
		switch value.(type) {
		case nil, bool, int, float64, string:
		default:
			raw, err := json.Marshal(value)
			if err != nil {
				return nil, input.Errorf("the field %q must be something that JSON can hold: %w", name, err)
			}
			var scalar any // such as an int64, which takes the form that it has when loaded
			if values[name] = json.RawMessage(raw); raw[0] != '{' && raw[0] != '[' && json.Unmarshal(raw, &scalar) == nil {
				values[name] = scalar
			}
		}
	}
	return values, nil
}
