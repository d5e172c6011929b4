package reply

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestObject(t *testing.T) {
	for text, want := range map[string]string{
		`{"Action": " go ", "n": 750.0, "ok": true, "gone": null}`: "map[action:go n:750.0 ok:true] true",
		`{"a": 1} then ` + "```json\n" + `{"a": 2}` + "\n```":      "map[a:2] true",
		"```\nprose\n``` " + `{"a": 3}`:                            "map[a:3] true",
		`{"a": "` + "```{}```" + `"}`:                              "map[a:```{}```] true",
		`Well {not this} but {"a": {"b": 1}} or {"a": 5}`:          `map[a:{"b": 1}] true`,
		`{"A": 1, "a": 2}`:                                         "map[a:2] true",
		`{"a": "unfinished`:                                        "map[] false",
		`[1, 2]`:                                                   "map[] false",
		``:                                                         "map[] false",
	} {
		if got := fmt.Sprint(Object(text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestRaw(t *testing.T) {
	for text, want := range map[string]string{" a\n\t b ": "a b", " \n": EmptyJournal, strings.Repeat("é", 300): strings.Repeat("é", 240)} {
		if got := Raw(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzObject(f *testing.F) {
	f.Add("```{\"a\":[1,{\"b\":null}]}```")
	f.Add(`{{{"journal":"\ud800"}`)
	f.Fuzz(func(t *testing.T, text string) {
		Object(text)
		if raw := Raw(text); raw == "" || strings.Contains(raw, "\n") || utf8.RuneCountInString(raw) > 240 {
			t.Errorf("the raw journal is %q", raw)
		}
		// Whatever a value holds, it comes back.
		encoded, err := json.Marshal(map[string]string{"k": text})
		if fields, ok := Object(string(encoded)); err != nil || !ok || utf8.ValidString(text) && fields["k"] != strings.TrimSpace(text) {
			t.Errorf("%s gave %q", encoded, fields)
		}
	})
}
