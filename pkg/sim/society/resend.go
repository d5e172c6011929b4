package society

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/llm"
)

// Resent is one recorded context, answered twice more by one model.
type Resent struct {
	Origin, Responder string // the model whose society made the context, and the one that answers
	Input             Input
	Question, Mode    string
	// Own is the agent's opinion in the context. Full is the reply to the context
	// as recorded, and Bare the reply with bare stances for messages; 0 is a failed reply.
	Own, Full, Bare int8
}

// Resend is the collection for the message intervention, which
// transfer.Messages analyses. From each backend, input and statement of a
// campaign it draws up to perStatement contexts that hold a message. Every model
// that c names answers each twice: as recorded, and with the opinions
// fixed and every message replaced by "I agree." or "I disagree.".
//
// c gives the endpoints and the budget; the prompts follow the campaign. opt.Dir
// is a folder of its own, in which perStatement may later be raised.
func Resend(ctx context.Context, c Config, campaign *Campaign, perStatement int, opt llm.Options) ([]Resent, llm.Report, error) {
	c, err := Resolve(c)
	if err != nil {
		return nil, llm.Report{}, err
	}
	if campaign == nil || perStatement < 1 {
		return nil, llm.Report{}, input.Errorf("cannot resend %d contexts per statement; give a campaign, and 1 or more", perStatement)
	}
	contexts := campaign.contexts(perStatement)
	if len(contexts) == 0 {
		return nil, llm.Report{}, input.Errorf("the campaign has no context with a message; collect complete episodes of 2 rounds or more")
	}
	units, results := make([]llm.Unit, len(contexts)), make([][]Resent, len(contexts))
	for k := range contexts {
		units[k].ID = contexts[k].id
	}
	models := c.endpoints()
	maps.Copy(models, c.Backends)
	spec := llm.Spec{
		Method: "society messages", Seed: c.Seed, Budget: c.Budget, Models: models,
		Config: map[string]int{"contexts": perStatement}, Grow: []string{"contexts"},
	}
	report, err := llm.Run(ctx, spec, opt, func(r *llm.Runner) error {
		_, err := r.Each("contexts", units, func(s *llm.Session, k int) (err error) {
			results[k], err = contexts[k].resend(s, &campaign.Config, slices.Sorted(maps.Keys(models)))
			return err
		})
		return err
	})
	if err != nil || opt.DryRun {
		return nil, report, err
	}
	all, responders := slices.Concat(results...), &Campaign{Config: c, Report: report}
	for k := range all {
		all[k].Responder = responders.label(all[k].Responder)
	}
	return all, report, nil
}

// recalled is one agent's situation in one round of a conversation.
type recalled struct {
	id           string
	order        uint64
	from         *Conversation
	round, agent int
}

// contexts takes the first of each group in a seeded order, so that more extend fewer.
func (c *Campaign) contexts(perStatement int) (chosen []recalled) {
	groups := map[string][]recalled{}
	for k := range c.Conversations {
		v := &c.Conversations[k]
		if !v.counts() || !v.Complete() {
			continue
		}
		for at := v.Agents; at < v.Rounds*v.Agents; at++ {
			r := recalled{from: v, round: at / v.Agents, agent: at % v.Agents}
			if s := v.Situation(r.round, r.agent); s.String() != s.bare().String() {
				r.id = fmt.Sprintf("%s/%d/%d", v.ID, r.round, r.agent)
				r.order = seed.Derive(c.Config.Seed, "context", r.id)
				groups[v.Model+"\n"+v.Question] = append(groups[v.Model+"\n"+v.Question], r)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		group := slices.SortedFunc(slices.Values(groups[key]), func(a, b recalled) int { return cmp.Compare(a.order, b.order) })
		chosen = append(chosen, group[:min(perStatement, len(group))]...)
	}
	return chosen
}

func (r recalled) resend(s *llm.Session, c *Config, responders []string) (all []Resent, err error) {
	v, full := r.from, r.from.Situation(r.round, r.agent)
	for _, name := range responders {
		replies, err := s.ChatAll([]llm.Call{c.call(name+"/full", name, full), c.call(name+"/bare", name, full.bare())})
		if err != nil {
			return nil, err
		}
		asRecorded, _ := vote(replies[0])
		bare, _ := vote(replies[1])
		all = append(all, Resent{Backend(&v.Episode), name, v.Input, v.Question, v.Mode, full.Own.Opinion, asRecorded.Opinion, bare.Opinion})
	}
	return all, nil
}

// bare replaces each message by the stance alone.
func (s Situation) bare() Situation {
	strip := func(v *Voice) {
		if v.Message != "" {
			v.Message = bareStance(v.Opinion)
		}
	}
	s.Senders = slices.Clone(s.Senders)
	for k := range s.Senders {
		strip(&s.Senders[k])
	}
	strip(&s.Own)
	return s
}
