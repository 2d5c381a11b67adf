package leastsq

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/numeric/symmetric"
)

// NewSketch returns the problem as the seed's random features see it. Gaussian samples have independent coordinates
// in the eigenbasis of SΣSᵀ too, and what the features cannot express is independent noise. SGD and ridge do not
// depend on the basis, so every solver takes the sketch as one more list of modes.
func NewSketch(ctx context.Context, c *Config, kernels *kernel.Set) (*Shape, error) {
	features, d := int(c.Sketch), int(c.D)
	rows, target := c.drawSketch(kernels)
	s := &Shape{}
	factor := mat.NewDense(features, min(features, d), nil)
	along := target[:d]
	if features < d {
		// Gram and Schmidt's method keeps the small eigenvalues, which the product SΣSᵀ would round away.
		along = make([]float64, features)
		for j, row := range rows {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			length := math.Sqrt(kernels.Dot(row, row))
			factor.Set(j, j, length)
			floats.Scale(1/max(length, negligible), row)
			for later := j + 1; later < features; later++ {
				factor.Set(later, j, takeOut(kernels, rows[later], row))
			}
			along[j] = takeOut(kernels, target, row)
		}
		s.unreachable = kernels.Dot(target, target)
	} else {
		for j, row := range rows {
			factor.SetRow(j, row[:d])
		}
	}
	var svd mat.SVD
	if !svd.Factorize(factor, mat.SVDThinV) {
		return nil, errors.New("the sketch could not be decomposed")
	}
	var directions mat.Dense
	svd.VTo(&directions)
	for j, root := range svd.Values(nil) {
		root = max(root, math.Sqrt(sigmaFloor))
		s.learnt = append(s.learnt, mode{root * root, floats.Dot(mat.Col(nil, j, &directions), along) / root, 1})
	}
	s.at = func(i float64) (sigma, optimum float64) { return s.learnt[int(i)-1].sigma, s.learnt[int(i)-1].optimum }
	return s, nil
}

// takeOut removes from a vector its part along a unit vector, and returns that part.
func takeOut(kernels *kernel.Set, vector, unit []float64) float64 {
	part := kernels.Dot(vector, unit)
	kernels.Axpy(vector, unit, -part)
	return part
}

// drawSketch returns the rows of S·√Σ, and √Σ·w*. A larger sketch of one seed extends a smaller one.
func (c *Config) drawSketch(kernels *kernel.Set) (rows [][]float64, target []float64) {
	width := kernel.Pad(int(c.D), kernel.WordBits)
	target = kernel.Aligned[float64](width)
	deviations := kernel.Aligned[float64](width)
	offsets := kernel.Aligned[uint64](width)
	words := kernel.Aligned[uint64](width)
	for i := range offsets {
		offsets[i] = uint64(i + 1)
	}
	for i := range c.D {
		m := c.modeAt(float64(i+1), 1)
		target[i] = math.Sqrt(m.sigma) * m.optimum
		deviations[i] = math.Sqrt(m.sigma / float64(c.Sketch))
	}
	rows = symmetric.NewMatrix(int(c.Sketch), width)
	for j, row := range rows {
		kernels.Hash(words, offsets, kernel.Golden, word(streamKey(c.Seed, purposeSketch), uint64(j)))
		kernels.Normals(row, words, deviations)
	}
	return rows, target
}

// SeeThrough makes a sketch from [NewSketch] the run's problem.
func (c *Config) SeeThrough(sketch *Shape) {
	c.Shape = sketch
	c.D = int64(len(sketch.learnt))
	c.Noise = math.Sqrt(c.Noise*c.Noise + sketch.unreachable)
}
