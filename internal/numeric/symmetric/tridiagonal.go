package symmetric

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A Tridiagonal is a symmetric matrix A as Q·T·Qᵀ, where Q is a product of Householder reflections.
// It solves (A + λ)x = b for any λ in the time of two matrix products, and is the first half of an eigendecomposition.
type Tridiagonal struct {
	kernels          *kernel.Set
	reflections      [][]float64 // unit vectors v of I − 2vvᵀ, padded like rows; the k-th is 0 up to place k
	diagonal, beside []float64
}

func groupStart(i int) int { return i &^ (kernel.RowGroup - 1) }

// Reduce reads the upper triangle of a matrix with padded rows. It overwrites them.
//
// With p = Av − (vᵀAv)v, a reflection turns A into A − 2vpᵀ − 2pvᵀ. Memory sets the pace, so one pass over
// the triangle both applies a reflection and finds Av for the next.
func Reduce(ctx context.Context, kernels *kernel.Set, a [][]float64) (*Tridiagonal, error) {
	t := &Tridiagonal{kernels: kernels}
	width := len(a[0])
	lastV := kernel.Aligned[float64](width)
	lastP := kernel.Aligned[float64](width)
	p := kernel.Aligned[float64](width)
	// reflected brings a row up to date, and returns it from the group of its diagonal on.
	reflected := func(i int) []float64 {
		from := groupStart(i)
		kernels.Axpy(a[i][from:], lastP[from:], -2*lastV[i])
		kernels.Axpy(a[i][from:], lastV[from:], -2*lastP[i])
		clear(a[i][from:i])
		return a[i][from:]
	}
	for k, v := range a {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		reflected(k)
		if t.diagonal = append(t.diagonal, v[k]); k == len(a)-1 {
			break
		}
		t.addReflection(v, k)
		clear(p)
		for i := k + 1; i < len(a); i++ {
			row := reflected(i)
			from := groupStart(i)
			diagonal := a[i][i]
			a[i][i] = 0 // so that it counts once
			p[i] += diagonal*v[i] + kernels.Dot(row, v[from:])
			kernels.Axpy(p[from:], row, v[i])
			a[i][i] = diagonal
		}
		kernels.Axpy(p, v, -kernels.Dot(p, v))
		lastV = v
		lastP, p = p, lastP
	}
	return t, nil
}

// addReflection turns row k into the reflection that clears it beyond place k+1.
func (t *Tridiagonal) addReflection(v []float64, k int) {
	clear(v[:k+1])
	norm := math.Copysign(floats.Norm(v, 2), v[k+1])
	t.beside = append(t.beside, -norm)
	t.reflections = append(t.reflections, v)
	v[k+1] += norm
	if length := floats.Norm(v, 2); length > 0 {
		for i := range v {
			v[i] /= length
		}
	}
}

// Solve overwrites b with x. A + λ must be positive definite, so that elimination needs no pivoting.
func (t *Tridiagonal) Solve(b []float64, lambda float64) {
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
