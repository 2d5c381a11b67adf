package leastsq

import (
	"math"

	"github.com/sweep/sweep/internal/kernel"
)

// signs is the Rademacher design in the coordinates u_i = √σ_i·(w_i − w*_i). There a sample's
// residual is ⟨u,z⟩ − noise, a step subtracts γ·residual·σ∘z, and the risk is ½‖u‖².
// A sample exists only as the bits of z.
type signs struct {
	sampler
	u, sigma      []float64
	bits, scratch []uint64
	stride        int
	noise, coef   []float64
}

// signBlock keeps a block's bits in the first-level cache beside u and σ.
func signBlock(d int64) int {
	switch {
	case d <= 256:
		return maxBlock
	case d <= 1<<16:
		return 64
	}
	return kernel.HashGroup
}

func newSigns(c *Config, kernels *kernel.Set, block int) *signs {
	width := kernel.Pad(int(c.D), kernel.WordBits)
	s := &signs{
		sampler: newSampler(c, kernels, block), stride: block,
		bits: kernel.Aligned[uint64](width/kernel.WordBits*block + kernel.SignGroup),
		coef: kernel.Aligned[float64](block),
	}
	// A load of σ would wait for a store to u whose address is the same modulo 4 KiB, so σ lies a little ahead.
	both := kernel.Aligned[float64](2*width + kernel.WordBits)
	s.u, s.sigma = both[:width:width], both[width+kernel.WordBits:]
	if c.B == 1 {
		s.scratch = kernel.Aligned[uint64](len(s.bits))
	}
	for i := range int(c.D) {
		m := c.modeAt(float64(i+1), 1)
		s.sigma[i], s.u[i] = m.sigma, flush(-math.Sqrt(m.sigma)*m.optimum)
	}
	clear(s.sigma[c.learnt():]) // these coordinates never move
	return s
}

func (s *signs) iterate() []float64 { return s.u }

func (s *signs) risk(u []float64) float64 { return s.kernels.Dot(u, u) / 2 }

func (s *signs) load(indices []uint64) {
	var keys []uint64
	keys, s.noise = s.draw(indices)
	for k := range len(s.u) / kernel.WordBits {
		s.wordsAt(s.bits[k*s.stride:], keys, noiseWords+k)
	}
}

// step never touches sum inside the loop. With g_k the coefficient of step k = 0..m−1,
// the m iterates add up to m·u_last + σ∘Σ k·g_k·z_k, which is one pass for the whole block.
func (s *signs) step(gammas, sum []float64) {
	s.kernels.SignSteps(s.u, s.sigma, s.bits, s.scratch, s.stride, s.noise, gammas)
	if sum == nil {
		return
	}
	for k := range s.noise {
		s.noise[k] *= float64(k)
	}
	s.kernels.SignSpread(sum, s.sigma, s.bits, s.stride, s.noise)
	s.kernels.Axpy(sum, s.u, float64(len(s.noise)))
}

func (s *signs) descend(dst []float64, from, to int, scale float64) {
	coef := s.coef[:copy(s.coef, s.noise[from:to])]
	s.kernels.SignDots(s.u, s.bits[from:], s.stride, coef, -scale)
	s.kernels.SignSpread(dst, s.sigma, s.bits[from:], s.stride, coef)
}
