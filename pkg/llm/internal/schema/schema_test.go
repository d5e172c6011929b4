package schema

import (
	"strings"
	"testing"
)

const vote = `{"type":"object","required":["vote"],"additionalProperties":false,"properties":{
	"vote":{"enum":[-1,1]}, "why":{"type":["string","null"],"maxLength":2},
	"ids":{"type":"array","minItems":1,"items":{"anyOf":[{"type":"integer","minimum":0},{"const":"all"}]}}}}`

func TestValidate(t *testing.T) {
	for text, reason := range map[string]string{
		`{"vote":1.0,"why":"éé","ids":[0,"all"]}`: "",
		`{"vote":-1,"why":null}`:                  "",
		`{"vote":0}`:                              "vote does not match enum",
		`{"vote":"1"}`:                            "vote does not match enum",
		`{}`:                                      "lacks vote",
		`{"vote":1,"more":1}`:                     "more is not allowed",
		`{"vote":1,"why":"abc"}`:                  "above 2",
		`{"vote":1,"ids":[]}`:                     "below 1",
		`{"vote":1,"ids":[1,0.5]}`:                "ids[1]",
		`{"vote":1,"ids":[-1]}`:                   "ids[0]",
		`[1]`:                                     "type object",
		`{"vote":1} or not`:                       "not JSON",
	} {
		err := Validate([]byte(vote), text)
		if (err == nil) != (reason == "") || err != nil && !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// A value always fits the schema that names it, and no schema causes a panic.
func FuzzValidate(f *testing.F) {
	f.Add(vote, `{"vote":1,"ids":[2]}`)
	f.Fuzz(func(t *testing.T, schema, text string) {
		if Validate([]byte(schema), text) == nil && len(text) < 5000 {
			if err := Validate([]byte(`{"const":`+text+`}`), text); err != nil {
				t.Error(err)
			}
		}
	})
}
