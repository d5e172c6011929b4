package llm

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/agentdyn/agentdyn/pkg/llm/internal/reply"
	"github.com/agentdyn/agentdyn/pkg/llm/internal/schema"
)

// Outcome says what kind of reply a call got. Every kind is stored, counted
// and never asked again.
type Outcome string

// The outcomes. A [Model] may leave the outcome empty, which means OK.
const (
	OK         Outcome = "ok"
	Truncated  Outcome = "truncated"  // reached max_tokens or the end of the context
	Empty      Outcome = "empty"      // no text and no tool call, even if reasoning used up the limit
	Refused    Outcome = "refused"    // by the model or a content filter
	Repetitive Outcome = "repetitive" // cut off while repeating one short piece
	Unparsable Outcome = "unparsable" // failed the call's Check, Schema or JSON
	Overflow   Outcome = "overflow"   // the prompt did not fit, under on_overflow: record
)

var outcomes = []Outcome{OK, Truncated, Empty, Refused, Repetitive, Unparsable, Overflow}

// tidy gives a fresh reply the form in which the journal will return it, and
// finds the outcomes that show in the text.
func tidy(r Reply) Reply {
	for _, s := range []*string{&r.Text, &r.Reasoning, &r.Detail} {
		*s = strings.ToValidUTF8(*s, "\uFFFD")
	}
	r.Outcome = cmp.Or(r.Outcome, OK)
	blank := strings.TrimSpace(r.Text) == "" && len(r.ToolCalls) == 0
	switch {
	case blank && (r.Outcome == OK || r.Outcome == Truncated):
		r.Outcome = Empty
	case r.Outcome == Truncated && reply.Repeats(r.Text):
		r.Outcome = Repetitive
	}
	return r
}

// judge applies the call's parser to a whole reply, fresh or stored.
func (c *Call) judge(r Reply) Reply {
	if r.Outcome != OK && r.Outcome != Unparsable {
		return r
	}
	var err error
	switch {
	case c.Check != nil:
		err = c.Check(r.Text)
	case len(r.ToolCalls) > 0: // the tool call is the answer
	case c.Schema != nil:
		err = schema.Validate(c.Schema, r.Text)
	case c.JSON:
		err = schema.Validate(json.RawMessage(`{"type":"object"}`), r.Text)
	default:
		return r
	}
	if err != nil {
		r.Outcome, r.Detail = Unparsable, err.Error()
	} else if r.Outcome == Unparsable {
		r.Outcome, r.Detail = OK, ""
	}
	return r
}
