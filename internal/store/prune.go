package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Prune removes the oldest files of a cache folder until the rest hold at most
// limit bytes. The newest file always stays. A file that cannot be removed is
// left for the next time.
func Prune(dir string, limit int64) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for k, file := range files {
		if limit -= file.Size(); limit < 0 && k > 0 {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
