package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func names(t *testing.T, dir string) (all string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		all += entry.Name()
	}
	return all
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path, broken := filepath.Join(t.TempDir(), "new", "f"), errors.New("broken")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return broken
	})
	if content, _ := os.ReadFile(path); !errors.Is(err, broken) || string(content) != "old" || names(t, filepath.Dir(path)) != "f" {
		t.Errorf("%v; %d bytes in a folder of %q", err, len(content), names(t, filepath.Dir(path)))
	}
}

func TestPruneKeepsTheNewest(t *testing.T) {
	dir := t.TempDir()
	for k, name := range []string{"b", "c", "a"} {
		path, at := filepath.Join(dir, name), time.Unix(int64(1000*(k+1)), 0)
		if err := errors.Join(WriteBytes(path, make([]byte, 10)), os.Chtimes(path, at, at)); err != nil {
			t.Fatal(err)
		}
	}
	if Prune(dir, 25); names(t, dir) != "ac" {
		t.Errorf("kept %q", names(t, dir))
	}
	if Prune(dir, 1); names(t, dir) != "a" {
		t.Errorf("kept %q", names(t, dir))
	}
}
