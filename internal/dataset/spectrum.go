package dataset

import (
	"context"
	"errors"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/sweep/sweep/internal/kernel"
)

// A Spectrum is the decomposition of Σ = E[xxᵀ] over a set's rows, without its null space.
type Spectrum struct {
	Values    []float64   // eigenvalues, largest first
	Vectors   [][]float64 // padded like rows
	Optimum   []float64   // the coordinates of w* = Σ⁺E[xy] along Vectors
	LeastRisk float64     // ½E(y − ⟨w*,x⟩)²
}

// Gram returns the sum of weight(i)·x_i x_iᵀ over the first rows. It transposes a block
// of rows at a time, so that each entry is a dot product within the cache.
func (s *Set) Gram(kernels *kernel.Set, rows int, weight func(i int) float64) *mat.SymDense {
	const block = 256
	gram := make([]float64, s.Dim*s.Dim)
	columns, weighted, weights := kernel.Aligned[float64](s.Dim*block), kernel.Aligned[float64](block), make([]float64, block)
	for first := 0; first < rows; first += block {
		clear(weights)
		for k := range min(block, rows-first) {
			weights[k] = weight(first + k)
			for j, x := range s.Row(first + k)[:s.Dim] {
				columns[j*block+k] = x
			}
		}
		for i := range s.Dim {
			for k, w := range weights {
				weighted[k] = w * columns[i*block+k]
			}
			for j := i; j < s.Dim; j++ {
				gram[i*s.Dim+j] += kernels.Dot(weighted, columns[j*block:])
			}
		}
	}
	return mat.NewSymDense(s.Dim, gram)
}

// inBackground starts the work at the first call, and lets each caller wait for it.
func inBackground(work func() (*Spectrum, error)) func(context.Context) (*Spectrum, error) {
	var spectrum *Spectrum
	var err error
	done := make(chan struct{})
	start := sync.OnceFunc(func() {
		go func() {
			spectrum, err = work()
			close(done)
		}()
	})
	return func(ctx context.Context) (*Spectrum, error) {
		start()
		select {
		case <-done:
			return spectrum, err
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func decompose(s *Set, kernels *kernel.Set) (*Spectrum, error) {
	share := 1 / float64(s.Rows)
	var eigen mat.EigenSym
	if !eigen.Factorize(s.Gram(kernels, s.Rows, func(int) float64 { return share }), true) {
		return nil, errors.New("the covariance of the data set could not be decomposed")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	moment, optimum := make([]float64, s.Stride), make([]float64, s.Stride)
	for i, y := range s.Y {
		kernels.Axpy(moment, s.Row(i), y*share)
	}
	spectrum, values := &Spectrum{}, eigen.RawValues()
	rounding := 0x1p-52 * float64(max(s.Dim, 64)) * values[s.Dim-1]
	for k := s.Dim - 1; k >= 0 && values[k] > rounding; k-- {
		vector := make([]float64, s.Stride)
		mat.Col(vector[:s.Dim], k, &vectors)
		coordinate := kernels.Dot(vector, moment) / values[k]
		kernels.Axpy(optimum, vector, coordinate)
		spectrum.Values = append(spectrum.Values, values[k])
		spectrum.Vectors = append(spectrum.Vectors, vector)
		spectrum.Optimum = append(spectrum.Optimum, coordinate)
	}
	for i, y := range s.Y {
		residual := y - kernels.Dot(optimum, s.Row(i))
		spectrum.LeastRisk += residual * residual * share / 2
	}
	return spectrum, nil
}

// ExcessRisk returns ½(w−w*)ᵀΣ(w−w*).
func (s *Spectrum) ExcessRisk(kernels *kernel.Set, w []float64) float64 {
	risk := 0.0
	for k, vector := range s.Vectors {
		gap := kernels.Dot(vector, w) - s.Optimum[k]
		risk += s.Values[k] * gap * gap / 2
	}
	return risk
}

// EffectiveDimension returns Σ σ_i/(σ_i + λ).
func (s *Spectrum) EffectiveDimension(lambda float64) float64 {
	sum := 0.0
	for _, sigma := range s.Values {
		sum += sigma / (sigma + lambda)
	}
	return sum
}
