package leastsq

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/numeric/symmetric"
)

// A Ridge is a training set, decomposed so that it serves every λ. It is safe for concurrent use.
// With more samples than coordinates its matrix is XᵀX/n, and otherwise XXᵀ/n.
type Ridge struct {
	kernels *kernel.Set
	start   []float64
	risk    func(iterate []float64) float64
	samples [][]float64 // held only if they are the fewer
	matrix  [][]float64
	right   []float64 // Xᵀt/n, or the labels over n
	trace   float64
	reduced *symmetric.Tridiagonal
}

// NewRidge reads the N samples that SimulateTogether draws its batches from.
func NewRidge(ctx context.Context, c Config, kernels *kernel.Set) (*Ridge, error) {
	c.B, c.T = c.N, 1
	source, err := newSampleSource(ctx, &c, kernels)
	if err != nil {
		return nil, err
	}
	r := &Ridge{kernels: kernels, start: source.start}
	r.risk = func(iterate []float64) float64 { return source.risk(iterate) + c.floor() }
	if c.N > c.D {
		r.matrix, r.right, err = source.normalEquations(ctx, c.N, kernels)
	} else {
		err = r.holdSamples(ctx, source, int(c.N))
	}
	if err != nil {
		return nil, err
	}
	spoilt := symmetric.NewMatrix(len(r.matrix), len(r.right))
	for i, row := range r.matrix {
		copy(spoilt[i], row)
		r.trace += row[i]
	}
	r.reduced, err = symmetric.Reduce(ctx, kernels, spoilt)
	return r, err
}

func (r *Ridge) holdSamples(ctx context.Context, source *sampleSource, n int) error {
	width := kernel.Pad(n, kernel.RowGroup)
	r.samples = symmetric.NewMatrix(n, len(r.start))
	r.matrix = symmetric.NewMatrix(n, width)
	r.right = make([]float64, width)
	i := 0
	return source.eachBlock(ctx, int64(n), func(count int) {
		for k := range count {
			x := r.samples[i]
			r.right[i] = (source.row(x, k) - r.kernels.Dot(x, r.start)) / float64(n)
			for j, other := range r.samples[:i+1] {
				r.matrix[i][j] = r.kernels.Dot(x, other) / float64(n)
				r.matrix[j][i] = r.matrix[i][j]
			}
			i++
		}
	})
}

// Bytes returns about how much memory it holds.
func (r *Ridge) Bytes() int {
	return 8 * (2*len(r.matrix)*len(r.right) + (len(r.samples)+8)*len(r.start))
}

// Risk returns the excess risk of (XᵀX/n + λ)⁻¹Xᵀy/n. Where that is singular, it takes the solution of least norm.
func (r *Ridge) Risk(lambda float64) (float64, error) {
	solution := slices.Clone(r.right)
	if r.samples == nil {
		r.kernels.Axpy(solution, r.start, lambda) // so that the solution is the iterate itself, with no cancellation
	}
	// The reduction is exact only to the rounding error of the largest entries.
	if lambda > 1e-8*r.trace {
		r.reduced.Solve(solution, lambda)
	} else if err := r.solveDelicately(solution, lambda); err != nil {
		return 0, err
	}
	if r.samples == nil {
		return r.risk(solution), nil
	}
	iterate := slices.Clone(r.start)
	for i, x := range r.samples {
		r.kernels.Axpy(iterate, x, solution[i])
	}
	return r.risk(iterate), nil
}

// solveDelicately serves a tiny λ. Cholesky's method keeps its accuracy however unequal the coordinates' scales are.
func (r *Ridge) solveDelicately(b []float64, lambda float64) error {
	var used []int // the places that are no padding
	for i, row := range r.matrix {
		if row[i] > 0 {
			used = append(used, i)
		} else if r.samples == nil {
			b[i] = r.start[i]
		}
	}
	if len(used) == 0 {
		return nil
	}
	a := mat.NewSymDense(len(used), nil)
	x := mat.NewVecDense(len(used), nil)
	for k, i := range used {
		for l, j := range used {
			a.SetSym(k, l, r.matrix[i][j])
		}
		a.SetSym(k, k, r.matrix[i][i]+lambda)
		x.SetVec(k, b[i])
	}
	var cholesky mat.Cholesky
	regular := cholesky.Factorize(a)
	for k := 0; regular && k < len(used); k++ {
		pivot := cholesky.RawU().At(k, k)
		regular = pivot*pivot > 1e-13*a.At(k, k)
	}
	if regular {
		_ = cholesky.SolveVecTo(x, x) // it warns of a condition number that only the scales cause
	} else if err := r.solveLeastNorm(a, x, used); err != nil {
		return err
	}
	for k, i := range used {
		b[i] = x.AtVec(k)
	}
	return nil
}

// solveLeastNorm leaves the weights at 0 in each direction that the samples do not span.
func (r *Ridge) solveLeastNorm(a *mat.SymDense, x *mat.VecDense, used []int) error {
	var eigen mat.EigenSym
	if !eigen.Factorize(a, true) {
		return errors.New("the matrix of the training set could not be decomposed")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	var along mat.VecDense
	along.MulVec(vectors.T(), x)
	values := eigen.RawValues()
	for k, sigma := range values {
		if sigma > 0x1p-52*float64(max(len(used), 64))*values[len(values)-1] {
			along.SetVec(k, along.AtVec(k)/sigma)
			continue
		}
		start := 0.0
		for l := 0; l < len(used) && r.samples == nil; l++ {
			start += vectors.At(l, k) * r.start[used[l]]
		}
		along.SetVec(k, start)
	}
	x.MulVec(&vectors, &along)
	return nil
}
