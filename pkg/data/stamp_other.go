//go:build !unix

package data

// fileStamp has no safe stamp here, so nothing is cached.
func fileStamp(string) (stamp string, ok bool) { return "", false }
