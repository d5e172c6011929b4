// Package seed derives random streams from a seed and an identity, so that no
// result depends on threads, shards or the order of work.
package seed

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

func digest(seed int64, identity []string) [sha256.Size]byte {
	buf := binary.LittleEndian.AppendUint64(make([]byte, 0, 256), uint64(seed))
	for _, part := range identity {
		buf = binary.LittleEndian.AppendUint64(buf, uint64(len(part)))
		buf = append(buf, part...)
	}
	return sha256.Sum256(buf)
}

// Derive hashes a seed and an identity to 64 bits. Parts are length-prefixed,
// so ("ab", "c") and ("a", "bc") differ.
func Derive(seed int64, identity ...string) uint64 {
	d := digest(seed, identity)
	return binary.LittleEndian.Uint64(d[:])
}

// Rand returns the random stream of a seed and an identity.
func Rand(seed int64, identity ...string) *rand.Rand {
	d := digest(seed, identity)
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(d[:]), binary.LittleEndian.Uint64(d[8:])))
}
