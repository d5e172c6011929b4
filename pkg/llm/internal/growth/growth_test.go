package growth

import (
	"strings"
	"testing"
)

func TestOnlyGrowthPasses(t *testing.T) {
	const before = `{"n":2,"doses":[20,50],"tasks":[{"id":"a","prompts":["x"]}],"words":{"a":"x"},"k":3,"seed":9007199254740992}`
	rules := Rules{Grow: []string{"n", "doses", "tasks", "tasks.prompts", "words"}, Free: []string{"k"}}
	for _, c := range [][3]string{
		{`"n":2`, `"n":3`, ""},
		{`"n":2`, `"n":1`, "n was 2 and is now 1"},
		{`[20,50]`, `[10,50,20]`, ""},
		{`[20,50]`, `[50,80]`, "doses no longer has 20"},
		{`["x"]}`, `["x","y"]},{"id":"b"}`, ""},
		{`["x"]`, `["y"]`, "tasks no longer has"},
		{`{"a":"x"}`, `{"a":"x","b":"y"}`, ""},
		{`{"a":"x"}`, `{"a":"y"}`, `words.a was "x" and is now "y"`},
		{`"k":3`, `"k":"any"`, ""},
		{`"k":3`, `"k":3,"new":1`, "new was unset and is now 1"},
		{`992`, `993`, "seed was"},
	} {
		err := rules.Check([]byte(before), []byte(strings.Replace(before, c[0], c[1], 1)))
		if (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s to %s: %v", c[0], c[1], err)
		}
	}
}
