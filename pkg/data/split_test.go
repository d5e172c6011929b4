package data

import (
	"fmt"
	"testing"
)

func parts(s Split, episodes []Episode) (text string) {
	for i := range episodes {
		text += fmt.Sprint(int(s.Part(&episodes[i])))
	}
	return text
}

// The parts come from Python: sort by hashlib.sha256(f"{seed}\n{q}".encode()).digest(), and cut.
func TestSplitQuestionsMatchesHashlib(t *testing.T) {
	for seed, want := range map[int64]string{
		0: "1202000021", 7: "20110200212100220000", -3: "0102022", 19: "2", 5: "02",
		123456789012: "0102200022100002001210000120100102212202",
	} {
		var d Dataset
		for _, model := range []string{"a", "b"} {
			for i := range want {
				d.Episodes = append(d.Episodes, Episode{Model: model, Question: fmt.Sprintf("Frage %d ≥ é", i)})
			}
		}
		d.Episodes = append(d.Episodes, Episode{Mode: "another", Question: "alone"})
		if got := parts(d.SplitQuestions(seed), d.Episodes); got != want+want+"2" {
			t.Errorf("seed %d: got %s, want %s for each model", seed, got, want)
		}
	}
}

func TestSplitEpisodesFillsEachQuestion(t *testing.T) {
	var d Dataset
	for i := range 13 {
		d.Episodes = append(d.Episodes, Episode{ID: fmt.Sprint("e", i), Question: fmt.Sprint("q", i/10)})
	}
	s := d.SplitEpisodes(4)
	if got := parts(s, d.Episodes[:10]); got != "1200100022" { // from hashlib, as above
		t.Error(got)
	}
	seen := map[Part]bool{}
	for i := 10; i < 13; i++ {
		seen[s.Part(&d.Episodes[i])] = true
	}
	if !seen[Train] || !seen[Validation] || !seen[Test] || s.Part(&Episode{ID: "new", Question: "q0"}) != Unassigned || s.Frame().Nrow() != 13 {
		t.Error(s.Frame())
	}
}

func ExampleDataset_SplitQuestions() {
	var d Dataset
	for i := range 10 {
		d.Episodes = append(d.Episodes, Episode{Question: fmt.Sprint("q", i)})
	}
	// The order is that of Python's hashlib.sha256(f"0\n{q}".encode()).
	fmt.Println(d.SplitQuestions(0).Frame().Col("question").Records())
	// Output: [q0 q2 q3 q8 q9 q5 q6 q1 q4 q7]
}
