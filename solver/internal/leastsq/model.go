package leastsq

import (
	"context"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A model is a problem that holds one block of samples at a time. Any number of iterates can step through them.
type model interface {
	// start returns the iterate of a run at w = 0.
	start(c *Config) []float64
	// newIterate returns room for one.
	newIterate() []float64
	risk(iterate []float64) float64
	// load makes the given samples the block.
	load(indices []uint64)
	// step takes a step for each gamma, with one sample each from the first on, and adds the iterates to the sums.
	step(iterate []float64, first int, gammas []float64, sums []*blockSum)
	// optimize is step with an optimizer.
	optimize(o *optimizer, iterate []float64, first int, gammas []float64, sums []*blockSum)
	// descend adds −scale times the summed gradient of samples from..to−1 to dst, which may be the iterate.
	descend(dst, iterate []float64, from, to int, scale float64)
}

// block returns the number of samples that are drawn at once. It does not depend on the length of the run.
func (c *Config) block() int {
	switch {
	case c.Data != nil:
		return maxBlock
	case c.Gaussian:
		return int(max(1, min(64, 8192/c.D)))
	}
	return signBlock(c.D, c.Lockstep)
}

// newModel returns one with room for a block, or for all of a run that has fewer samples.
func newModel(ctx context.Context, c *Config, kernels *kernel.Set, samples int64) (m model, room int, err error) {
	room = c.block()
	if samples < int64(room) {
		room = min(room, kernel.Pad(int(samples), kernel.HashGroup))
	}
	switch {
	case c.Data != nil:
		spectrum, err := c.Data.Spectrum(ctx)
		if err != nil {
			return nil, 0, err
		}
		return newDataRows(c, spectrum, kernels, room), room, nil
	case c.Gaussian:
		return newGaussianRows(c, kernels, room), room, nil
	}
	return newSigns(c, kernels, room), room, nil
}

func modesOf(m model, c *Config) (modes []mode) {
	data, ok := m.(*dataRows)
	if !ok {
		return c.modes()
	}
	for k, sigma := range data.spectrum.Values {
		modes = append(modes, mode{sigma, data.spectrum.Optimum[k], 1})
	}
	return modes
}
