package live_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/live"
)

var toolChat = llm.Request{
	Sampling: llm.Sampling{MaxTokens: 9},
	Tools:    []llm.Tool{{Name: "f", Parameters: json.RawMessage(`{"type":"object","minProperties":1}`)}},
	Messages: []llm.Message{
		{Role: "assistant", ToolCalls: []llm.ToolCall{{ID: "c", Name: "f", Arguments: `{"x":1}`}}},
		{Role: "tool", ToolCallID: "c"},
	},
}

const sentTools = `[{"function":{"name":"f","parameters":{"minProperties":1,"type":"object"}},"type":"function"}]`

func TestOpenAISendsZerosAndEmptyContent(t *testing.T) {
	m := serve(t, answer{body: hello["openai"]})
	reply, err := live.Connect(m.endpoint("openai")).Chat(t.Context(), toolChat)
	if err != nil || reply.Raw != hello["openai"] || !strings.Contains(string(reply.Sent), `"temperature":0`) {
		t.Fatalf("%+v, %v", reply, err)
	}
	m.sent(t, map[string]string{
		"temperature": "0", "top_p": "1", "seed": "0", "max_tokens": "9", "max_completion_tokens": "", "reasoning_effort": "", "tools": sentTools,
		"messages": `[{"content":"","role":"assistant","tool_calls":[{"function":{"arguments":"{\"x\":1}","name":"f"},"id":"c","type":"function"}]},` +
			`{"content":"","role":"tool","tool_call_id":"c"}]`,
	})
}

func TestJSONOutputIsRequestedAndChecked(t *testing.T) {
	schema := llm.Call{Schema: json.RawMessage(`{"type":"object"}`)}
	for _, c := range []struct {
		provider, key, want string
		call                llm.Call
	}{
		{"openai", "response_format", `{"type":"json_object"}`, llm.Call{JSON: true}},
		{"openai", "response_format", `{"json_schema":{"name":"reply","schema":{"type":"object"},"strict":true},"type":"json_schema"}`, schema},
		{"ollama", "format", `"json"`, llm.Call{JSON: true}},
		{"ollama", "format", `{"type":"object"}`, schema},
	} {
		m := serve(t, answer{body: hello[c.provider]})
		if reply, _, err := chat(t, m.endpoint(c.provider), "", c.call); err != nil || reply.Outcome != llm.Unparsable {
			t.Errorf("%s ignored the format, and got %+v, %v", c.provider, reply, err)
		}
		m.sent(t, map[string]string{c.key: c.want})
	}
}

func TestReasoningModelsAreValidatedBeforeTheRun(t *testing.T) {
	for _, c := range []struct {
		model    string
		sampling llm.Sampling
		refusal  string
		sent     map[string]string
	}{
		{"o3", llm.Sampling{Temperature: 1}, "always reasons", nil},
		{"o3", llm.Sampling{Think: "low"}, "temperature 1", nil},
		{"gpt-5", llm.Sampling{Think: "low", Temperature: 1, Logprobs: 1}, "logprobs", nil},
		{"gpt-6-astra", llm.Sampling{Temperature: 1}, "not supported", nil},
		{"m", llm.Sampling{TopK: 5}, "top_k", nil},
		{"o4-mini", llm.Sampling{Think: "low", Temperature: 1}, "", map[string]string{
			"temperature": "", "top_p": "", "max_tokens": "", "max_completion_tokens": "256", "reasoning_effort": `"low"`}},
		{"gpt-6-sol", llm.Sampling{Temperature: 0.7}, "", map[string]string{"temperature": "0.7", "reasoning_effort": `"none"`}},
	} {
		m := serve(t, answer{body: hello["openai"]})
		e := m.endpoint("openai")
		e.Model, e.Sampling = c.model, c.sampling
		_, _, err := chat(t, e, "", llm.Call{})
		switch {
		case c.refusal != "" && len(m.bodies) == 0:
			wantError(t, err, c.refusal)
		case c.refusal == "" && err == nil:
			m.sent(t, c.sent)
		default:
			t.Errorf("%s: %d requests, %v", c.model, len(m.bodies), err)
		}
	}
}

func TestOllamaBehindV1NeverCutsSilently(t *testing.T) {
	full := `{"choices":[{"message":{"content":"hi"}}],"data":[{"embedding":[1]}],"usage":{"prompt_tokens":100}}`
	m := serve(t, answer{body: hello["openai"]}, answer{body: hello["openai"]}, answer{body: full})
	m.about["/v1/models"] = `{"data":[{"id":"m:latest","owned_by":"library"}]}`
	e := m.endpoint("openai")
	_, report, err := chat(t, e, "", llm.Call{})
	if err != nil || report.Models[llm.ModelRole].Digest != "abc123" || !strings.Contains(report.String(), "prefer provider: ollama") {
		t.Fatalf("%v, %v", report, err)
	}
	m.sent(t, map[string]string{"max_tokens": "256", "max_completion_tokens": "", "temperature": "0", "reasoning_effort": `"none"`})
	long := []llm.Message{{Role: "user", Content: strings.Repeat("word ", 100)}, {Role: "assistant", Content: "a"}, {Role: "user", Content: "b"}}
	_, _, dropped := chat(t, e, "", llm.Call{Messages: long})
	_, _, cut := chat(t, e, "", llm.Call{})
	_, embedded := embed(t, e, "text")
	for _, err := range []error{dropped, cut, embedded} {
		if !errors.Is(err, llm.ErrOverflow) {
			t.Errorf("got %v, want an overflow", err)
		}
	}
	e.LimitField = "max_completion_tokens"
	_, _, err = chat(t, e, "", llm.Call{})
	wantError(t, err, "ignores max_completion_tokens")
}

func TestOpenAIReplies(t *testing.T) {
	for choice, want := range map[string]llm.Reply{
		`"message":{"content":"a"},"finish_reason":"length"`:                              {Outcome: llm.Truncated, Text: "a", Detail: "length"},
		`"message":{"content":"a"},"finish_reason":"content_filter"`:                      {Outcome: llm.Refused, Text: "a", Detail: "content_filter"},
		`"message":{"content":null,"refusal":"no"}`:                                       {Outcome: llm.Refused, Detail: "no"},
		`"message":{"content":"","reasoning":"hm"},"finish_reason":"length"`:              {Outcome: llm.Empty, Reasoning: "hm", Detail: "length"},
		`"message":{"content":"a","reasoning_content":"hm"}`:                              {Outcome: llm.OK, Text: "a", Reasoning: "hm"},
		`"message":{"content":"<think>hm</think>\na"}`:                                    {Outcome: llm.OK, Text: "a", Reasoning: "hm"},
		`"message":{"content":"<think>hm"}`:                                               {Outcome: llm.Empty, Reasoning: "hm"},
		`"message":{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}`:   {Outcome: llm.OK, Text: "ab"},
		`"message":{"tool_calls":[{"id":"c","function":{"name":"f","arguments":"{}"}}]}`:  {Outcome: llm.OK, ToolCalls: []llm.ToolCall{{ID: "c", Name: "f", Arguments: "{}"}}},
		`"message":{"content":"a"},"logprobs":{"content":[{"token":"a","logprob":null}]}`: {Outcome: llm.OK, Text: "a", Logprobs: []llm.Logprob{{Token: "a"}}},
	} {
		m := serve(t, answer{body: `{"error":null,"choices":[{` + choice + `}],"usage":{"prompt_tokens":7,"completion_tokens":2}}`})
		want.Usage = llm.Usage{Input: 7, Output: 2}
		got, report, err := chat(t, m.endpoint("openai"), "", llm.Call{})
		if err != nil || !reflect.DeepEqual(got, want) || report.Outcomes[want.Outcome] != 1 || report.Usage != want.Usage {
			t.Errorf("%s: got %+v, %v", choice, got, err)
		}
	}
}

func TestOpenAIEmbeddingsArePlacedAndCounted(t *testing.T) {
	item := func(index int, vector string) string {
		return fmt.Sprintf(`{"index":%d,"embedding":[%s]}`, index, vector)
	}
	for data, refusal := range map[string]string{
		item(1, "3,4") + "," + item(0, "1,2"): "",
		item(0, "1,2"):                        "1 vectors for 2 texts",
		item(0, "1,2") + "," + item(0, "3,4"): "repeated or stray",
		item(0, "1,2") + "," + item(1, "3"):   "dimensions",
	} {
		m := serve(t, answer{body: `{"data":[` + data + `]}`})
		vectors, err := embed(t, m.endpoint("openai"), "a", "b")
		if refusal != "" {
			wantError(t, err, refusal)
		} else if !reflect.DeepEqual(vectors, [][]float32{{1, 2}, {3, 4}}) {
			t.Errorf("%v, %v", vectors, err)
		}
		m.sent(t, map[string]string{"input": `["a","b"]`, "encoding_format": `"float"`})
	}
}

// A server that varies at temperature 0 is still replayed exactly, from the record.
func TestReplayComesFromTheRecord(t *testing.T) {
	m := serve(t, answer{body: hello["openai"]}, answer{body: strings.Replace(hello["openai"], "hi", "ho", 1)})
	dir := t.TempDir()
	for range 2 {
		if reply, _, err := chat(t, m.endpoint("openai"), dir, llm.Call{}); err != nil || reply.Text != "hi" || len(m.bodies) != 1 {
			t.Errorf("%+v, %v after %d requests", reply, err, len(m.bodies))
		}
	}
}
