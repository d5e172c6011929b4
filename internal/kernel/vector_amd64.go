package kernel

import (
	"math"

	"golang.org/x/sys/cpu"
)

var hasVector = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// Constants that the assembly reads by position.
//
//nolint:unused // read from assembly
var (
	expConstants = [...]float64{700, math.Log2E, 3 << 51, math.Ln2, 1 << 52}
	// 1/n!: on |x| ≤ ln(2)/2 the remainder is below 1e-14.
	expSeries = [...]float64{
		1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040,
		1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800,
	}
	// 2/(2n+1): on |s| ≤ 1/3 the remainder is below 2e-15.
	atanhSeries = [...]float64{
		2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13,
		2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25, 2.0 / 27,
	}
	philoxConstants   = [...]uint64{0, 2, 4, 6, 0xD2511F53, 0xCD9E8D57}
	logisticConstants = [...]uint32{
		math.Float32bits(0.5), math.Float32bits(1 << 32), halfStep, exponent, math.Float32bits(math.Ln2 / (1 << 23)),
		math.Float32bits(2.0 / 7), math.Float32bits(2.0 / 5), math.Float32bits(2.0 / 3), math.Float32bits(2),
		signBit, math.Float32bits(1),
	}
)

//go:noescape
func linearAVX2(z, x, w []float64)

//go:noescape
func residualsAVX2(z, curvature, up, total []float64)

//go:noescape
func logLossAVX2(sum *Sum, z, up, total []float64)

//go:noescape
func projectAVX2(sums []Sum, x, r []float64)

//go:noescape
func gramAVX2(sums []Sum, x, v []float64, cols int)

//go:noescape
func unpackAVX2(x []float64, keys []uint64, fields []Field)

//go:noescape
func widenAVX2(ranges []Range, x []float64)

//go:noescape
func philoxAVX2(dst *float32, key *Key, width, quads, draw, quad, round int)

//go:noescape
func logisticAVX2(x []float32)

//go:noescape
func stepAVX2(s *Step)
