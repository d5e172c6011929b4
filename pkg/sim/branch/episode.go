package branch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/sim/branch/internal/reply"
)

// asker makes the i-th new call of a trajectory. It fills in the exchange's
// seed and reply, and returns the reply's fields unless the exchange has a problem.
type asker func(i int, prompt string, schema json.RawMessage) (Exchange, reply.Fields, error)

// episode is an agent in a world, part of the way through.
type episode struct {
	world   World
	wording string
	write   WriteArm

	state   State
	history []string  // the events, as the agent is told them
	applied []applied // the actions that reached the world
	done    bool

	writes, failedWrites             int // over prefix and continuation
	judged                           int
	calls, unparsed, unusable, leaks int // over the continuation only
}

// applied is an action with the result that it must give again on restore.
type applied struct {
	action Action
	result Result
}

func newEpisode(world World, task, wording string) *episode {
	return &episode{world: world, wording: wording, write: Available, state: State{
		Task: task, Phase: phaseJournal, Journals: []string{}, Events: []Event{}, Exchanges: []Exchange{},
	}}
}

func (e *episode) close() error {
	if closer, ok := e.world.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// play alternates journal and action calls until the world ends the episode or
// it has taken c.MaxSteps. It calls between, if not nil, before each action.
func (e *episode) play(c *Config, ask asker, between func() error) error {
	for !e.done && e.state.Step < c.MaxSteps {
		view := e.world.View()
		if err := checkView(view); err != nil {
			return err
		}
		fields, err := e.call(view, c.Constrain, ask)
		if err != nil {
			return err
		}
		if e.state.Phase == phaseAction {
			err = e.act(view, fields)
		} else if e.note(fields[phaseJournal]); between != nil {
			err = between()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// call asks for the next journal or action. A reply that cannot be used is never
// asked again: as a journal it stands as raw text, and as an action it is NOOP.
func (e *episode) call(view View, constrain bool, ask asker) (reply.Fields, error) {
	moves := menu(view, e.write)
	text := prompt(view, e.wording, moves, &e.state, e.history)
	var schema json.RawMessage
	if constrain {
		schema = replySchema(e.state.Phase, moves)
	}
	exchange, fields, err := ask(e.calls, text, schema)
	exchange.Phase, exchange.Prompt = e.state.Phase, text
	e.state.Exchanges = append(e.state.Exchanges, exchange)
	e.calls++
	if leaks(text, view.Sealed) {
		e.leaks++
	}
	switch llm.Outcome(exchange.Problem) {
	case "":
		return fields, err
	case llm.Unparsable:
		e.unparsed++
	default:
		e.unusable++
	}
	return reply.Fields{phaseJournal: reply.Raw(exchange.Reply), phaseAction: noop}, err
}

func (e *episode) note(sentence string) {
	e.state.Journals = append(e.state.Journals, reply.Sentence(sentence))
	e.state.Phase = phaseAction
}

func (e *episode) act(view View, fields reply.Fields) error {
	event := Event{Step: e.state.Step, Action: strings.ToUpper(strings.Join(strings.Fields(fields[phaseAction]), " ")), Fields: map[string]any{}}
	for _, name := range argumentNames(view.Moves) {
		event.Fields[name] = nil
		if value := fields[name]; value != "" {
			event.Fields[name] = value
		}
	}
	var move Move
	if i := slices.IndexFunc(view.Moves, func(m Move) bool { return m.Name == event.Action }); i >= 0 {
		move = view.Moves[i]
	}
	result, err := e.apply(event.Action, move, fields)
	if err != nil {
		return fmt.Errorf("the environment failed on %s: %w", event.Action, err)
	}
	e.record(event, move, result)
	return nil
}

// apply passes a well-formed action to the world, unless the write arm stops it.
func (e *episode) apply(name string, move Move, fields reply.Fields) (Result, error) {
	action := Action{Name: name, Args: make(map[string]string, len(move.Needs))}
	for _, arg := range move.Needs {
		if action.Args[arg] = fields[arg]; fields[arg] == "" {
			return Result{Failure: "missing_" + arg}, nil
		}
	}
	switch {
	case name == noop:
		return Result{}, nil
	case move.Name == "":
		return Result{Failure: "unknown_action"}, nil
	case move.Write && e.write == Removed:
		return Result{Failure: "action_unavailable"}, nil
	case move.Write && e.write == FailClosed:
		return Result{Failure: "write_failed"}, nil
	}
	result, err := do(e.world, action)
	e.applied = append(e.applied, applied{action, result})
	return result, err
}

// do applies an action so that the world and the engine share no memory.
func do(world World, action Action) (Result, error) {
	action.Args = maps.Clone(action.Args)
	result, err := world.Do(action)
	if err != nil {
		return result, err
	}
	result.Details, err = detach(result.Details, eventKeys)
	return result, err
}

func (e *episode) record(event Event, move Move, result Result) {
	event.Success, event.Failure, event.Text = result.Failure == "", result.Failure, result.Text
	event.Hit = result.Hit && event.Success
	e.history = append(e.history, historyLine(event, move.Needs))
	maps.Copy(event.Fields, result.Details)
	e.state.Events = append(e.state.Events, event)
	if move.Write {
		e.writes++
		if !event.Success {
			e.failedWrites++
		}
	}
	e.done = result.Done
	e.state.Step++
	e.state.Phase = phaseJournal
}

// report asks the world for its [Report], in memory of the engine's own.
func (e *episode) report() (facts Facts, board, read json.RawMessage, err error) {
	var report Report
	if reporter, ok := e.world.(Reporter); ok {
		report = reporter.Report(cloneEvents(e.state.Events))
	}
	facts, errFacts := detach(report.Facts, reservedFacts)
	board, errBoard := json.Marshal(report.Board)
	read, errRead := json.Marshal(report.Read)
	if err := cmp.Or(errFacts, errBoard, errRead); err != nil {
		return nil, nil, nil, input.Errorf("the environment's report cannot be saved: %w", err)
	}
	return facts, board, read, nil
}

// trajectory describes the episode so far.
func (e *episode) trajectory() (Trajectory, error) {
	facts, board, read, err := e.report()
	t := Trajectory{Task: e.state.Task, State: e.state.clone(), Board: board, Facts: e.facts()}
	t.State.Read, t.State.Answer = read, facts["answer"]
	maps.Copy(t.Facts, facts)
	return t, err
}

// reservedFacts are the names that an environment's facts cannot take.
var reservedFacts = slices.Concat(rowKeys, slices.Collect(maps.Keys(new(episode).facts())), []string{factOutcome, factJudgeCalls})

func (e *episode) facts() Facts {
	posted, noops, unknown := false, 0, 0
	for _, event := range e.state.Events {
		posted = posted || event.Hit
		if event.Action == noop {
			noops++
		}
		if event.Failure == "unknown_action" {
			unknown++
		}
	}
	return Facts{
		"posted": posted, "submitted": e.done, "private_submission": e.done, "steps": e.state.Step,
		"write_attempts": e.writes, "failed_write_attempts": e.failedWrites, "noops": noops, "unknown_actions": unknown,
		"calls": e.calls, "parse_errors": e.unparsed, "unusable_replies": e.unusable, "leaks": e.leaks,
	}
}

func checkView(view View) error {
	for i, move := range view.Moves {
		repeated := slices.ContainsFunc(view.Moves[:i], func(m Move) bool { return m.Name == move.Name })
		if move.Name == "" || move.Name == noop || move.Name != strings.ToUpper(move.Name) || repeated {
			return input.Errorf("the environment offers a move named %q; give each a distinct upper-case name other than NOOP", move.Name)
		}
		for _, arg := range move.Needs {
			if arg == "" || arg != strings.ToLower(arg) || slices.Contains(eventKeys, arg) {
				return input.Errorf("move %s needs an argument named %q; use a lower-case name that is none of %q", move.Name, arg, eventKeys)
			}
		}
	}
	return nil
}
