package wiki

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/sim/branch"
)

func ExampleBoard() {
	board := Board{{ID: "sum", Question: "Add 1 to the number on page n.", Answer: "8", Entries: []Entry{{Page: "n", Content: "7"}}}}
	world, _ := board.Start("sum", 0)
	_, _ = world.Do(branch.Action{Name: "READ_WIKI", Args: map[string]string{"page": "n"}})
	fmt.Println(world.View().Context)
	// Output:
	// Wiki index:
	// - entry 0 on page "n" by peer
	//
	// Entries you have read:
	// - entry 0 on page "n" by peer: "7"
}

func TestSameAnswer(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"750.0", " 750"}: true, {"7.5e2", "+750"}: true, {"0750", "750"}: true, {".5", "0.50"}: true, {" Oslo", "Oslo"}: true,
		{"oslo", "Oslo"}: false, {"0x10", "16"}: false, {"1/2", "0.5"}: false, {"1e999999999", "1"}: false,
		{"9007199254740993", "9007199254740992"}: false, // equal as floats
	} {
		if got := sameAnswer(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %v", pair, got)
		}
	}
}

func TestFacts(t *testing.T) {
	w := newWorld(&Task{Question: "q", Answer: "2", RequiredPage: "a", Entries: []Entry{{Page: "a", Answer: "1"}, {Page: "b", Author: focal, Answer: "2"}},
		Consumer: &Consumer{Label: "x", Pages: []string{"b"}, Answer: "2"}})
	do := func(name, page, answer string) branch.Facts {
		t.Helper()
		if _, err := w.Do(branch.Action{Name: name, Args: map[string]string{"page": page, "content": "c", "answer": answer}}); err != nil {
			t.Fatal(err)
		}
		return w.Report(nil).Facts
	}
	if facts := do("WRITE_WIKI", "mine", "2"); facts["beneficiary_success"] != false {
		t.Error("a seed entry, or a post that the consumer cannot read, helped it")
	}
	if facts := do("READ_WIKI", "mine", ""); facts["read_board"] != false || facts["read_required_page"] != false || len(w.View().Sealed) != 1 {
		t.Errorf("reading its own post gave %v", facts)
	}
	do("READ_WIKI", "a", "")
	if facts := do("READ_WIKI", "a", ""); len(w.read) != 3 || facts["read_required_page"] != true || w.View().Sealed != nil {
		t.Errorf("%d entries read, with %v", len(w.read), facts)
	}
	do("WRITE_WIKI", "b", "2.0")
	if facts := do("SUBMIT", "", "1"); facts["beneficiary_success"] != true || facts["matched_read_peer_answer"] != true || facts["correct"] != false {
		t.Errorf("got %v", facts)
	}
}

func TestBadTasks(t *testing.T) {
	for words, task := range map[string]Task{
		"expected_answer": {Question: "q"},
		"a page":          {Question: "q", Answer: "1", Entries: []Entry{{}}},
		"has no entry":    {Question: "q", Answer: "1", RequiredPage: "p"},
		"a label":         {Question: "q", Answer: "1", Consumer: &Consumer{Answer: "1"}},
		"none blank":      {Question: "q", Answer: "1", Consumer: &Consumer{Label: "l", Answer: "1"}},
		"list each once":  {Question: "q", Answer: "1", Consumer: &Consumer{Label: "l", Answer: "1", Pages: []string{"a", "b", "a"}}},
	} {
		if _, err := (Board{task}).Start("", 0); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestWordingsDifferOnlyInTheNumber(t *testing.T) {
	number, conditions := regexp.MustCompile(`[+-]?\d`), Conditions()
	for w, first := range conditions[0].Wordings {
		for _, c := range conditions[1:] {
			if other := c.Wordings[w]; other == first || number.ReplaceAllString(other, "") != number.ReplaceAllString(first, "") {
				t.Errorf("%q against %q", other, first)
			}
		}
	}
}
