package live_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/live"
)

const killUnits, killSteps, inFlight = 50, 20, 8

// chains runs 1,000 calls. Each prompt holds its own name and the last reply.
func chains(t *testing.T, url, dir string) error {
	e := llm.Endpoint{Provider: "openai", Model: "m", BaseURL: url, Concurrency: inFlight, Sampling: llm.Sampling{Temperature: 1}}
	units := make([]llm.Unit, killUnits)
	for i := range units {
		units[i].ID = strconv.Itoa(i)
	}
	_, err := llm.Run(t.Context(), chatSpec(e), llm.Options{Dir: dir, Connect: live.Connect}, func(r *llm.Runner) error {
		_, err := r.Each("chain", units, func(s *llm.Session, i int) error {
			history := []string{"start"}
			for step := range killSteps {
				name := fmt.Sprintf("chain/%d/%d", i, step)
				reply, err := s.Chat(llm.Call{Key: strconv.Itoa(step), Messages: llm.Prompt(name, history[step]), JSON: true})
				if err != nil {
					return err
				}
				history = append(history, string(reply.Outcome)+" "+reply.Text)
			}
			s.Save(history)
			return nil
		})
		return err
	})
	return err
}

// flaky gives one call in ten a bad reply and, for another one in ten, fails the first attempt.
type flaky struct {
	mu       sync.Mutex
	asked    map[string]int
	answered int
	fuse     int // requests until blow is called
	blow     func()
}

func (f *flaky) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Seed     int
		Messages []llm.Message
	}
	if json.NewDecoder(r.Body).Decode(&req) != nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	name, hash := req.Messages[0].Content, crc32.ChecksumIEEE(fmt.Append(nil, req))
	f.asked[name]++
	if f.fuse--; f.fuse == 0 {
		f.blow()
	}
	if kind := hash % 40; kind < 4 && f.asked[name] == 1 {
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader([]int{429, 503, 200, 200}[kind])
		_, _ = io.WriteString(w, []string{"", "<html>", `{"error":"upstream"}`, `{"choices":[{"mess`}[kind])
		return
	}
	f.answered++
	choice := cmp.Or(map[uint32]string{
		4: `"message":{"content":"{"},"finish_reason":"length"`, 5: `"message":{"content":""}`,
		6: `"message":{"refusal":"no"}`, 7: `"message":{"content":"prose"}`,
	}[hash%40], fmt.Sprintf(`"message":{"content":"{\"n\":%d}"}`, hash))
	_, _ = io.WriteString(w, `{"choices":[{`+choice+`}],"usage":{"prompt_tokens":7,"completion_tokens":2}}`)
}

func serveFlaky(t *testing.T) (*flaky, string) {
	f := &flaky{asked: map[string]int{}}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	return f, server.URL
}

// victim is the process that gets killed. A file-size limit stands in for a full disk.
func victim(t *testing.T, url, dir, room string) {
	if size, err := strconv.ParseUint(room, 10, 64); err == nil {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}); err != nil {
			t.Fatal(err)
		}
	}
	t.Fatal(chains(t, url, dir))
}

// runVictim runs it until the server has had some requests and sends the signal.
func (f *flaky) runVictim(t *testing.T, url, dir, room string, requests int, signal os.Signal) (output string) {
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "VICTIM_URL="+url, "VICTIM_DIR="+dir, "VICTIM_ROOM="+room)
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	f.mu.Lock()
	f.fuse, f.blow = requests, func() { _ = cmd.Process.Signal(signal) }
	err := cmd.Start()
	f.mu.Unlock()
	if err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	return out.String()
}

// stored reads the journal without the package's help.
func stored(dir string) (ids []string) {
	content, _ := os.ReadFile(filepath.Join(dir, "journal.jsonl"))
	for line := range strings.Lines(string(content)) {
		var rec struct{ Kind, ID string }
		if json.Unmarshal([]byte(line), &rec) == nil && rec.Kind == "chat" && strings.HasSuffix(line, "\n") {
			ids = append(ids, rec.ID)
		}
	}
	return ids
}

func TestKilledRunLosesAndRepeatsNothing(t *testing.T) {
	if url := os.Getenv("VICTIM_URL"); url != "" {
		victim(t, url, os.Getenv("VICTIM_DIR"), os.Getenv("VICTIM_ROOM"))
	}
	f, url := serveFlaky(t)
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(4, 0))
	askedWhenStored, lost := map[string]int{}, 0
	audit := func(cause string, allowed int) {
		f.mu.Lock()
		defer f.mu.Unlock()
		ids := stored(dir)
		for _, id := range ids {
			askedWhenStored[id] = cmp.Or(askedWhenStored[id], f.asked[id])
		}
		// A dead process's last requests may arrive after its audit, so the allowance accumulates.
		if lost += allowed; f.answered-len(ids) > lost {
			t.Errorf("after %s, %d replies were given and %d stored", cause, f.answered, len(ids))
		}
	}

	if out := f.runVictim(t, url, dir, "", 30, os.Interrupt); !strings.Contains(out, "interrupted") {
		t.Errorf("Ctrl-C: %s", out)
	}
	audit("Ctrl-C", 0)
	info, err := os.Stat(filepath.Join(dir, "journal.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	if out := f.runVictim(t, url, dir, fmt.Sprint(info.Size()+20_011), -1, nil); !strings.Contains(out, "make room on the disk") {
		t.Errorf("full disk: %s", out)
	}
	audit("a full disk", inFlight)
	for range 10 {
		f.runVictim(t, url, dir, "", 1+rng.IntN(100), os.Kill)
		audit("kill -9", inFlight)
		if report, err := llm.Inspect(dir); err != nil || report.Complete || report.Source.Notice == "" {
			t.Fatalf("the killed run reads as %v, %v", report, err)
		}
	}

	if err := chains(t, url, dir); err != nil {
		t.Fatal(err)
	}
	for id, n := range askedWhenStored {
		if f.asked[id] != n {
			t.Errorf("%s was asked again after it was stored", id)
		}
	}
	t.Logf("%d replies were given for 1,000 calls, over 12 stops with %d in flight", f.answered, inFlight)
	sameAsUnbroken(t, dir)
}

func sameAsUnbroken(t *testing.T, dir string) {
	_, url := serveFlaky(t)
	unbroken := t.TempDir()
	if err := chains(t, url, unbroken); err != nil {
		t.Fatal(err)
	}
	want, wantReport, errWant := llm.Saved[[]string](unbroken, "chain")
	got, report, err := llm.Saved[[]string](dir, "chain")
	if err != nil || errWant != nil || len(got) != killUnits || !reflect.DeepEqual(got, want) {
		t.Fatalf("the results differ from an unbroken run's: %v, %v", err, errWant)
	}
	if report.Calls != 1000 || report.Usage != (llm.Usage{Input: 7000, Output: 2000}) || !reflect.DeepEqual(report.Outcomes, wantReport.Outcomes) {
		t.Errorf("got %v\nwant %v", report, wantReport)
	}
	if faulty := wantReport.Faults + 1000 - wantReport.Outcomes[llm.OK]; faulty < 160 || faulty > 240 || len(report.Outcomes) != 5 {
		t.Errorf("%d of 1,000 calls were faulty, and the plan was one in five: %v", faulty, wantReport)
	}
}
