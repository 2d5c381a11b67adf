package dataset

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/value"
)

// fourierFeatures maps each row to φ_m(x) = √(2/M)·cos(⟨ω_m,x⟩ + b_m), with ω ~ N(0, I/h²) and b
// uniform, so that ⟨φ(x),φ(x′)⟩ approximates exp(−‖x−x′‖²/2h²). The draw never depends on a run's seed.
func fourierFeatures(o Options, kernels *kernel.Set) (*Set, error) {
	plain := o
	plain.Features, plain.Bandwidth = 0, 0
	source, err := Load(plain)
	if err != nil {
		return nil, err
	}
	if err := checkSize(o.Path, source.Rows, o.Features); err != nil {
		return nil, err
	}
	set := *source
	set.Dim = o.Features
	set.Stride = kernel.Pad(o.Features, kernel.RowGroup)
	set.Kappa2 = 0
	if set.Bandwidth = o.Bandwidth; set.Bandwidth == 0 {
		set.Bandwidth = medianDistance(source)
	}
	rng := rand.New(rand.NewPCG(0, kernel.Golden))
	frequencies := make([]float64, o.Features*source.Stride)
	phases := make([]float64, o.Features)
	for m := range phases {
		phases[m] = 2 * math.Pi * rng.Float64()
		for j := range source.Dim {
			frequencies[m*source.Stride+j] = rng.NormFloat64() / set.Bandwidth
		}
	}
	set.X = kernel.Aligned[float64](set.Rows * set.Stride)
	amplitude := math.Sqrt(2 / float64(o.Features))
	for i := range set.Rows {
		x, features := source.Row(i), set.Row(i)
		for m, phase := range phases {
			features[m] = amplitude * math.Cos(kernels.Dot(x, frequencies[m*source.Stride:])+phase)
		}
	}
	return &set, nil
}

// medianDistance is the median distance between distinct rows, from a fixed sample of pairs.
func medianDistance(s *Set) float64 {
	const pairs = 4001
	rng := rand.New(rand.NewPCG(1, kernel.Golden))
	var distances []float64
	for range pairs {
		if d := floats.Distance(s.Row(rng.IntN(s.Rows)), s.Row(rng.IntN(s.Rows)), 2); d > 0 {
			distances = append(distances, d)
		}
	}
	if len(distances) == 0 {
		return 1
	}
	slices.Sort(distances)
	return value.Tidy(distances[len(distances)/2])
}
