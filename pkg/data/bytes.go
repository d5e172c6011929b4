package data

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"unsafe"

	"github.com/agentdyn/agentdyn/internal/parallel"
)

// asBytes and asValues view the same memory, for hashing and the cache.
func asBytes(v []int8) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v))), len(v))
}

func asValues(b []byte) []int8 {
	return unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(b))), len(b))
}

func zeros(v []int8) int { return bytes.Count(asBytes(v), []byte{0}) }

func ternary(v []int8) bool {
	b := asBytes(v)
	return bytes.Count(b, []byte{1})+bytes.Count(b, []byte{0xff})+zeros(v) == len(v)
}

func shortHash(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:6])
}

// appendTexts appends each text after its length.
func appendTexts(b []byte, texts ...string) []byte {
	for _, text := range texts {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	return b
}

// appendPacked appends values so that lists of one length differ if they do.
// The two low bits tell +1, -1 and 0 apart, so four of those share a byte.
func appendPacked(b []byte, values []int8) []byte {
	const low = 0x0303030303030303
	v, order := asBytes(values), binary.LittleEndian
	if !ternary(values) {
		return append(append(b, 0), v...)
	}
	for b = append(b, 1); len(v) >= 32; v = v[32:] {
		b = order.AppendUint64(b, order.Uint64(v)&low|order.Uint64(v[8:])&low<<2|order.Uint64(v[16:])&low<<4|order.Uint64(v[24:])&low<<6)
	}
	return append(b, v...)
}

// Fingerprint is a SHA-256 over the source and every field of every episode,
// in order. It is computed at each call, so it follows edits.
func (d *Dataset) Fingerprint() string {
	const batch = 128
	sums := make([]byte, (len(d.Episodes)+batch-1)/batch*sha256.Size)
	_ = parallel.For(len(sums)/sha256.Size, func(k int) error { // no task fails
		h := sha256.New()
		var head []byte
		for i := k * batch; i < min(k*batch+batch, len(d.Episodes)); i++ {
			e := &d.Episodes[i]
			head = appendTexts(head[:0], e.ID, e.Model, e.Mode, e.Question, e.GroundTruth, e.Lean, e.Graph.ID())
			for _, n := range [...]int{e.Replica, e.Agents, e.Rounds, len(e.States), len(e.Votes)} {
				head = binary.AppendVarint(head, int64(n))
			}
			head = appendPacked(appendPacked(head, e.States), e.Votes)
			h.Write(head)
		}
		copy(sums[k*sha256.Size:], h.Sum(nil))
		return nil
	})
	sum := sha256.Sum256(appendTexts(sums, string(d.Source.Kind), d.Source.Detail, d.Source.Notice))
	return hex.EncodeToString(sum[:])
}
