package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	dataRecord = `{"statement":"q","replica":0,"J":[[0,1],[1,0]],"spins_history":[[1,-1],[-1,0]],"spins_raw_history":[[[1],[1]],[[-1],[0]]]}`
	dataTable  = "episode,question,round,agent,opinion\ne,q,0,0,1\ne,q,0,1,-1\ne,q,1,0,-1\ne,q,1,1,-1\n"
)

// dataFiles saves x.json, and any more as x1.json and so on, in a new folder.
func dataFiles(t *testing.T, contents ...string) (first string) {
	dir := t.TempDir()
	for k, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, "x"+[]string{"", "1"}[k]+".json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "x.json")
}

func dataZipped(text string, level int) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, level)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

func dataParquet(t *testing.T, name string) string {
	b, err := os.ReadFile("../../pkg/data/parquet/testdata/" + name + ".parquet")
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

func TestDataAuditPrintsJSON(t *testing.T) {
	t.Setenv("AGENTDYN_CACHE", t.TempDir())
	for content, want := range map[string]string{
		dataRecord:               "1 0 1 1 1 1",
		dataTable:                "1 1 0 0 0 0",
		dataParquet(t, "snappy"): "5 5 0 0 0 0",
	} {
		for _, path := range []string{dataFiles(t, content), dataFiles(t, dataZipped(content, 1))} {
			status, stdout, stderr := execute(t, "data", "audit", path, "--json")
			var a map[string]any
			err := json.Unmarshal([]byte(stdout), &a)
			got := fmt.Sprint(a["episodes"], a["kept"], a["dropped_zero"], a["failed_votes"], a["zero_states"], a["disagreeing_states"])
			if status != 0 || err != nil || got != want || a["provenance"] == nil {
				t.Errorf("%.20q: status %d, %s%s", content, status, stdout, stderr)
			}
		}
	}
}

func TestDataFaultsExitWithTwoAndNameThePlace(t *testing.T) {
	t.Setenv("AGENTDYN_CACHE", t.TempDir())
	check := func(path string, words ...string) {
		t.Helper()
		status, stdout, stderr := execute(t, "data", "audit", path)
		if status != 2 || stdout != "" || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(stderr, word) }) {
			t.Errorf("want %q; got status %d, %s%s", words, status, stdout, stderr)
		}
	}
	for second, words := range map[string][]string{
		dataRecord[:70]: {`field "spins_history"`, "ends inside"},
		strings.Replace(dataRecord, "[1,0]]", "[1]]", 1):   {`field "J"`, "at [1]", "ragged"},
		strings.Replace(dataRecord, "[-1,0]]", "[-1]]", 1): {`field "spins_history"`, "at [1]", "ragged"},
		strings.Replace(dataRecord, "[-1,0]", "[-1,2]", 1): {`field "spins_history"`, `at [1][1], the value is "2"`},
		dataRecord: {"duplicate of", `"replica"`},
	} {
		for _, content := range []string{"[" + dataRecord + "," + second + "]", dataRecord + "\n" + second} {
			check(dataFiles(t, content), append(words, "episode 2")...)
			check(dataFiles(t, dataZipped(content, 1)), append(words, "episode 2")...)
		}
		check(filepath.Dir(dataFiles(t, dataRecord, second)), append(words, "x1.json")...)
	}
	for content, words := range map[string][]string{
		"":                {"x.json", "empty"},
		"[]":              {"no episodes"},
		dataZipped("", 1): {"empty"},
		dataZipped(dataRecord+dataRecord, gzip.NoCompression)[:len(dataRecord)+85]: {`episode 2, field "spins_history"`, "cut short"},

		dataTable[:len(dataTable)-3]:                    {`episode "e"`, `column "opinion"`, "cut short"},
		dataTable[:len(dataTable)-4]:                    {`episode "e"`, `column "opinion"`, "cut short"},
		dataTable[:len(dataTable)-8]:                    {`episode "e"`, `column "round"`, "cut short"},
		dataTable[:len(dataTable)-11]:                   {`episode "e"`, "agent 1 has no row in round 1"},
		dataTable + dataTable:                           {`episode "e"`, "agent 0 in round 0", "duplicate"},
		strings.Replace(dataTable, "0,0,1", "0,0,2", 1): {`episode "e"`, `line 2, column "opinion"`},
		dataTable[:37]:                                  {"no rows"},

		dataParquet(t, "snappy")[:3000]: {"cut short"},
		dataParquet(t, "ragged"):        {"episode 2", `field "J"`, "ragged"},
		dataParquet(t, "duplicate"):     {"episode 2 is a duplicate of episode 1"},
		dataParquet(t, "two"):           {"episode 2", `field "spins_history": at [1][1]`},
		dataParquet(t, "empty"):         {"no episodes"},
	} {
		check(dataFiles(t, content), words...)
	}
	check(filepath.Dir(dataFiles(t, dataRecord, "")), "x1.json", "empty")
	check(t.TempDir(), "no .json episodes")
	check(filepath.Join(t.TempDir(), "absent"), "absent", "check the path")
}

func TestDataFetchFillsTheCacheOnce(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	arrays := fmt.Sprintf(`"J":%s,"spins_history":%s,"spins_raw_history":%s`, list(list("0", 32), 32), list(list("1", 32), 9), list(list(list("1", 5), 32), 9))
	var whole strings.Builder
	for replica := range 9600 {
		fmt.Fprintf(&whole, `{"statement":"q","replica":%d,%s}`, replica, arrays)
	}
	body := dataZipped(whole.String(), 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/good/clean_runs.json":
			_, _ = fmt.Fprint(w, body)
		case "/page/clean_runs.json":
			_, _ = fmt.Fprint(w, "<html>Sign in</html>")
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	t.Setenv("AGENTDYN_CACHE", t.TempDir())
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
	for _, c := range []struct {
		folder, offline string
		status          int
		want            string
	}{
		{"good", "1", 1, "AGENTDYN_OFFLINE"}, {"absent", "", 1, "404"}, {"page", "", 1, "web page"},
		{"good", "", 0, sum}, {"absent", "1", 0, sum},
	} {
		t.Setenv("AGENTDYN_DATA_URL", server.URL+"/"+c.folder)
		t.Setenv("AGENTDYN_OFFLINE", c.offline)
		if status, stdout, stderr := execute(t, "data", "fetch"); status != c.status || !strings.Contains(stdout+stderr, c.want) {
			t.Errorf("%+v: status %d, %s%s", c, status, stdout, stderr)
		}
	}
}
