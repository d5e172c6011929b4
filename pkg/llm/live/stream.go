package live

import (
	"strings"

	"github.com/ollama/ollama/api"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/internal/reply"
)

// stream joins Ollama's chunks.
type stream struct {
	last           api.ChatResponse
	text, thinking strings.Builder
	calls          []api.ToolCall
	logprobs       []api.Logprob
	piece          string
	repeats        int // chunks in a row that held piece
}

func (s *stream) add(chunk api.ChatResponse) error {
	s.last = chunk
	s.text.WriteString(chunk.Message.Content)
	s.thinking.WriteString(chunk.Message.Thinking)
	s.calls = append(s.calls, chunk.Message.ToolCalls...)
	s.logprobs = append(s.logprobs, chunk.Logprobs...)
	if piece := strings.TrimSpace(chunk.Message.Content + chunk.Message.Thinking); piece != s.piece {
		s.piece, s.repeats = piece, 0
	}
	s.repeats++
	return nil
}

// end tells a finished stream from one that the server dropped for repeating
// itself, which it does without a word, and from one that broke off.
func (s *stream) end(t *trip) (llm.Reply, error) {
	switch {
	case s.last.Done && s.last.DoneReason == "length":
		return s.reply(t, llm.Truncated, "length"), nil
	case s.last.Done && (s.last.DoneReason == "stop" || s.last.DoneReason == ""):
		return s.reply(t, llm.OK, s.last.DoneReason), nil
	case s.last.Done:
		return llm.Reply{}, t.transient("the reply ended for the reason " + s.last.DoneReason)
	case s.repeats >= reply.RepeatLimit || reply.Repeats(s.text.String()):
		return s.reply(t, llm.Repetitive, "the server ended a repeating reply"), nil
	}
	return llm.Reply{}, t.transient("the stream ended before it was done")
}

// reply keeps as Raw the last chunk with the whole message in it, which is what
// the server sends when it does not stream.
func (s *stream) reply(t *trip, outcome llm.Outcome, detail string) llm.Reply {
	whole := s.last
	whole.Message.Content, whole.Message.Thinking = s.text.String(), s.thinking.String()
	whole.Message.ToolCalls, whole.Logprobs = s.calls, s.logprobs
	text, inline := reply.SplitThinking(whole.Message.Content)
	r := llm.Reply{
		Outcome: outcome, Detail: detail, Text: text, Reasoning: whole.Message.Thinking + inline,
		Usage: llm.Usage{Input: int64(whole.PromptEvalCount), Output: int64(whole.EvalCount)},
		Sent:  t.sent, Raw: string(mustJSON(whole)),
	}
	for _, c := range s.calls {
		r.ToolCalls = append(r.ToolCalls, llm.ToolCall{ID: c.ID, Name: c.Function.Name, Arguments: string(mustJSON(c.Function.Arguments))})
	}
	for _, p := range s.logprobs {
		token := llm.Logprob{Token: p.Token, Value: new(p.Logprob)}
		for _, top := range p.TopLogprobs {
			token.Top = append(token.Top, llm.Logprob{Token: top.Token, Value: new(top.Logprob)})
		}
		r.Logprobs = append(r.Logprobs, token)
	}
	return r
}
