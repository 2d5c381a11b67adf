package leastsq

import (
	"context"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/kernel"
)

// A tridiagonal is a symmetric matrix A as Q·T·Qᵀ, where Q is a product of Householder reflections.
// It solves (A + λ)x = b for any λ in the time of two matrix products, and costs a tenth of an eigendecomposition.
type tridiagonal struct {
	kernels          *kernel.Set
	reflections      [][]float64 // unit vectors v of I − 2vvᵀ, padded like rows; the k-th is 0 up to place k
	diagonal, beside []float64
}

// newTridiagonal reduces a whole matrix, whose rows are padded. It overwrites them.
func newTridiagonal(ctx context.Context, kernels *kernel.Set, a [][]float64) (*tridiagonal, error) {
	t := &tridiagonal{kernels: kernels}
	product := kernel.Aligned[float64](len(a[0]))
	for k, v := range a {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.diagonal = append(t.diagonal, v[k])
		if k == len(a)-1 {
			break
		}
		clear(v[:k+1])
		from := k &^ (kernel.RowGroup - 1)
		norm := math.Copysign(math.Sqrt(kernels.Dot(v[from:], v[from:])), v[k+1])
		t.beside = append(t.beside, -norm)
		v[k+1] += norm
		if length := math.Sqrt(kernels.Dot(v[from:], v[from:])); length > 0 {
			for i := from; i < len(v); i++ {
				v[i] /= length
			}
		}
		t.reflections = append(t.reflections, v)
		// With p = Av − (vᵀAv)v, the reflected matrix is A − 2vpᵀ − 2pvᵀ.
		clear(product)
		for i := k + 1; i < len(a); i++ {
			product[i] = kernels.Dot(a[i][from:], v[from:])
		}
		kernels.Axpy(product[from:], v[from:], -kernels.Dot(product[from:], v[from:]))
		for i := k + 1; i < len(a); i++ {
			kernels.Axpy(a[i][from:], product[from:], -2*v[i])
			kernels.Axpy(a[i][from:], v[from:], -2*product[i])
		}
	}
	return t, nil
}

// solve overwrites b with x. A + λ must be positive definite, so that elimination needs no pivoting.
func (t *tridiagonal) solve(b []float64, lambda float64) {
	for _, v := range t.reflections {
		t.kernels.Axpy(b, v, -2*t.kernels.Dot(b, v))
	}
	pivots := slices.Clone(t.diagonal)
	pivots[0] += lambda
	for i, e := range t.beside {
		pivots[i+1] += lambda - e*e/pivots[i]
		b[i+1] -= e / pivots[i] * b[i]
	}
	last := len(pivots) - 1
	b[last] /= pivots[last]
	for i, e := range slices.Backward(t.beside) {
		b[i] = (b[i] - e*b[i+1]) / pivots[i]
	}
	for _, v := range slices.Backward(t.reflections) {
		t.kernels.Axpy(b, v, -2*t.kernels.Dot(b, v))
	}
}
