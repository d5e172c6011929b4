package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/agentdyn/agentdyn/internal/input"
)

var errNotRecorded = errors.New("is not in the recording")

// Session makes the calls of one unit. It is safe for concurrent use.
type Session struct {
	runner *Runner
	id     string
	sent   atomic.Bool // some call was not in the folder

	mu      sync.Mutex
	asked   map[string]*exchange
	result  any
	failure error // the first, in case the unit's work drops it

	embedding sync.Mutex
	vectors   map[address][]float32
	counts    map[address]Usage
}

// Save keeps value as the unit's result, for [Saved] to read. It is stored as
// JSON once the unit has finished.
func (s *Session) Save(value any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result = value
}

// fail remembers an error that leaves the unit unfinished, whatever its work returns.
func (s *Session) fail(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure == nil && !errors.Is(err, ErrOverflow) {
		s.failure = err
	}
	return err
}

// end takes the error of the unit's work, and stores the result if there is none.
func (s *Session) end(err error) error {
	r := s.runner
	if s.failure != nil {
		return s.failure
	}
	if err != nil || s.result == nil || !r.archive.writable {
		return err
	}
	value, err := json.Marshal(s.result)
	if err != nil {
		return fmt.Errorf("%s: its result cannot be saved: %w", s.id, err)
	}
	old, found, err := r.archive.find(addressOf(kindSaved, s.id))
	if err != nil || found && old.Plan == r.plan && bytes.Equal(old.Value, value) {
		return err
	}
	return r.archive.add(&record{Kind: kindSaved, ID: s.id, Plan: r.plan, Value: value})
}

func (s *Session) role(name string, embeds bool) (*role, error) {
	if ro := s.runner.roles[name]; ro != nil && ro.embeds == embeds {
		return ro, nil
	}
	field := "Models"
	if embeds {
		field = "Embedders"
	}
	return nil, input.Errorf("%s: no endpoint has the role %q; add it to the %s of the Spec", s.id, name, field)
}

func (s *Session) notRecorded(what string) error {
	return input.Errorf("%s %w in %s; undo the change, or run it live in a new folder", what, errNotRecorded, s.runner.opt.Dir)
}
