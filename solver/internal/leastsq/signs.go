package leastsq

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// signs is the Rademacher design in the coordinates u_i = √σ_i·(w_i − w*_i). There a sample's
// residual is ⟨u,z⟩ − noise, a step subtracts γ·residual·σ∘z, and the risk is ½‖u‖².
// A sample exists only as the bits of z.
type signs struct {
	sampler
	sigma         []float64
	bits, scratch []uint64
	stride        int
	noise, coef   []float64
	weighted      []float64
}

// signBlock keeps a block's bits in the first-level cache beside u and σ.
// Runs in lockstep take longer blocks, since they turn their sums out of the lanes after each.
func signBlock(d int64, lockstep bool) int {
	switch {
	case d <= 256, lockstep:
		return maxBlock
	case d <= 1<<16:
		return 64
	}
	return kernel.HashGroup
}

func newSigns(c *Config, kernels *kernel.Set, block int) *signs {
	width := kernel.Pad(int(c.D), kernel.WordBits)
	s := &signs{
		sampler: newSampler(c, kernels, block), stride: block, sigma: kernel.Aligned[float64](width),
		bits: kernel.Aligned[uint64](width/kernel.WordBits*block + 2*kernel.SignGroup),
		coef: kernel.Aligned[float64](block), weighted: kernel.Aligned[float64](block),
	}
	if c.B == 1 {
		s.scratch = kernel.Aligned[uint64](len(s.bits))
	}
	for i := range c.learnt() { // the other coordinates never move
		s.sigma[i] = c.modeAt(float64(i+1), 1).sigma
	}
	return s
}

func (s *signs) newIterate() []float64 { return kernel.AlignedBehind(s.sigma) }

func (s *signs) start(c *Config) []float64 {
	u := make([]float64, len(s.sigma))
	for i := range c.D {
		m := c.modeAt(float64(i+1), 1)
		u[i] = flush(-math.Sqrt(m.sigma) * m.optimum)
	}
	return u
}

func (s *signs) risk(u []float64) float64 { return s.kernels.Dot(u, u) / 2 }

func (s *signs) load(indices []uint64) {
	var keys []uint64
	keys, s.noise = s.draw(indices)
	for k := range len(s.sigma) / kernel.WordBits {
		s.wordsAt(s.bits[k*s.stride:], keys, noiseWords+k)
	}
}

// step never touches a sum inside the loop. With g_k the coefficient of step k, and W_k the weight of the iterates
// before it, the iterates add up to W_m·u_last + σ∘Σ W_k·g_k·z_k, which is one pass for all m steps.
func (s *signs) step(u []float64, first int, gammas []float64, sums []*blockSum) {
	coef := s.coef[:copy(s.coef, s.noise[first:][:len(gammas)])]
	s.kernels.SignSteps(u, s.sigma, s.bits[first:], s.scratch, s.stride, coef, gammas)
	for _, sum := range sums {
		weighted := floats.MulTo(s.weighted[:len(coef)], coef, sum.before[:len(coef)])
		s.kernels.SignSpread(sum.vector, s.sigma, s.bits[first:], s.stride, weighted)
		s.kernels.Axpy(sum.vector, u, sum.before[len(coef)])
	}
}

func (s *signs) descend(dst, u []float64, from, to int, scale float64) {
	coef := s.coef[:copy(s.coef, s.noise[from:to])]
	s.kernels.SignDots(u, s.bits[from:], s.stride, coef, -scale)
	s.kernels.SignSpread(dst, s.sigma, s.bits[from:], s.stride, coef)
}
