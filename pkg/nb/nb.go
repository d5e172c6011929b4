// Package nb shows figures, tables, readings and progress in a GoNB notebook
// cell, and fails the cell on an error. Outside a notebook it prints text.
package nb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/markup"
)

// Check fails the cell if err is not nil: it prints the message, with no stack,
// and exits with status 2 for bad input or 1 otherwise. Deferred calls do not run.
func Check(err error) {
	if err == nil {
		return
	}
	status := 1
	if input.IsBad(err) {
		status = 2
	}
	if errors.Is(err, context.Canceled) {
		err = fmt.Errorf("interrupted: %w", err)
	}
	fmt.Fprintln(os.Stderr, "Error:", err)
	flush()
	os.Exit(status)
}

// Must returns value, or fails the cell as [Check] does.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Say shows a computed reading. The format is Markdown with fmt's verbs. The
// arguments stay text, whatever Markdown, HTML or $mathematics$ they hold.
// Verbs that do not match the arguments fail the cell.
func Say(format string, args ...any) {
	sentence, err := markup.Fill(format, args...)
	Check(err)
	display(sentence.String(), protocol.MIMETextMarkdown, sentence.Markdown(), nil)
}

var interruptible = sync.OnceValue(func() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
})

// Context is cancelled when the kernel is interrupted, which leaves a run five
// seconds to save its work. A second interrupt ends the cell at once.
func Context() context.Context { return interruptible() }
