package llm_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentdyn/agentdyn/internal/progress"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/scripted"
)

var errBusy = errors.New("busy")

// simulated runs a test on a simulated clock, and hands it the progress shown so far.
func simulated(t *testing.T, test func(t *testing.T, shown *strings.Builder)) {
	var shown strings.Builder
	progress.Display = func(s progress.State) { shown.WriteString(s.String() + "\n") }
	defer func() { progress.Display = progress.Terminal }()
	synctest.Test(t, func(t *testing.T) { test(t, &shown) })
}

func answering(script func(llm.Request) error) llm.Options {
	return llm.Options{Model: weights{Model: scripted.Replies("m", func(req llm.Request, _ *rand.Rand) (llm.Reply, error) {
		return llm.Reply{Text: "hi"}, script(req)
	})}}
}

func TestBackoffDoublesToACapAndHonoursRetryAfter(t *testing.T) {
	simulated(t, func(t *testing.T, shown *strings.Builder) {
		var times []time.Time
		report, err := each(t, llm.Endpoint{Attempts: 14}, answering(func(llm.Request) error {
			switch times = append(times, time.Now()); len(times) {
			case 13:
				return &llm.TransientError{Err: errBusy, After: 5 * time.Minute}
			case 14:
				return nil
			}
			return &llm.TransientError{Err: errBusy}
		}), 1, askOnce)
		if err != nil || report.Faults != 13 || times[13].Sub(times[12]) != 5*time.Minute || !strings.Contains(shown.String(), "1 retrying") {
			t.Fatal(report, err, times)
		}
		for i, seconds := range []float64{0.25, 0.5, 1, 2, 4, 8, 16, 32, 60, 60, 60, 60} {
			if wait := times[i+1].Sub(times[i]).Seconds(); wait < seconds/2 || wait > seconds {
				t.Errorf("wait %d was %v s", i, wait)
			}
		}
	})
}

func TestConcurrencyAndRateAreBounded(t *testing.T) {
	for _, c := range []struct {
		endpoint llm.Endpoint
		most     int64
		took     time.Duration
	}{
		{llm.Endpoint{Concurrency: 3}, 3, 4 * time.Second},
		{llm.Endpoint{Concurrency: 3, RequestsPerMinute: 30}, 1, 23 * time.Second},
	} {
		simulated(t, func(t *testing.T, _ *strings.Builder) {
			var busy atomic.Int64
			start := time.Now()
			_, err := each(t, c.endpoint, answering(func(llm.Request) error {
				defer busy.Add(-1)
				if n := busy.Add(1); n > c.most {
					t.Errorf("%d calls in flight", n)
				}
				time.Sleep(time.Second)
				return nil
			}), 6, func(s *llm.Session, _ int) error {
				_, err := s.ChatAll([]llm.Call{{Key: "a", Messages: llm.Prompt("", "a")}, {Key: "b", Messages: llm.Prompt("", "b")}})
				return err
			})
			if err != nil || time.Since(start) != c.took {
				t.Errorf("12 calls took %v: %v", time.Since(start), err)
			}
		})
	}
}

func TestOneUnitFailsAloneAndManyStopTheRun(t *testing.T) {
	simulated(t, func(t *testing.T, shown *strings.Builder) {
		e := llm.Endpoint{Attempts: 1, Price: llm.Price{Output: 1e6}}
		report, err := each(t, e, answering(func(req llm.Request) error {
			time.Sleep(10 * time.Second)
			if req.ID == "stage/001/key" {
				return &llm.TransientError{Err: errBusy}
			}
			return nil
		}), 5, func(s *llm.Session, i int) error {
			_ = askOnce(s, i) // dropping the error must not make the unit count as finished
			return nil
		})
		wantError(t, err, "1 of 5 units failed", "busy")
		if report.Units != 4 || report.Complete || !strings.Contains(shown.String(), "stage: 2 of 5, 1 failed, 0 retrying, 2 calls, 4 tokens, cost 2.0000, about 3") {
			t.Error(report, shown)
		}
		report, err = each(t, e, answering(func(llm.Request) error { return &llm.TransientError{Err: errBusy} }), 100, askOnce)
		if !errors.Is(err, errBusy) || report.Faults != 3 {
			t.Error(report, err)
		}
	})
}
