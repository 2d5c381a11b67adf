package leastsq

import (
	"context"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A problem is a source of samples. The simulation and the methods ask it, and never which kind it is.
type problem interface {
	// block returns the number of samples that are drawn at once. It does not depend on the length of the run.
	block() int
	// newModel returns one with room for so many samples.
	newModel(ctx context.Context, kernels *kernel.Set, room int) (model, error)
	// dense reports whether a sample is a row of numbers, and not of bits.
	dense() bool
	// noiseless reports whether an iterate may converge, and so reach numbers that are slow to compute with.
	noiseless() bool
	// riskCost is the work of measuring an iterate beyond one pass over it, in coordinates.
	riskCost(width int64) int64
	// bounds returns the terms of the theorem.
	bounds(modes []mode) map[string]float64
}

// problem is the one place that tells the kinds apart.
func (c *Config) problem() problem {
	switch {
	case c.Data != nil:
		return dataProblem{c}
	case c.Gaussian:
		return gaussianProblem{synthetic{c}}
	}
	return signProblem{synthetic{c}}
}

// kurtosis is E z⁴ − 2 for a coordinate of a synthetic problem, which is all that the exact recursion needs of its design.
func (c *Config) kurtosis() float64 {
	return c.problem().(interface{ kurtosis() float64 }).kurtosis()
}

// synthetic is what the problems with a power-law spectrum share.
type synthetic struct{ config *Config }

func (s synthetic) noiseless() bool    { return s.config.Noise == 0 }
func (synthetic) riskCost(int64) int64 { return 0 }

type signProblem struct{ synthetic }

func (p signProblem) block() int      { return signBlock(p.config.D, p.config.Lockstep) }
func (signProblem) dense() bool       { return false }
func (signProblem) kurtosis() float64 { return -1 }

func (p signProblem) newModel(_ context.Context, kernels *kernel.Set, room int) (model, error) {
	return newSigns(p.config, kernels, room), nil
}

func (*signs) modes(c *Config) []mode { return c.modes() }

type gaussianProblem struct{ synthetic }

// block keeps the samples in the first-level cache, unless they are to be a matrix.
func (p gaussianProblem) block() int {
	if p.config.Lockstep {
		return 64
	}
	return int(max(1, min(64, 8192/p.config.D)))
}

func (gaussianProblem) dense() bool       { return true }
func (gaussianProblem) kurtosis() float64 { return 1 }

func (p gaussianProblem) newModel(_ context.Context, kernels *kernel.Set, room int) (model, error) {
	return newGaussianRows(p.config, kernels, room), nil
}

func (*gaussianRows) modes(c *Config) []mode { return c.modes() }

type dataProblem struct{ config *Config }

func (dataProblem) block() int                 { return maxBlock }
func (dataProblem) dense() bool                { return true }
func (dataProblem) noiseless() bool            { return false }
func (dataProblem) riskCost(width int64) int64 { return 16 * width * width } // a matrix product

func (p dataProblem) newModel(ctx context.Context, kernels *kernel.Set, room int) (model, error) {
	spectrum, err := p.config.Data.Spectrum(ctx)
	if err != nil {
		return nil, err
	}
	return newDataRows(p.config, spectrum, kernels, room), nil
}

func (d *dataRows) modes(*Config) (modes []mode) {
	for k, sigma := range d.spectrum.Values {
		modes = append(modes, mode{sigma, d.spectrum.Optimum[k], 1})
	}
	return modes
}

// newModel returns one with room for a block, or for all of a run that has fewer samples.
func newModel(ctx context.Context, c *Config, kernels *kernel.Set, samples int64) (m model, room int, err error) {
	room = c.problem().block()
	if samples < int64(room) {
		room = min(room, kernel.Pad(int(samples), kernel.HashGroup))
	}
	m, err = c.problem().newModel(ctx, kernels, room)
	return m, room, err
}
