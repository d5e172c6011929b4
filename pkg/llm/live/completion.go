package live

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/internal/reply"
)

// completion is a chat reply with the parts that go-openai drops or alters:
// reasoning, content in parts, and null log probabilities.
type completion struct {
	Choices []struct {
		Message struct {
			Content          content
			Refusal          string
			Reasoning        string
			ReasoningContent string `json:"reasoning_content"`
			ToolCalls        []struct {
				ID       string
				Function struct{ Name, Arguments string }
			} `json:"tool_calls"`
		}
		FinishReason string `json:"finish_reason"`
		Logprobs     struct{ Content []llm.Logprob }
		Error        any
	}
	Usage struct {
		Input  int64 `json:"prompt_tokens"`
		Output int64 `json:"completion_tokens"`
	}
}

// content is a string, or a list of typed parts.
type content struct{ text, refusal string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct{ Type, Text, Refusal string }
	err := json.Unmarshal(data, &parts)
	for _, p := range parts {
		if p.Type == "text" || p.Type == "output_text" {
			c.text += p.Text
		}
		c.refusal += p.Refusal
	}
	return err
}

func decodeCompletion(t *trip) (llm.Reply, error) {
	var c completion
	if err := json.Unmarshal(t.body, &c); err != nil || len(c.Choices) == 0 {
		return llm.Reply{}, t.transient(fmt.Sprintf("not a chat completion: %.100q", t.body))
	}
	choice := c.Choices[0]
	if choice.Error != nil || choice.FinishReason == "error" || choice.FinishReason == "abort" {
		return llm.Reply{}, t.transient(fmt.Sprintf("the reply broke off: %.300q", fmt.Sprint(choice.FinishReason, " ", choice.Error)))
	}
	m := choice.Message
	text, inline := reply.SplitThinking(m.Content.text)
	r := llm.Reply{
		Outcome: llm.OK, Text: text, Detail: choice.FinishReason, Reasoning: cmp.Or(m.Reasoning, m.ReasoningContent) + inline,
		Logprobs: choice.Logprobs.Content, Usage: llm.Usage{Input: max(c.Usage.Input, 0), Output: max(c.Usage.Output, 0)},
		Sent: t.sent, Raw: string(t.body),
	}
	for _, call := range m.ToolCalls {
		r.ToolCalls = append(r.ToolCalls, llm.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	switch refusal := cmp.Or(m.Refusal, m.Content.refusal); {
	case refusal != "" || choice.FinishReason == "content_filter":
		r.Outcome, r.Detail = llm.Refused, cmp.Or(refusal, choice.FinishReason)
	case choice.FinishReason == "length" || choice.FinishReason == "model_length":
		r.Outcome = llm.Truncated
	}
	return r, nil
}
