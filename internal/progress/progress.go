// Package progress reports long work to a terminal or, once pkg/nb is linked,
// to a notebook cell. Work that ends within half a second stays silent.
package progress

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const interval = 500 * time.Millisecond

// State is a snapshot of one task.
type State struct {
	ID          int64 // tells concurrent tasks apart
	Label, Note string
	Done, Total int64 // Total is 0 when unknown
	Elapsed     time.Duration
	Final       bool
}

// String gives one line of text.
func (s State) String() string {
	line := fmt.Sprintf("%s: %d", s.Label, s.Done)
	if s.Total > 0 {
		line += fmt.Sprintf(" of %d", s.Total)
	}
	if s.Note != "" {
		line += ", " + s.Note
	}
	if s.Final {
		line += fmt.Sprintf(" (%s)", s.Elapsed.Round(100*time.Millisecond))
	}
	return line
}

// Display shows a state. Replace it only from an init function or a test.
var Display = Terminal

var lastLogged atomic.Int64

// Terminal writes to standard error: one line rewritten in place on a
// terminal, otherwise a line every ten seconds and a final one.
func Terminal(s State) {
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		fmt.Fprintf(os.Stderr, "\r\x1b[K%s", s)
		if s.Final {
			fmt.Fprintln(os.Stderr)
		}
		return
	}
	if now := time.Now().Unix(); s.Final || now-lastLogged.Load() >= 10 {
		lastLogged.Store(now)
		fmt.Fprintln(os.Stderr, s)
	}
}

// Bar tracks one task. Its methods are safe for concurrent use.
type Bar struct {
	mu           sync.Mutex
	state        State
	start, shown time.Time
}

var tasks atomic.Int64

// Start begins a task of total steps, or of unknown length if total is 0.
func Start(label string, total int64) *Bar {
	now := time.Now()
	return &Bar{state: State{ID: tasks.Add(1), Label: label, Total: total}, start: now, shown: now}
}

// Add counts n more steps.
func (b *Bar) Add(n int64) { b.update(func(s *State) { s.Done += n }) }

// Set replaces the count and the note shown after it.
func (b *Bar) Set(done int64, note string) {
	b.update(func(s *State) { s.Done, s.Note = done, note })
}

// Finish shows the final state, if the task was long enough to be shown.
func (b *Bar) Finish() { b.update(func(s *State) { s.Final = true }) }

func (b *Bar) update(change func(*State)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.state.Final {
		return
	}
	change(&b.state)
	now := time.Now()
	b.state.Elapsed = now.Sub(b.start)
	if now.Sub(b.shown) >= interval || b.state.Final && b.state.Elapsed >= interval {
		b.shown = now
		Display(b.state)
	}
}
