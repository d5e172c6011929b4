package llm

import (
	"os"
	"strings"
	"testing"
)

func FuzzRecord(f *testing.F) {
	sample, err := os.ReadFile("testdata/run-v1-partial/journal.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(string(sample)) {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		rec, err := decodeRecord(line)
		if err != nil {
			return
		}
		newTally().count(rec)
		for _, v := range rec.Vectors {
			if x, err := v.unpack(); err == nil && len(x)*v.Bits != 8*len(v.Data) {
				t.Errorf("%d components from %+v", len(x), v)
			}
		}
	})
}
