//go:build unix

package data

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// fileStamp changes whenever a regular file does. It includes the time of the
// last status change, which no copy or touch can set back.
func fileStamp(path string) (stamp string, ok bool) {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil || s.Mode&unix.S_IFMT != unix.S_IFREG {
		return "", false
	}
	return fmt.Sprint(s.Dev, s.Ino, s.Size, s.Mtim, s.Ctim), true
}
