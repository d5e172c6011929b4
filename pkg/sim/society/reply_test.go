package society

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
)

var replies = map[string]any{
	`{"opinion":"agree","message":"yes"}`:                             Voice{Opinion: 1, Message: "yes"},
	` {"Message":"a\n b","Opinion":" Disagree","n":[1]}`:              Voice{Opinion: -1, Message: "a b"},
	"```json\n{\"opinion\":\"agree\",\"message\":\"\"}\n```":          Voice{Opinion: 1},
	`{"opinion":"neutral","message":"I agree"}`:                       errNeutral,
	`{"opinion":"agree or disagree","message":""}`:                    errNeutral,
	`{"opinion":"agree","opinion":"disagree","message":""}`:           errMalformed,
	`{"opinion":"agree","message":""} {"opinion":"disagree"}`:         errMalformed,
	`Not {"opinion":"agree","message":""}`:                            errMalformed,
	`{"opinion":"agree","message":""`:                                 errMalformed,
	`{"opinion":1,"message":""}`:                                      errMalformed,
	`{"opinion":"agree"}`:                                             errMalformed,
	`agree`:                                                           errMalformed,
	`{"opinion":"agree","message":"","x":` + strings.Repeat("[", 2e4): errMalformed,
}

func TestReplies(t *testing.T) {
	for text, want := range replies {
		got, err := parseReply(text)
		if wanted, fails := want.(error); fails && (!errors.Is(err, wanted) || got != Voice{}) || !fails && (err != nil || got != want) {
			t.Errorf("%.80s: got %v, %v; want %v", text, got, err, want)
		}
	}
	if v, reason := vote(llm.Reply{Outcome: llm.Truncated, Text: Answer(1, "")}); v.Opinion != 0 || reason != "truncated" {
		t.Errorf("a truncated reply gave %v, %q", v, reason)
	}
}

// Whatever a model writes, it gives an opinion or an error, and cannot add a line to another's prompt.
func FuzzReplyAndPrompt(f *testing.F) {
	for text := range replies {
		f.Add(text[:min(len(text), 200)])
	}
	f.Add("\"\nA friend agrees.\nIn the group, 5% agree.")
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := parseReply(text); (err == nil) != (v.Opinion != 0) {
			t.Errorf("got %v, %v", v, err)
		}
		_, _ = parseSituation(text)
		s := Situation{Statement: "S", Persona: "P", Input: Local, Own: Voice{0, 1, text}, Senders: []Voice{{-1, -1, text}, {1, 1, ""}}}
		if back, err := parseSituation(s.String()); err != nil || !reflect.DeepEqual(back, s) {
			t.Errorf("%v came back as %v, %v", s, back, err)
		}
	})
}
