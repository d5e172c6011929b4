package live_test

import (
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/live"
)

func TestOllamaIsSentEveryOption(t *testing.T) {
	m := serve(t, answer{body: hello["ollama"]})
	req := toolChat
	req.Seed = 1<<31 - 1
	if _, err := live.Connect(m.endpoint("ollama")).Chat(t.Context(), req); err != nil {
		t.Fatal(err)
	}
	m.sent(t, map[string]string{
		"truncate": "false", "shift": "false", "think": "false", "tools": sentTools,
		"options": `{"frequency_penalty":0,"min_p":0,"num_ctx":4096,"num_predict":9,"presence_penalty":0,"repeat_last_n":64,` +
			`"repeat_penalty":1,"seed":2147483647,"temperature":0,"top_k":0,"top_p":1,"typical_p":1}`,
		"messages": `[{"content":"","role":"assistant","tool_calls":[{"function":{"arguments":{"x":1},"index":0,"name":"f"},"id":"c"}]},` +
			`{"content":"","role":"tool","tool_call_id":"c","tool_name":"f"}]`,
	})
}

func TestOllamaIsDescribed(t *testing.T) {
	m := serve(t)
	e := m.endpoint("ollama")
	e.BaseURL += "/v1/" // a habit from the other API
	want := llm.Info{Name: "m", Digest: "abc123", Server: "ollama 0.24.0", Context: 2048}
	if info, err := live.Connect(e).Describe(t.Context()); err != nil || info != want {
		t.Errorf("%+v, %v", info, err)
	}
	e.Think = "on"
	_, err := live.Connect(e).Describe(t.Context())
	wantError(t, err, "cannot think")
	e.Model = "absent"
	_, err = live.Connect(e).Describe(t.Context())
	wantError(t, err, m.URL, "ollama pull absent")
}

func TestOllamaStreams(t *testing.T) {
	const la = `{"message":{"content":" la"}}` + "\n"
	for stream, want := range map[string]llm.Reply{
		la + `{"done":true,"done_reason":"length"}`: {Outcome: llm.Truncated, Text: " la"},
		`{"done":true,"done_reason":"stop"}`:        {Outcome: llm.Empty},
		strings.Repeat(la, 31):                      {Outcome: llm.Repetitive, Text: strings.Repeat(" la", 31)},
		strings.Repeat(la, 100) + `{"error":"prediction aborted, token repeat limit reached"}`: {Outcome: llm.Repetitive, Text: strings.Repeat(" la", 100)},
		`{"message":{"thinking":"hm"}}` + "\n" + la + `{"done":true}`:                          {Outcome: llm.OK, Text: " la", Reasoning: "hm"},
		`{"message":{"tool_calls":[{"function":{"name":"f","arguments":{"x":1}}}]}}` + "\n" + `{"done":true}`: {
			Outcome: llm.OK, ToolCalls: []llm.ToolCall{{Name: "f", Arguments: `{"x":1}`}}},
		`{"message":{"content":"a"},"logprobs":[{"token":"a","logprob":-1,"top_logprobs":[{"token":"c","logprob":-3}]}]}` + "\n" +
			`{"message":{"content":"b"},"logprobs":[{"token":"b","logprob":-2}],"done":true}`: {
			Outcome: llm.OK, Text: "ab",
			Logprobs: []llm.Logprob{{Token: "a", Value: new(-1.0), Top: []llm.Logprob{{Token: "c", Value: new(-3.0)}}}, {Token: "b", Value: new(-2.0)}}},
	} {
		m := serve(t, answer{body: stream})
		e := m.endpoint("ollama")
		e.Attempts, e.Logprobs = 3, 2
		got, _, err := chat(t, e, "", llm.Call{})
		got.Detail, got.Usage = "", llm.Usage{}
		if err != nil || !reflect.DeepEqual(got, want) || len(m.bodies) != 1 {
			t.Errorf("%.80s: got %+v, %v after %d requests", stream, got, err, len(m.bodies))
		}
		m.sent(t, map[string]string{"logprobs": "true", "top_logprobs": "2"})
	}
}

func TestOllamaEmbedsWithoutCutting(t *testing.T) {
	m := serve(t, answer{body: `{"embeddings":[[1,2]]}`})
	if vectors, err := embed(t, m.endpoint("ollama"), "a"); err != nil || !reflect.DeepEqual(vectors, [][]float32{{1, 2}}) {
		t.Errorf("%v, %v", vectors, err)
	}
	m.sent(t, map[string]string{"truncate": "false", "input": `["a"]`})
}

func TestImportsStayLight(t *testing.T) {
	list := func(args ...string) []string {
		out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	if slices.Contains(list("-deps", "..", "../scripted"), "net/http") {
		t.Error("llm or scripted links net/http")
	}
	for _, path := range list("-f", `{{join .Imports " "}}`, ".") {
		if strings.HasPrefix(path, "github.com/ollama/") && path != "github.com/ollama/ollama/api" {
			t.Errorf("live imports %s", path)
		}
	}
}
