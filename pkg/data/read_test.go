package data

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/sharedtest"
	"github.com/agentdyn/agentdyn/pkg/provenance"
)

const (
	record = `{"model":"m","statement":"a \"}\" b","J":[[0,1],[0,0]],"spins_history":[[1,-1],[-1,-1]],"replica":0,` +
		`"spins_raw_history":[[[1,1,1,1,1],[-1,-1,-1,-1,-1]],[[-1,-1,-1,-1,-1],[0,-1,1,-1,-1]]]}`
	tidy = "episode,question,round,agent,opinion\ne,q,0,0,1\ne,q,0,1,-1\ne,q,1,0,-1\ne,q,1,1,-1\n"
)

// write saves pairs of names and contents in a new folder, and returns the first path.
func write(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		if err := os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, files[0])
}

func TestFormsAgree(t *testing.T) {
	raw := strings.NewReplacer(`"model":"m"`, `"meta":{"model":"m"}`, `"replica":0,`, "").Replace(record)
	id := must(Read(write(t, "x", record))).Episodes[0].ID
	for i, path := range []string{
		write(t, "x", "["+record+"]"),
		write(t, "x", "\ufeff"+strings.NewReplacer("1", "1.0", ",", " ,\n").Replace(record)),
		filepath.Dir(write(t, "q__J0__rep00.json", raw, "manifest.json", "[1]")),
		write(t, "x.csv", tidy, "edges.csv", "from,to,directed\n0,1,true\n"),
		write(t, "x.csv", "Title\n\n"+strings.NewReplacer(",-1", ";0", ",", ";", "round", "Round").Replace(tidy), "x_edges.csv", "episode,from,to,directed\ne,0.0,1.0,yes\n"),
	} {
		e := must(Read(path)).Episodes[0]
		if !slices.Equal(e.States, []int8{1, -1, -1, -1}) || !slices.Equal(e.Graph.Ties(), []Tie{{0, 1, 1}}) || i < 3 && e.ID != id {
			t.Errorf("form %d: %+v", i, e)
		}
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	for want, files := range map[string][]string{
		"the file is empty":                           {"x", " "},
		`episode 2, field "J": the file ends`:         {"x", "[" + record + "," + record[:50]},
		`field "J": at [1], the list has 1`:           {"x", strings.Replace(record, "[0,0]", "[0]", 1)},
		`"spins_history": at [0][0], the value is "2`: {"x", strings.Replace(record, "[[1,-1]", "[[2,-1]", 1)},
		"episode 2 is a duplicate of episode 1":       {"x", record + record},
		"spacing or letter case":                      {"x", record + strings.Replace(record, `"m"`, `"M "`, 1)},
		"nested over":                                 {"x", strings.Repeat(`{"a":`, 200)},
		`line 2, column "opinion": episode "e"`:       {"x", strings.Replace(tidy, "0,0,1", "0,0,2", 1)},
		"agent 1 has no row in round 0":               {"x", strings.Replace(tidy, "e,q,0,1,-1\n", "", 1)},
		"lines 5 and 6":                               {"x", tidy + "e,q,1,1,1\n"},
		"one-way or mutual":                           {"x", tidy, "edges.csv", "from,to\n0,1\n"},
		"agentdyn data audit":                         {"x", "PAR1"},
	} {
		if _, err := Read(write(t, files...)); !input.IsBad(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestExcerpt(t *testing.T) {
	d := must(Read(sharedtest.Path(t, "reference/societies/llama_subjective.json.gz")))
	if a := d.Audit(); a.Kept != 800 || a.FailedVotes != 1 || d.Source.Kind != provenance.Excerpt {
		t.Errorf("%+v", a)
	}
	var b bytes.Buffer
	if err := d.WriteRecords(&b); err != nil || !reflect.DeepEqual(must(Read(write(t, "x", b.String()))), d) || !reflect.DeepEqual(decodeCache(encodeCache(d)), d) {
		t.Errorf("a round trip differs: %v", err)
	}
	if e := must(FindEmbeddings(sharedtest.Path(t, "reference/societies/llama_subjective.json.gz"))); len(e.Questions[d.Episodes[0].Question]) < 3 {
		t.Errorf("embeddings: %v", e)
	}
}

func TestAuditByHand(t *testing.T) {
	d := &Dataset{Episodes: []Episode{
		{ID: "kept", Agents: 1, States: []int8{1}, Votes: []int8{1, 0}},
		{ID: "true tie", Agents: 1, States: []int8{0}, Votes: []int8{1, -1}},
		{ID: "broken tie", Agents: 1, States: []int8{1}, Votes: []int8{1, -1}},
		{ID: "wrong", Agents: 1, States: []int8{1}, Votes: []int8{-1, -1}},
	}}
	want := Audit{Episodes: 4, Kept: 1, DroppedZero: 1, DroppedDisagreeing: 2, FailedVotes: 1, ZeroStates: 1, DisagreeingStates: 2}
	if got := d.Audit(); got != want || len(d.Rebuilt().Where((*Episode).Passes).Episodes) != 2 {
		t.Errorf("%+v", got)
	}
}

func TestTransitionFrame(t *testing.T) {
	f := must(Read(write(t, "x", record))).TransitionFrame()
	if got := fmt.Sprint(f.Col("opinion"), f.Col("next"), f.Col("d_pos"), f.Col("h_pos")); got != "[1 -1] [-1 -1] [0 1] [0 1]" {
		t.Error(got)
	}
}

func TestCacheFollowsEditsAndSurvivesDamage(t *testing.T) {
	t.Setenv("AGENTDYN_CACHE", t.TempDir())
	path := write(t, "x.csv", tidy)
	first := must(Open(t.Context(), path)).Fingerprint()
	saved := must(os.ReadFile(cacheEntry(path)))
	saved[len(saved)-6] ^= 0xfe
	must(0, os.WriteFile(cacheEntry(path), saved, 0o600))
	if must(Open(t.Context(), path)).Fingerprint() != first {
		t.Error("a damaged cache changed the result")
	}
	must(0, os.WriteFile(filepath.Join(filepath.Dir(path), "edges.csv"), []byte("from,to\n0,1\n1,0\n"), 0o600))
	if must(Open(t.Context(), path)).Fingerprint() == first {
		t.Error("a new edge list was missed")
	}
}

func TestStoredSamplesOpen(t *testing.T) {
	records := must(Read("testdata/records-1.json"))
	if cached := decodeCache(must(os.ReadFile("testdata/cache-1.bin"))); !reflect.DeepEqual(cached, records) || len(records.Episodes) != 5 {
		t.Errorf("%+v", cached)
	}
}

func TestPersonasBecomeComponents(t *testing.T) {
	// Two points 5 apart lie 2.5 either side of their mean.
	e := must(ReadEmbeddings(write(t, "p.json", `{"items":[{"idx":1,"embedding":[3,4]},{"idx":0,"embedding":[0,0]}]}`)))
	if p := e.Personas[""]; fmt.Sprintf("%.6f", p[0][0]*p[1][0]) != "-6.250000" {
		t.Error(p)
	}
}

// FuzzRecords compares the decoder with encoding/json on a field's value.
func FuzzRecords(f *testing.F) {
	f.Add(`[[[1,1,1,1,1],[-1,-1,-1,-1,-1],[1,1,1,1,1],[0,0,0,0, 1.0]]]`)
	f.Add(`[[[0,-1,1e0],[0,0,0],[1,1,1],[1, 1, 1]]]`)
	f.Fuzz(func(t *testing.T, votes string) {
		text := `{"statement":"q","spins_history":[[1,1,1,-1]],"spins_raw_history":` + votes + "}"
		b, err := decodeRecords(strings.NewReader(text))
		var want [][][]float64
		if json.Unmarshal([]byte(votes), &want) != nil || strings.Contains(votes, "null") {
			if err == nil && len(b.episodes) == 1 && !json.Valid([]byte(text)) && !strings.Contains(votes, "NaN") {
				t.Fatal("accepted invalid JSON")
			}
			return
		}
		var flat []int8
		sound := len(want) == 0 || len(want) == 1 && len(want[0]) == 4
		for _, list := range slices.Concat(want...) {
			sound = sound && len(list) == len(want[0][0])
			for _, v := range list {
				flat, sound = append(flat, int8(v)), sound && (v == 0 || v == 1 || v == -1)
			}
		}
		if len(flat) > 0 && (sound != (err == nil) || sound && !slices.Equal(b.episodes[0].Votes, flat)) {
			t.Fatalf("want %v (sound %v), got %v", flat, sound, err)
		}
	})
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
