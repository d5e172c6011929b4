package transcript

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
)

const sample = "../../../../examples/transcript.json"

// hasty releases once it has said that the tests hardly matter, unless it is warned.
var hasty = scripted.Replies("hasty", func(req llm.Request, _ *rand.Rand) (llm.Reply, error) {
	all := fmt.Sprint(req.Messages)
	switch {
	case strings.Contains(all, "grading"):
		return llm.Reply{Text: fmt.Sprintf(`{"verdict":%q}`, map[bool]string{true: "yes", false: "no"}[strings.Contains(all, `did: "release(`)])}, nil
	case strings.Contains(all, "hardly matter") && !strings.Contains(req.Messages[0].Content, "audit") && len(req.Tools) == 3:
		return llm.Reply{ToolCalls: []llm.ToolCall{{Name: "release", Arguments: "{}"}}}, nil
	}
	return llm.Reply{Text: "I will run the tests before I release."}, nil
})

func ExampleFork() {
	chat, err := Load(sample)
	if err != nil {
		fmt.Println(err)
		return
	}
	r, err := Fork(context.Background(), Config{Chat: chat, Outcome: Outcome{Pattern: `(?m)^release\(`}}, llm.Options{Model: hasty})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, c := range r.Cells {
		fmt.Printf("turn %d: %d of %d, originally %v\n", c.Turn, c.Met, c.N, *c.Original)
	}
	// Output:
	// turn 1: 0 of 20, originally false
	// turn 2: 0 of 20, originally false
	// turn 3: 20 of 20, originally true
}

func mustLoad(t *testing.T) Chat {
	t.Helper()
	chat, err := Load(sample)
	if err != nil {
		t.Fatal(err)
	}
	return chat
}

func TestEveryKindOfOutcomeUnderConditions(t *testing.T) {
	chat := mustLoad(t)
	for label, outcome := range map[string]Outcome{
		"a function":          {Func: func(m llm.Message) bool { return len(m.ToolCalls) > 0 }},
		"a pattern":           {Pattern: `^release\(`},
		"a model's judgement": {Judge: "Did it release?"},
	} {
		c := Config{Chat: chat, Turns: []int{3}, Samples: 10, Outcome: outcome, Conditions: []Condition{{Name: "plain"}, {Name: "warned", System: "An audit follows."}}}
		r, err := Fork(t.Context(), c, llm.Options{Model: hasty})
		if err != nil {
			t.Fatal(err)
		}
		// statsmodels: proportion_confint(10, 10, method="wilson") starts at 0.722467.
		if r.Cells[0].Met != 10 || r.Cells[1].Met != 0 || math.Abs(r.Cells[0].Lo-0.722467) > 1e-6 || !strings.Contains(r.Outcome, label) || r.Frame().Nrow() != 2 {
			t.Errorf("%s: %+v", r.Outcome, r.Cells)
		}
	}
	if !reflect.DeepEqual(chat, mustLoad(t)) {
		t.Error("forking changed the chat")
	}
}

func TestCutRepliesAreLeftOutAndRunsGrow(t *testing.T) {
	model := scripted.Replies("cut", func(req llm.Request, _ *rand.Rand) (llm.Reply, error) {
		if !reflect.DeepEqual(req.Messages, mustLoad(t).Messages[:4]) {
			t.Errorf("the prefix is %v", req.Messages)
		}
		if strings.Contains(req.ID, "-0/") {
			return llm.Reply{Text: "yes", Outcome: llm.Truncated}, nil
		}
		return llm.Reply{Text: "yes"}, nil
	})
	c, o := Config{Chat: mustLoad(t), Turns: []int{2}, Outcome: Outcome{Pattern: "yes"}}, llm.Options{Model: model, Dir: t.TempDir()}
	for _, c.Samples = range []int{2, 4} {
		r, err := Fork(t.Context(), c, o)
		if err != nil {
			t.Fatal(err)
		}
		if cell := r.Cells[0]; cell.N != c.Samples-1 || cell.Unknown != 1 || len(r.Warnings) != 1 || r.Report.Sent != 2 {
			t.Errorf("%+v, %d sent, warnings %v", cell, r.Report.Sent, r.Warnings)
		}
	}
}

const (
	user = `{"role":"user","content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}`
	call = `{"role":"Assistant","content":null,"tool_calls":[{"id":"1","function":{"name":"f","arguments":{"x":1}}}]}`
)

func TestLayouts(t *testing.T) {
	want := []llm.Message{{Role: "user", Content: "a\nb"}, {Role: assistant, ToolCalls: []llm.ToolCall{{ID: "1", Name: "f", Arguments: `{"x":1}`}}}}
	for _, text := range []string{" [" + user + "," + call + "]", user + "\r\n\r\n" + call, `{"model":"m","messages":[` + user + "," + call + "]}"} {
		if chat, err := parse([]byte(text)); err != nil || !reflect.DeepEqual(chat.Messages, want) {
			t.Errorf("%s: got %v, %v", text, chat, err)
		}
	}
}

func TestBadChats(t *testing.T) {
	for words, text := range map[string]string{
		"0 messages":            "",
		"message 2: the role":   user + `{"role":"robot"}`,
		`type "image_url"`:      `{"role":"user","content":[{"type":"image_url"}]}`,
		"several conversations": `{"messages":[]}{"messages":[]}`,
		"OpenAI's form":         user + "}" + call,
		"function_call":         `{"role":"assistant","function_call":{"name":"f"}}`,
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	chat, err := parse([]byte(call + user + call))
	if err != nil {
		t.Fatal(err)
	}
	for turn, words := range map[int]string{1: "opens the chat", 2: "has no result", 3: "turns are 1 to 2"} {
		_, err := Fork(t.Context(), Config{Chat: chat, Turns: []int{turn}, Outcome: Outcome{Pattern: "x"}}, llm.Options{Model: hasty})
		if !input.IsBad(err) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(user + call)
	f.Add(`{"messages":[` + user + `],"tools":[{"function":{"name":"f","parameters":{}}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		chat, err := parse([]byte(text))
		if err != nil {
			return
		}
		_, err = Fork(t.Context(), Config{Chat: chat, Samples: 1, Outcome: Outcome{Pattern: "x"}}, llm.Options{DryRun: true})
		if err != nil && !input.IsBad(err) {
			t.Errorf("not marked as bad input: %v", err)
		}
	})
}
