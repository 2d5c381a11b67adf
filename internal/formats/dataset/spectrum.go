package dataset

import (
	"context"
	"fmt"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/numeric/symmetric"
)

// A Spectrum is the decomposition of Σ = E[xxᵀ] over a set's rows, without its null space.
type Spectrum struct {
	Values    []float64   // eigenvalues, largest first
	Vectors   [][]float64 // padded like rows
	Optimum   []float64   // the coordinates of w* = Σ⁺E[xy] along Vectors
	LeastRisk float64     // ½E(y − ⟨w*,x⟩)²
}

// Gram returns the sum of weight(i)·x_i x_iᵀ over the first rows.
func (s *Set) Gram(kernels *kernel.Set, rows int, weight func(i int) float64) *mat.SymDense {
	padded := symmetric.NewMatrix(s.Dim, s.Dim)
	gram := mat.NewSymDense(s.Dim, nil)
	symmetric.AddGram(kernels, padded, rows, s.Row, weight)
	for i, row := range padded {
		copy(gram.RawSymmetric().Data[i*s.Dim:], row[:s.Dim])
	}
	return gram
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
	gram := symmetric.NewMatrix(s.Dim, s.Dim)
	symmetric.AddGram(kernels, gram, s.Rows, s.Row, func(int) float64 { return share })
	reduced, _ := symmetric.Reduce(context.Background(), kernels, gram) // only its context can fail it
	values, vectors, err := reduced.Eigen(gram)
	if err != nil {
		return nil, fmt.Errorf("the covariance of the data set could not be decomposed: %w", err)
	}
	moment := make([]float64, s.Stride)
	optimum := make([]float64, s.Stride)
	for i, y := range s.Y {
		kernels.Axpy(moment, s.Row(i), y*share)
	}
	spectrum := &Spectrum{}
	rounding := 0x1p-52 * float64(max(s.Dim, 64)) * values[0]
	for k := 0; k < s.Dim && values[k] > rounding; k++ {
		vector := vectors[k]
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
