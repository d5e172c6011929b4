package kernel

import (
	"math"
	"slices"
)

// Block is the number of rows stored together. A matrix is a run of blocks,
// each holding Block values of its first column, then of its second, and so
// on. Every per-row slice has a multiple of Block entries.
const Block = 32

// Sum is a running total, kept in four parts so that it fits a vector register.
type Sum [4]float64

// Total adds up the parts.
func (s *Sum) Total() float64 { return (s[0] + s[1]) + (s[2] + s[3]) }

// Index returns the position of row i and column j in a matrix of cols columns.
func Index(i, j, cols int) int { return (i&^(Block-1))*cols + j*Block + i&(Block-1) }

func column(x []float64, first, cols, j int) *[Block]float64 {
	return (*[Block]float64)(x[first*cols+j*Block:])
}

// Linear sets z = x·w.
func Linear(z, x, w []float64) {
	x = x[:len(z)*len(w)]
	if Vector {
		linearAVX2(z, x, w)
		return
	}
	for first := 0; first < len(z); first += Block {
		for i := 0; i < Block; i += 4 {
			var a, b, c, d float64
			for j, weight := range w {
				v := column(x, first, len(w), j)[i : i+4]
				a, b, c, d = a+weight*v[0], b+weight*v[1], c+weight*v[2], d+weight*v[3]
			}
			*(*[4]float64)(z[first+i:]) = [4]float64{a, b, c, d}
		}
	}
}

// Residuals replaces each logit z by total·p − up, the derivative of the log
// loss of up successes in total trials, and sets curvature to total·p·(1−p).
func Residuals(z, curvature, up, total []float64) {
	curvature, up, total = curvature[:len(z)], up[:len(z)], total[:len(z)]
	if Vector {
		residualsAVX2(z, curvature, up, total)
		return
	}
	for i := range z {
		e := math.Exp(min(-z[i], 700))
		p := 1 / (1 + e)
		z[i], curvature[i] = total[i]*p-up[i], total[i]*p*(e*p)
	}
}

// LogLoss returns Σ up·ln(1+e^−z) + (total−up)·ln(1+e^z).
func LogLoss(z, up, total []float64) float64 {
	up, total = up[:len(z)], total[:len(z)]
	var sum Sum
	if Vector {
		logLossAVX2(&sum, z, up, total)
		return sum.Total()
	}
	for i, z := range z {
		sum[i%4] += total[i]*math.Log1p(math.Exp(-math.Abs(z))) + (total[i]-up[i])*max(z, 0) + up[i]*max(-z, 0)
	}
	return sum.Total()
}

// Project adds Σ_i x[i][j]·r[i] to sums[j], for every column j.
func Project(sums []Sum, x, r []float64) {
	x = x[:len(r)*len(sums)]
	if Vector {
		projectAVX2(sums, x, r)
		return
	}
	for first := 0; first < len(r); first += Block {
		projectBlock(sums, x[first*len(sums):], (*[Block]float64)(r[first:]))
	}
}

func projectBlock(sums []Sum, block []float64, r *[Block]float64) {
	for j := range sums {
		v := (*[Block]float64)(block[j*Block:])
		a, b, c, d := sums[j][0], sums[j][1], sums[j][2], sums[j][3]
		for i := 0; i < Block; i += 4 {
			a, b, c, d = a+v[i]*r[i], b+v[i+1]*r[i+1], c+v[i+2]*r[i+2], d+v[i+3]*r[i+3]
		}
		sums[j] = Sum{a, b, c, d}
	}
}

// Gram adds Σ_i x[i][j]·x[i][k]·v[i] to sums[j(j+1)/2+k], for k ≤ j < cols.
func Gram(sums []Sum, x, v []float64, cols int) {
	sums, x = sums[:cols*(cols+1)/2], x[:len(v)*cols]
	if Vector {
		gramAVX2(sums, x, v, cols)
		return
	}
	var scaled [Block]float64
	for first := 0; first < len(v); first += Block {
		for j := range cols {
			for i, value := range column(x, first, cols, j) {
				scaled[i] = value * v[first+i]
			}
			projectBlock(sums[j*(j+1)/2:][:j+1], x[first*cols:], &scaled)
		}
	}
}

// Field is a bit field of a packed row, which stands for Scale·field + Offset.
type Field struct {
	Shift, Mask   uint64 // Mask applies after the shift, and is below 2^52
	Scale, Offset float64
}

// Unpack fills x with one row per key and one column per field.
func Unpack(x []float64, keys []uint64, fields []Field) {
	x = x[:len(keys)*len(fields)]
	if Vector {
		unpackAVX2(x, keys, fields)
		return
	}
	for first := 0; first < len(keys); first += Block {
		for j, f := range fields {
			v := column(x, first, len(fields), j)
			for i, key := range (*[Block]uint64)(keys[first:]) {
				v[i] = f.Scale*float64(int64(key>>f.Shift&f.Mask)) + f.Offset
			}
		}
	}
}

// Range is a running least and greatest value, each kept in four parts.
type Range struct{ lo, hi [4]float64 }

// EmptyRange has seen no value.
func EmptyRange() Range {
	inf := math.Inf(1)
	return Range{[4]float64{inf, inf, inf, inf}, [4]float64{-inf, -inf, -inf, -inf}}
}

// Limits returns the least and greatest value.
func (r *Range) Limits() [2]float64 { return [2]float64{slices.Min(r.lo[:]), slices.Max(r.hi[:])} }

// Widen makes ranges[j] hold column j of x, which has no NaN.
func Widen(ranges []Range, x []float64) {
	x = x[:len(x)-len(x)%(len(ranges)*Block)]
	if Vector {
		widenAVX2(ranges, x)
		return
	}
	for first := 0; first < len(x)/len(ranges); first += Block {
		for j := range ranges {
			r := &ranges[j]
			for i, v := range column(x, first, len(ranges), j) {
				r.lo[i%4], r.hi[i%4] = min(r.lo[i%4], v), max(r.hi[i%4], v)
			}
		}
	}
}
