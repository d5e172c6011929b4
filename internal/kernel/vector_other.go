//go:build !amd64

package kernel

const hasVector = false

// Vector is false on this processor, so none of these is called.

func linearAVX2(_, _, _ []float64)                       {}
func residualsAVX2(_, _, _, _ []float64)                 {}
func logLossAVX2(*Sum, []float64, []float64, []float64)  {}
func projectAVX2([]Sum, []float64, []float64)            {}
func gramAVX2([]Sum, []float64, []float64, int)          {}
func unpackAVX2([]float64, []uint64, []Field)            {}
func widenAVX2([]Range, []float64)                       {}
func philoxAVX2(*float32, *Key, int, int, int, int, int) {}
func logisticAVX2([]float32)                             {}
func stepAVX2(*Step)                                     {}
