// Package logit fits ridge-penalised logistic regression to weighted rows.
package logit

import (
	"iter"

	"github.com/agentdyn/agentdyn/internal/kernel"
)

// ChunkRows is the most rows in a [Chunk]: few enough to pass through all the
// kernels in the first-level cache.
const ChunkRows = 4 * kernel.Block

// Chunk holds rows in the layout of package kernel. Column 0 is the constant 1.
// Row i stands for Total[i] trials, of which Up[i] succeeded; a row of padding
// has no trials.
type Chunk struct {
	X, Up, Total []float64
}

// Loss returns the log loss of weights w, summed over trials. It leaves the logits in z.
func (c Chunk) Loss(w []float64, z *[ChunkRows]float64) float64 {
	kernel.Linear(z[:len(c.Total)], c.X, w)
	return kernel.LogLoss(z[:len(c.Total)], c.Up, c.Total)
}

// Design is a matrix that is read a chunk at a time, and so need never be
// stored whole. A chunk is valid until the next.
type Design struct {
	Cols   int
	Chunks iter.Seq[Chunk]
}

// Losses returns the log loss of each set of weights, summed over trials.
func (d Design) Losses(weights ...[]float64) []float64 {
	var z [ChunkRows]float64
	losses := make([]float64, len(weights))
	for c := range d.Chunks {
		for k, w := range weights {
			losses[k] += c.Loss(w, &z)
		}
	}
	return losses
}

// derivatives sets gradient, and hessian unless it is nil, to scale times those
// of the summed log loss. hessian is row-major.
func (d Design) derivatives(w []float64, scale float64, gradient, hessian []float64) {
	var z, curvature [ChunkRows]float64
	first, second := make([]kernel.Sum, d.Cols), make([]kernel.Sum, len(hessian))
	for c := range d.Chunks {
		r := z[:len(c.Total)]
		kernel.Linear(r, c.X, w)
		kernel.Residuals(r, curvature[:], c.Up, c.Total)
		kernel.Project(first, c.X, r)
		if hessian != nil {
			kernel.Gram(second, c.X, curvature[:len(r)], d.Cols)
		}
	}
	for j := range gradient {
		gradient[j] = scale * first[j].Total()
		for k := 0; k <= j && hessian != nil; k++ {
			h := scale * second[j*(j+1)/2+k].Total()
			hessian[j*d.Cols+k], hessian[k*d.Cols+j] = h, h
		}
	}
}
