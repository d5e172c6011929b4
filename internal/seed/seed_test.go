package seed

import "testing"

// Stored runs depend on these values. The first is Python's
// hashlib.sha256(struct.pack("<qQ", -7, 2) + b"ab"), read as a little-endian uint64.
func TestDeriveIsStableAndKeepsPartsApart(t *testing.T) {
	if got := Derive(-7, "ab"); got != 0xa40cfd1d3379d36b {
		t.Errorf("got %#x", got)
	}
	if Derive(0, "ab", "c") == Derive(0, "a", "bc") || Rand(0, "a").Uint64() == Rand(1, "a").Uint64() {
		t.Error("different identities share a stream")
	}
}
