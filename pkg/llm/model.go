package llm

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// Model answers chat requests. It is called from as many goroutines as its
// endpoint's concurrency allows. An error stops the run, unless it is a
// [TransientError] or wraps [ErrOverflow].
type Model interface {
	// Describe checks that the model can be used and says what it is.
	Describe(ctx context.Context) (Info, error)
	Chat(ctx context.Context, req Request) (Reply, error)
}

// Embedder turns texts into vectors, one per text and in their order. A text
// that is too long gives [ErrOverflow]; it is never cut.
type Embedder interface {
	Describe(ctx context.Context) (Info, error)
	Embed(ctx context.Context, texts []string) ([][]float32, Usage, error)
}

// Client is a connection that serves as either kind of model.
type Client interface {
	Model
	Embedder
}

// Info identifies a model. A run refuses to go on under another name or digest.
type Info struct {
	Name      string `json:"name"`
	Digest    string `json:"digest,omitempty"`    // of the weights, if the server tells
	Server    string `json:"server,omitempty"`    // the serving software and its version
	Context   int    `json:"context,omitempty"`   // most tokens that the model can read; 0 if unknown
	Synthetic bool   `json:"synthetic,omitempty"` // a script, whose results say nothing about any model
	Warning   string `json:"warning,omitempty"`   // a doubt to print with the run
}

// Message is one turn of a chat. Role is "system", "user", "assistant" or "tool".
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	Name       string     `json:"name,omitempty"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"` // the call that a "tool" message answers
}

// Prompt makes a one-turn chat. An empty system text is left out.
func Prompt(system, user string) []Message {
	if system == "" {
		return []Message{{Role: "user", Content: user}}
	}
	return []Message{{Role: "system", Content: system}, {Role: "user", Content: user}}
}

// Tool is a function that the model may ask to call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"` // a JSON schema
}

// ToolCall is a model's request to call a [Tool].
type ToolCall struct {
	ID        string `json:"id,omitempty"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // a JSON object, as text
}

// Request is what a [Model] receives: a [Call] with its identity, its seed and
// its endpoint's options filled in.
type Request struct {
	ID       string          `json:"-"`    // stage/unit/key
	Seed     int             `json:"seed"` // from the run's seed and ID, in 1 to 2^31-1
	Sampling Sampling        `json:"sampling"`
	JSON     bool            `json:"json,omitempty"`
	Schema   json.RawMessage `json:"schema,omitempty"`
	Tools    []Tool          `json:"tools,omitempty"`
	Messages []Message       `json:"messages"`
}

// Reply is what came back. Text is an answer only if Outcome is [OK]; otherwise
// it holds whatever arrived, for the record.
type Reply struct {
	Outcome   Outcome    `json:"outcome"`
	Text      string     `json:"text"`
	Detail    string     `json:"detail,omitempty"` // the server's finish reason, or why the reply is no answer
	Reasoning string     `json:"reasoning,omitempty"`
	ToolCalls []ToolCall `json:"tool_calls,omitempty"`
	Logprobs  []Logprob  `json:"logprobs,omitempty"`
	Usage     Usage      `json:"-"`

	Sent json.RawMessage `json:"sent,omitempty"` // the request as sent, less its messages
	Raw  string          `json:"raw,omitempty"`  // the server's reply
}

// Logprob is the natural logarithm of a token's probability. Value is nil if
// the server gave none. A token that Top does not list is unknown, not impossible.
type Logprob struct {
	Token string    `json:"token"`
	Value *float64  `json:"logprob"`
	Top   []Logprob `json:"top_logprobs,omitempty"`
}

// Usage counts tokens.
type Usage struct {
	Input     int64 `json:"input"`
	Output    int64 `json:"output"`              // reasoning included
	Estimated bool  `json:"estimated,omitempty"` // some were not counted by a server, but taken as 4 bytes each
}

func (u *Usage) add(v Usage) {
	u.Input += v.Input
	u.Output += v.Output
	u.Estimated = u.Estimated || v.Estimated
}

// Errors to test for with [errors.Is].
var (
	ErrOverflow    = errors.New("the input is longer than the model's context")
	ErrBudget      = errors.New("the budget is spent")
	ErrInterrupted = errors.New("interrupted")
)

// TransientError is a fault that may pass, so that the call is tried again.
type TransientError struct {
	Err   error
	After time.Duration // how long the server asked us to wait; 0 if it did not say
}

func (e *TransientError) Error() string { return e.Err.Error() }

func (e *TransientError) Unwrap() error { return e.Err }
