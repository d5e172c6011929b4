package live_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/agentdyn/agentdyn/internal/progress"
	"github.com/agentdyn/agentdyn/pkg/llm"
	"github.com/agentdyn/agentdyn/pkg/llm/live"
)

// BenchmarkJournalled makes b.N calls of 1 kB, 64 at a time, to an instant server
// in this process. The time includes syncing and packing the journal. The live
// heap is read after the first tenth of the calls and after the last.
func BenchmarkJournalled(b *testing.B) {
	progress.Display = func(progress.State) {}
	defer func() { progress.Display = progress.Terminal }()
	for _, provider := range providers {
		b.Run(provider, func(b *testing.B) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				_, _ = io.WriteString(w, cmp.Or(about[r.URL.Path], hello[provider]))
			}))
			defer server.Close()
			start := cpuTime(b)
			spec := chatSpec(llm.Endpoint{Provider: provider, Model: "m", BaseURL: server.URL, Concurrency: 64, Sampling: llm.Sampling{Temperature: 1}})
			report, err := llm.Run(b.Context(), spec, llm.Options{Dir: b.TempDir(), Connect: live.Connect}, func(r *llm.Runner) error {
				return cmp.Or(benchStage(b, r, "early", b.N/10), benchStage(b, r, "late", b.N-b.N/10))
			})
			if err != nil || report.Calls != int64(b.N) {
				b.Fatal(report, err)
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
			b.ReportMetric(float64(b.N)/(cpuTime(b)-start).Seconds(), "calls/cpu-s")
		})
	}
}

func benchStage(b *testing.B, r *llm.Runner, name string, calls int) error {
	const perUnit = 20
	units := make([]llm.Unit, (calls+perUnit-1)/perUnit)
	for i := range units {
		units[i].ID = strconv.Itoa(i)
	}
	prompt := llm.Prompt("", strings.Repeat("ten bytes ", 100))
	_, err := r.Each(name, units, func(s *llm.Session, i int) error {
		for k := range min(perUnit, calls-i*perUnit) {
			if _, err := s.Chat(llm.Call{Key: strconv.Itoa(k), Messages: prompt}); err != nil {
				return err
			}
		}
		return nil
	})
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/1e6, name+"-heap-MB")
	return err
}

// cpuTime is user and system time together, which other work on the machine hardly changes.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
