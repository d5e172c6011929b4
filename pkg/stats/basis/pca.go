package basis

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/agentdyn/agentdyn/internal/input"
	"github.com/agentdyn/agentdyn/internal/parallel"
	"github.com/agentdyn/agentdyn/internal/seed"
)

const (
	oversample  = 4    // extra vectors in a Krylov block
	maxPasses   = 12   // over the rows
	residualTol = 1e-3 // ‖Cv − λv‖/λ at which a component has converged
	rankTol     = 1e-6 // variance, as a share of the largest, that is float32 rounding
	shares      = 32   // pieces of a pass; fixed, so that sums do not depend on threads
)

var kernels gonum.Implementation

// pass calls visit with each row less mean. Rows of one share come in order.
func pass(x Rows, mean []float64, visit func(share, i int, row []float32)) error {
	n, d := x.Dims()
	centre := narrow(mean)
	return parallel.For(shares, func(share int) error {
		row := make([]float32, d)
		for i := share * n / shares; i < (share+1)*n/shares; i++ {
			if err := x.Row(i, row); err != nil {
				return err
			}
			kernels.Saxpy(len(centre), -1, centre, 1, row, 1)
			visit(share, i, row)
		}
		return nil
	})
}

func narrow(v []float64) []float32 {
	out := make([]float32, len(v))
	for i := range v {
		out[i] = float32(v[i])
	}
	return out
}

func columnMeans(x Rows) ([]float64, error) {
	n, d := x.Dims()
	sums := make([]float64, shares*d)
	err := pass(x, nil, func(share, _ int, row []float32) {
		sum := sums[share*d:][:len(row)]
		for j, v := range row {
			sum[j] += float64(v)
		}
	})
	mean := make([]float64, d)
	for sum := range slices.Chunk(sums, d) {
		floats.Add(mean, sum)
	}
	for j := range mean {
		mean[j] /= float64(n)
	}
	if err == nil && slices.ContainsFunc(mean, notFinite) {
		err = input.Errorf("basis: the embeddings hold NaN or infinite numbers; embed those texts again")
	}
	return mean, err
}

// covarianceTimes returns C·v for each v of block, and the trace of C, in one
// pass: C·v = Σ_i (x_i·v)·x_i / (n−1) over centred rows.
func covarianceTimes(x Rows, mean []float64, block [][]float64) (products [][]float64, trace float64, err error) {
	n, d := x.Dims()
	vectors, size := narrow(slices.Concat(block...)), len(block)*d
	sums, squares := make([]float32, shares*size), make([]float64, shares)
	err = pass(x, mean, func(share, _ int, row []float32) {
		squares[share] += float64(kernels.Sdot(d, row, 1, row, 1))
		for at := 0; at < size; at += d {
			kernels.Saxpy(d, kernels.Sdot(d, row, 1, vectors[at:], 1), row, 1, sums[share*size+at:], 1)
		}
	})
	flat := make([]float64, size)
	for sum := range slices.Chunk(sums, size) {
		for j, v := range sum {
			flat[j] += float64(v) / float64(n-1)
		}
	}
	return slices.Collect(slices.Chunk(flat, d)), floats.Sum(squares) / float64(n-1), err
}

// extend returns copies of the candidates made orthonormal to span and to each
// other. One that adds no direction is left out.
func extend(span, candidates [][]float64) (added [][]float64) {
	for _, v := range candidates {
		v = slices.Clone(v)
		before := floats.Norm(v, 2)
		for range 2 { // once is not enough in floating point
			for _, u := range slices.Concat(span, added) {
				floats.AddScaled(v, -floats.Dot(u, v), u)
			}
		}
		if after := floats.Norm(v, 2); after > 1e-6*before {
			floats.Scale(1/after, v)
			added = append(added, v)
		}
	}
	return added
}

// pca finds the leading eigenvectors of the covariance by block Lanczos. It
// stops when they converge or after maxPasses; what is then left unresolved is
// the order of directions of nearly equal variance. See Musco and Musco (2015),
// Randomized block Krylov methods.
func pca(x Rows, dims int, randomSeed int64) (*Basis, error) {
	n, d := x.Dims()
	if n < 2 || d < 1 {
		return nil, input.Errorf("basis: %d rows of %d numbers; give 2 or more embeddings", n, d)
	}
	mean, err := columnMeans(x)
	if err != nil {
		return nil, err
	}
	rng, random := seed.Rand(randomSeed, "pca"), make([]float64, min(dims+oversample, d)*d)
	for i := range random {
		random[i] = rng.NormFloat64()
	}
	b := &Basis{Mean: mean}
	var span, images [][]float64 // an orthonormal Q, and C·Q
	products := slices.Collect(slices.Chunk(random, d))
	for range maxPasses {
		block := extend(span, products)
		if block == nil {
			break
		}
		if products, b.Total, err = covarianceTimes(x, mean, block); err != nil {
			return nil, err
		}
		if b.Total == 0 || notFinite(b.Total) {
			return nil, input.Errorf("basis: the %d embeddings have variance %v; they must differ, and fit float32", n, b.Total)
		}
		span, images = append(span, block...), append(images, products...)
		if converged, err := b.ritz(span, images, dims); converged || err != nil {
			return b, err
		}
	}
	return b, nil
}

// ritz sets the components to the best approximations within span.
func (b *Basis) ritz(span, images [][]float64, dims int) (converged bool, err error) {
	m := len(span)
	small := mat.NewSymDense(m, nil)
	for i := range m {
		for j := i; j < m; j++ {
			small.SetSym(i, j, (floats.Dot(span[i], images[j])+floats.Dot(span[j], images[i]))/2)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(small, true) {
		return false, errors.New("basis: the eigendecomposition failed")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil) // ascending
	b.Components, b.Variance, converged = nil, nil, true
	for j := m - 1; j >= max(m-dims, 0) && values[j] > rankTol*values[m-1]; j-- {
		v, image := make([]float64, len(b.Mean)), make([]float64, len(b.Mean))
		for i := range m {
			floats.AddScaled(v, vectors.At(i, j), span[i])
			floats.AddScaled(image, vectors.At(i, j), images[i])
		}
		floats.AddScaled(image, -values[j], v)
		converged = converged && floats.Norm(image, 2) <= residualTol*values[j]
		if -floats.Min(v) > floats.Max(v) {
			floats.Scale(-1, v)
		}
		b.Components, b.Variance = append(b.Components, v), append(b.Variance, values[j])
	}
	return converged, nil
}

// Project returns the coordinates of each row on the components.
func (b *Basis) Project(x Rows) ([][]float64, error) {
	n, d := x.Dims()
	if d != len(b.Mean) || len(b.Components) == 0 {
		return nil, input.Errorf("basis: the embeddings have %d numbers each and the basis %d; use the embedder that it was fitted with", d, len(b.Mean))
	}
	k, components := len(b.Components), narrow(slices.Concat(b.Components...))
	flat := make([]float64, n*k)
	err := pass(x, b.Mean, func(_, i int, row []float32) {
		for j := range k {
			flat[i*k+j] = float64(kernels.Sdot(d, row, 1, components[j*d:], 1))
		}
	})
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(flat, notFinite); i >= 0 {
		return nil, input.Errorf("basis: embedding %d holds NaN or infinite numbers; embed that text again", i/k+1)
	}
	return slices.Collect(slices.Chunk(flat, k)), nil
}
