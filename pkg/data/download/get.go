package download

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/agentdyn/agentdyn/internal/progress"
)

const (
	attempts = 4
	maxBytes = 1 << 30
)

// The waits are variables so that tests can shorten them.
var (
	firstPause = 500 * time.Millisecond // doubles with each attempt
	answerWait = 6 * time.Second        // for the response's header
	stallWait  = 30 * time.Second       // for more of its body
)

// transient is a failure of a server that did answer, so worth another attempt.
// With no answer the machine is probably offline, and should learn so quickly.
type transient struct{ error }

// get saves url as path if check accepts it, and returns its SHA-256.
func get(ctx context.Context, url, path string, check func(string) error) (sum string, err error) {
	for attempt := 1; ; attempt++ {
		sum, err = getOnce(ctx, url, path, check)
		if attempt == attempts || !errors.As(err, new(transient)) {
			return sum, err
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(firstPause << (attempt - 1)):
		}
	}
}

func getOnce(ctx context.Context, url, path string, check func(string) error) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".download-*")
	if err != nil {
		return "", err
	}
	defer func() { _, _ = f.Close(), os.Remove(f.Name()) }() // both fail after a success
	hash := sha256.New()
	if err := copyURL(ctx, io.MultiWriter(f, hash), url, filepath.Base(path)); err != nil {
		return "", err
	}
	if err := errors.Join(f.Chmod(0o644), f.Sync(), f.Close()); err != nil {
		return "", err
	}
	if err := check(f.Name()); err != nil {
		// Not wrapped: the server's mistake is not the user's bad input.
		return "", errors.New("the server sent something else: " + err.Error())
	}
	return hex.EncodeToString(hash.Sum(nil)), os.Rename(f.Name(), path)
}

func copyURL(ctx context.Context, w io.Writer, url, name string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(answerWait, func() { cancel(errors.New("the server does not answer")) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if errors.Is(err, io.EOF) {
		return transient{err}
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if code := response.StatusCode; code != http.StatusOK {
		err := fmt.Errorf("the server answered %s", response.Status)
		if code >= http.StatusInternalServerError || code == http.StatusTooManyRequests {
			return transient{err}
		}
		return err
	}
	bar := progress.Start("Downloading "+name+", bytes", max(response.ContentLength, 0))
	defer bar.Finish()
	for total := int64(0); total <= maxBytes; {
		watchdog.Reset(stallWait)
		n, err := io.CopyN(w, response.Body, 32<<10)
		total += n
		bar.Add(n)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return transient{fmt.Errorf("the transfer stopped after %d bytes: %w", total, err)}
		}
	}
	return fmt.Errorf("the file is over %d MiB, which is the limit", maxBytes>>20)
}
