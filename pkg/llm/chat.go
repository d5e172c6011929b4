package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/seed"
	"github.com/agentdyn/agentdyn/pkg/llm/internal/growth"
)

// Call is one question to a model.
type Call struct {
	// Key names the call within its unit, such as "step/7". A key always stands
	// for the same request; asking it again returns the same reply.
	Key      string
	Role     string // default ModelRole
	Messages []Message
	Tools    []Tool

	JSON      bool            // ask for a JSON object
	Schema    json.RawMessage // ask for JSON that fits this schema
	MaxTokens int             // replaces the endpoint's

	// Check parses a whole reply, fresh or stored; an error makes it
	// [Unparsable]. If nil, the reply is checked against Schema or JSON.
	Check func(text string) error

	// Placeholder is the reply in a dry run. Give one that parses, and that
	// takes the unit down its longest path. The default is max_tokens of filler.
	Placeholder string
}

// exchange is a key that a session has asked.
type exchange struct {
	request string // its fingerprint
	once    sync.Once
	reply   Reply
	err     error
}

// Chat returns the stored reply to c, or gets one and stores it. A bad reply is
// not an error: see [Reply.Outcome]. Sent and Raw stay in the journal.
func (s *Session) Chat(c Call) (Reply, error) {
	reply, err := s.chat(&c)
	if err != nil {
		return Reply{}, s.fail(err)
	}
	return reply, nil
}

// ChatAll makes the calls concurrently and returns their replies in order.
func (s *Session) ChatAll(calls []Call) ([]Reply, error) {
	replies, errs := make([]Reply, len(calls)), make([]error, len(calls))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(calls), s.runner.workers()) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(calls); i = int(next.Add(1)) - 1 {
				if replies[i], errs[i] = s.Chat(calls[i]); errs[i] != nil {
					next.Store(int64(len(calls)))
				}
			}
		})
	}
	workers.Wait()
	return replies, cmp.Or(errs...)
}

func (s *Session) chat(c *Call) (Reply, error) {
	ro, err := s.role(cmp.Or(c.Role, ModelRole), false)
	if err != nil {
		return Reply{}, err
	}
	if c.Key == "" || len(c.Messages) == 0 || c.MaxTokens < 0 {
		return Reply{}, input.Errorf("%s: a call needs a Key, Messages, and MaxTokens of 0 or more", s.id)
	}
	req := s.request(ro, c)
	text, err := json.Marshal(req)
	if err != nil {
		return Reply{}, input.Errorf("%s: the schema or a tool's parameters are not JSON: %w", req.ID, err)
	}
	x, same := s.exchange(c.Key, ro.name+fingerprint(text))
	if !same {
		return Reply{}, input.Errorf("%s names two different requests; give each its own key", req.ID)
	}
	first := false
	x.once.Do(func() {
		first = true
		x.reply, x.err = s.answer(ro, c, req, text)
		x.reply.Sent, x.reply.Raw = nil, ""
	})
	if first || x.err != nil {
		return x.reply, x.err
	}
	return c.judge(x.reply), nil
}

// Seed returns the sampling seed that the call with this key is sent with.
func (s *Session) Seed(key string) int {
	return 1 + int(seed.Derive(s.runner.manifest.Seed, "call", s.id+"/"+key)%(1<<31-1))
}

func (s *Session) request(ro *role, c *Call) *Request {
	req := &Request{
		ID: s.id + "/" + c.Key, Seed: s.Seed(c.Key),
		Sampling: ro.endpoint.Sampling, JSON: c.JSON, Schema: c.Schema, Tools: c.Tools, Messages: c.Messages,
	}
	req.Sampling.MaxTokens = cmp.Or(c.MaxTokens, req.Sampling.MaxTokens)
	return req
}

func (s *Session) exchange(key, request string) (x *exchange, same bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asked == nil {
		s.asked = map[string]*exchange{}
	}
	if s.asked[key] == nil {
		s.asked[key] = &exchange{request: request}
	}
	return s.asked[key], s.asked[key].request == request
}

// answer gets the reply to req, whose JSON form is text, from the journal or the model.
func (s *Session) answer(ro *role, c *Call, req *Request, text []byte) (Reply, error) {
	r := s.runner
	r.noticeGreedyReplicate(ro, req)
	rec, found, err := r.archive.find(addressOf(kindChat, req.ID))
	if err != nil {
		return Reply{}, err
	}
	if found {
		err := rec.sameRequest(ro.name, text)
		if err == nil {
			r.reused.Add(1)
			rec.Reply.Usage = rec.Usage
			return c.judge(*rec.Reply), nil
		}
		if !r.opt.DryRun || !s.sent.Load() { // a placeholder changes the prompts after it
			return Reply{}, input.Errorf("%s is stored in %s with another request: %w; undo the change, or choose another folder", req.ID, r.opt.Dir, err)
		}
	}
	if r.opt.replays() {
		return Reply{}, s.notRecorded(req.ID)
	}
	s.sent.Store(true)
	if r.opt.DryRun {
		reply := placeholder(c, req)
		r.ledger.count(&record{Kind: kindChat, Role: ro.name, Usage: reply.Usage})
		return c.judge(reply), nil
	}
	return r.ask(ro, c, req)
}

func (rec *record) sameRequest(role string, request []byte) error {
	if rec.Role != role {
		return fmt.Errorf("its role was %q and is now %q", rec.Role, role)
	}
	stored, err := json.Marshal(rec.Request)
	if err != nil || string(stored) == string(request) {
		return err
	}
	return growth.Rules{}.Check(stored, request)
}

// templateTokens bounds what a chat template adds to a request and to each of its messages.
const templateTokens, turnTokens = 64, 8

func (r *Runner) ask(ro *role, c *Call, req *Request) (Reply, error) {
	rec := ro.record(kindChat, req.ID)
	rec.Request = req
	// No token is shorter than a byte.
	worst := Usage{Input: int64(req.size() + templateTokens + turnTokens*len(req.Messages)), Output: int64(req.Sampling.MaxTokens)}
	err := r.send(ro, rec, worst, func(ctx context.Context) error {
		reply, err := ro.model.Chat(ctx, *req)
		switch {
		case errors.Is(err, ErrOverflow) && ro.endpoint.OnOverflow == "record":
			reply = Reply{Outcome: Overflow, Detail: err.Error()}
		case errors.Is(err, ErrOverflow):
			return input.Errorf("%w; shorten the prompt, raise %s.context, or set on_overflow: record", err, ro.name)
		case err != nil:
			return err
		case reply.Usage == Usage{}:
			reply.Usage = Usage{estimateTokens(req.size()), estimateTokens(len(reply.Text) + len(reply.Reasoning)), true}
		}
		reply = c.judge(tidy(reply))
		rec.Reply, rec.Usage = &reply, reply.Usage
		return nil
	})
	if err != nil {
		return Reply{}, err
	}
	return *rec.Reply, nil
}

// noticeGreedyReplicate warns when one prompt is asked twice at temperature 0.
func (r *Runner) noticeGreedyReplicate(ro *role, req *Request) {
	const remembered = 4096
	if req.Sampling.Temperature != 0 || req.Sampling.MaxTokens == 1 || ro.info.Synthetic || ro.name != ModelRole {
		return
	}
	key := addressOf(fmt.Sprint(req.Messages))
	r.mu.Lock()
	seen := r.greedy[key]
	if len(r.greedy) < remembered {
		r.greedy[key] = true
	}
	r.mu.Unlock()
	if seen {
		r.warn("one prompt was asked more than once at temperature 0, which ignores the seed: such replicates are not independent draws")
	}
}
