// Package agentdyn measures what LLM agents do over many steps. The work is
// done by the packages under pkg; this one only knows the module's own source.
package agentdyn

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"strings"
	"sync"
)

// The code that decides a cached result. A test checks that nothing is missing.
//
//go:embed go.mod pkg/data/*.go pkg/sim/surrogate/*.go pkg/study/fidelity/*.go pkg/stats/boot/*.go
//go:embed internal/distinct/*.go internal/kernel/*.go internal/kernel/*.s internal/logit/*.go internal/seed/*.go
var source embed.FS

// CodeVersion is a hash of the source that decides cached results. It is part
// of their keys, so that no result outlives the code that made it.
func CodeVersion() string { return codeVersion() }

var codeVersion = sync.OnceValue(func() string {
	h := sha256.New()
	_ = fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, _ error) error { // embedded files cannot fail
		if !entry.IsDir() && !strings.HasSuffix(path, "_test.go") {
			content, _ := source.ReadFile(path)
			_, _ = fmt.Fprintf(h, "%s %d %s", path, len(content), content)
		}
		return nil
	})
	return hex.EncodeToString(h.Sum(nil)[:12])
})
