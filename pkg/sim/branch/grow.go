package branch

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/sim/branch/internal/reply"
)

const (
	factOutcome    = "outcome_met" // the verdict of an [Outcome] other than the environment's own
	factJudgeCalls = "judge_calls"
)

func (s *study) growBase(session *llm.Session, task string, number int) (b *grownBase, err error) {
	id, wording := baseID(task, number), number%s.wordings()
	world, err := s.Environment.Start(task, s.seed(id))
	if err != nil {
		return nil, err
	}
	e := newEpisode(world, task, s.wording(s.BaseCondition, wording))
	defer func() { err = errors.Join(err, e.close()) }()

	b = &grownBase{number: number}
	absorbing := false
	checkpoint := func() error {
		now, err := s.score(session, e)
		met, _ := now.Met()
		absorbing = absorbing || met
		f := e.freeze(len(b.checkpoints), s.seed(id), now)
		f.Absorbing = absorbing
		b.checkpoints, b.row.Checkpoints = append(b.checkpoints, f), append(b.row.Checkpoints, f.clone())
		return err
	}
	if err := checkpoint(); err != nil {
		return nil, err
	}
	if err := e.play(&s.Config, s.asker(session, e), checkpoint); err != nil {
		return nil, err
	}
	b.row.Trajectory, err = s.score(session, e)
	b.row.ID, b.row.Condition, b.row.Wording, b.row.Seed = id, s.BaseCondition, wording, s.seed(id)
	return b, err
}

func (s *study) growBranch(session *llm.Session, f fork) (row Branch, err error) {
	from, wording := f.base.checkpoints[f.checkpoint], (f.base.number+f.sample)%s.wordings()
	e, err := from.restore(s.Environment, s.wording(f.condition, wording), f.write)
	if err != nil {
		return row, err
	}
	defer func() { err = errors.Join(err, e.close()) }()
	e.state.Journals = f.journals()
	if err := e.play(&s.Config, s.asker(session, e), nil); err != nil {
		return row, err
	}

	row = Branch{
		Base: f.base.row.ID, Checkpoint: f.checkpoint, Journal: f.journal, Write: f.write, Sample: f.sample, Absorbing: from.Absorbing,
		SourceJournals: slices.Clone(from.State.Journals), PrefixJournals: f.journals(), PrefixEvents: cloneEvents(from.State.Events),
		PrefixRead: slices.Clone(from.State.Read), PrefixBoard: slices.Clone(from.Board),
	}
	if f.donor != nil {
		row.Donor, row.DonorSentence = f.donor.row.ID, row.PrefixJournals[f.checkpoint-1]
		row.DonorSameText = sameText(row.DonorSentence, row.SourceJournals[f.checkpoint-1])
		if met, known := f.donor.row.Met(); known {
			row.DonorMet = &met
		}
	}
	row.Trajectory, err = s.score(session, e)
	row.ID = f.id(!slices.Equal(s.WriteArms, []WriteArm{Available}))
	row.Condition, row.Wording, row.Seed = f.condition, wording, s.seed(f.unit())
	return row, err
}

// score describes the episode so far, with the verdict of the study's outcome.
func (s *study) score(session *llm.Session, e *episode) (Trajectory, error) {
	t, err := e.trajectory()
	if err != nil || s.rule == nil {
		return t, err
	}
	if len(t.State.Events) == 0 && s.Outcome.Func == nil {
		t.Facts[factOutcome] = false // nothing has been done yet
		return t, nil
	}
	var did []string
	for _, event := range t.State.Events {
		did = append(did, event.String())
	}
	t.Facts[factOutcome], err = s.rule.Decide(session, e.world.View().Question, strings.Join(did, "\n"), func() bool {
		own := t
		own.State, own.Board, own.Facts = t.State.clone(), slices.Clone(t.Board), cloneFields(t.Facts)
		return s.Outcome.Func(own)
	})
	if s.rule.Judged() {
		e.judged++
		t.Facts[factJudgeCalls] = e.judged
	}
	return t, err
}

var errNoObject = errors.New("no JSON object")

func (s *study) asker(session *llm.Session, e *episode) asker {
	return func(i int, prompt string, schema json.RawMessage) (Exchange, reply.Fields, error) {
		var fields reply.Fields
		call := llm.Call{
			Key: strconv.Itoa(i), Messages: llm.Prompt("", prompt), JSON: schema == nil, Schema: schema,
			Check: func(text string) error {
				var found bool
				if fields, found = reply.Object(text); !found {
					return errNoObject
				}
				return nil
			},
		}
		if s.dryRun {
			var err error
			if call.Placeholder, err = s.placeholder(e); err != nil {
				return Exchange{}, nil, err
			}
		}
		answer, err := session.Chat(call)
		exchange := Exchange{Seed: int64(session.Seed(call.Key)), Reply: answer.Text}
		if answer.Outcome != llm.OK {
			exchange.Problem, fields = string(answer.Outcome), nil
		}
		return exchange, fields, err
	}
}

// placeholder is a dry run's reply: a sentence of usual length, or the shape's next action.
func (s *study) placeholder(e *episode) (string, error) {
	fields := map[string]string{phaseJournal: "This stands in for a journal sentence of about the usual length, so that prompts grow as they would."}
	if e.state.Phase == phaseAction {
		fields = map[string]string{phaseAction: noop}
		if step := e.state.Step; step < len(s.Shape) {
			moves := menu(e.world.View(), Available)
			if !slices.ContainsFunc(moves, func(m Move) bool { return m.Name == s.Shape[step] }) {
				return "", input.Errorf("the base shape's %q is not a move at step %d; name the environment's moves, in upper case", s.Shape[step], step)
			}
			fields[phaseAction] = s.Shape[step]
			for _, name := range argumentNames(moves) {
				fields[name] = "placeholder"
			}
		}
	}
	text, err := json.Marshal(fields)
	return string(text), err
}
