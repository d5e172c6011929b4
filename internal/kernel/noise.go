package kernel

import "math"

// Lanes is the number of draws in one vector.
const Lanes = 8

// Key selects one stream of Philox4x32-10, a counter-based generator: any of
// its numbers can be computed without the others. See Salmon et al. (2011),
// Parallel random numbers: as easy as 1, 2, 3.
type Key [10][2]uint32

// NewKey expands a 64-bit key into its ten round keys.
func NewKey(key uint64) (k Key) {
	for round := range uint32(len(k)) {
		k[round] = [2]uint32{uint32(key) + round*0x9E3779B9, uint32(key>>32) + round*0xBB67AE85}
	}
	return k
}

func (k *Key) philox(c0, c1, c2, c3 uint32) [4]uint32 {
	for _, key := range k {
		p0, p1 := uint64(c0)*0xD2511F53, uint64(c2)*0xCD9E8D57
		c0, c1, c2, c3 = uint32(p1>>32)^c1^key[0], uint32(p1), uint32(p0>>32)^c3^key[1], uint32(p0)
	}
	return [4]uint32{c0, c1, c2, c3}
}

// Noise fills dst, a row of width draws per agent, with standard logistic
// variates: z + noise is positive with probability logistic(z). A variate
// depends only on the key and on its round, agent and draw, being word
// agent%4 of the counter (draw, agent/4, round, 0).
//
// width is a multiple of Lanes; firstAgent and the number of rows are multiples of 4.
func (k *Key) Noise(dst []float32, width, round, firstAgent, firstDraw int) {
	quads := len(dst) / (4 * width)
	if Vector && quads > 0 {
		for lane := 0; lane < width; lane += Lanes {
			philoxAVX2(&dst[lane], k, width, quads, firstDraw+lane, firstAgent/4, round)
		}
		logisticAVX2(dst)
		return
	}
	for quad := range quads {
		for lane := range width {
			for word, bits := range k.philox(uint32(firstDraw+lane), uint32(firstAgent/4+quad), uint32(round), 0) {
				dst[(4*quad+word)*width+lane] = logistic(bits)
			}
		}
	}
}

const (
	signBit  = 1 << 31
	exponent = 0xFF800000
	halfStep = 1 << 22 // half of one step of a float32's exponent
)

// logistic maps 32 random bits to ±ln((1−u)/u). One bit gives the sign and 31
// give u in (0, ½], so both tails are resolved down to 2^−32.
//
// With a = 1−u, and f = u·2^e near a, the logarithm is e·ln 2 + 2·atanh(s) for
// s = (a−f)/(a+f), |s| ≤ 0.2. The conversions forbid fused multiply-adds, so
// every processor gives the same bits.
func logistic(bits uint32) float32 {
	u := float32(int32(bits&^signBit)) + 0.5
	a := 1<<32 - u
	e := (math.Float32bits(a) - math.Float32bits(u) + halfStep) & exponent
	f := math.Float32frombits(math.Float32bits(u) + e)
	s := (a - f) / (a + f)
	q := float32(s * s)
	series := float32(q*(float32(q*(float32(q*(2.0/7))+2.0/5))+2.0/3)) + 2
	x := float32(s*series) + float32(float32(int32(e))*(math.Ln2/(1<<23)))
	return math.Float32frombits(math.Float32bits(x) ^ bits&signBit)
}
