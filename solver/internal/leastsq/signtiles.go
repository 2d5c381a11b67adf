package leastsq

import "github.com/sweep/sweep/internal/numeric/kernel"

// signTiles takes eight samples in each pass over a tile. The pass measures all eight on the same iterate u, and the
// Gram matrix G_st = ⟨σ, z_s∘z_t⟩, which all runs share, corrects each residual for the steps before it:
//
//	g_s = γ·(⟨u,z_s⟩ − noise_s − Σ G_st·g_t) over the t of earlier batches        u ← u − σ∘Σ g_s·z_s
type signTiles struct {
	signCodes
	batch     int
	stepShape []float64 // the simulation's

	pairs       []uint64
	gram, shape []float64
	sameBatch   []int // the pairs of an octet that lie in one batch
	coef        []float64
}

// gramOctets is how many have their Gram matrices made at once. Every block holds a multiple of it.
const (
	gramOctets = 8
	gramPairs  = gramOctets * kernel.OctetPairs
)

func (s *signs) tiles(c *Config, stepShape []float64) tileStepper {
	plain := newSignTiles(s, int(c.B), stepShape)
	if c.Momentum > 0 {
		return newMomentumTiles(plain, c.Method)
	}
	return plain
}

func newSignTiles(m *signs, batch int, stepShape []float64) *signTiles {
	samples := m.stride
	s := &signTiles{
		signCodes: newSignCodes(m),
		batch:     batch,
		stepShape: stepShape,
		pairs:     kernel.Aligned[uint64](len(m.sigma)/kernel.WordBits*gramPairs + 2*kernel.SignGroup),
		gram:      kernel.Aligned[float64](samples / kernel.Octet * kernel.OctetPairs),
		shape:     make([]float64, samples),
		coef:      kernel.Aligned[float64]((samples + kernel.Octet) * m.kernels.Lanes),
	}
	for later := range kernel.Octet {
		for earlier := later - later%batch; earlier < later; earlier++ {
			s.sameBatch = append(s.sameBatch, later*(later-1)/2+earlier)
		}
	}
	return s
}

func (s *signTiles) prepare() {
	kernel.Encode(s.codes, len(s.sigma), s.bits, s.stride, len(s.shape))
	s.perSample(s.shape, s.stepShape, 1/float64(s.batch))
	clear(s.gram)
	for first := 0; first < len(s.shape)/kernel.Octet; first += gramOctets {
		for k := range len(s.sigma) / kernel.WordBits {
			for o := range gramOctets {
				pairs := s.pairs[k*gramPairs+o*kernel.OctetPairs:]
				octet := s.bits[k*s.stride+(first+o)*kernel.Octet:]
				kernel.PairSigns((*[kernel.OctetPairs]uint64)(pairs), (*[kernel.Octet]uint64)(octet))
			}
		}
		s.kernels.SignDots(s.sigma, s.pairs, gramPairs, s.gram[first*kernel.OctetPairs:][:gramPairs], 1)
	}
	for _, pair := range s.sameBatch {
		for i := pair; i < len(s.gram); i += kernel.OctetPairs {
			s.gram[i] = 0
		}
	}
}

// perSample gives each sample the number of its step, times scale.
func (s *signTiles) perSample(samples, steps []float64, scale float64) {
	for place := range s.batch {
		for i, step := place, 0; i < len(samples); i, step = i+s.batch, step+1 {
			samples[i] = scale * steps[step]
		}
	}
}

func (s *signTiles) step(t *tile, sums []*tileSum) {
	k, samples := s.kernels, len(s.shape)
	clear(s.tables[:2*kernel.TableRows*k.Lanes]) // the first pass has nothing to apply
	behind := s.codes
	for first := 0; first < samples; first += kernel.Octet {
		ahead := s.codesFrom(first)
		coef := s.coef[first*k.Lanes:]
		k.LanePass(t.iterates, s.placedSigma, behind, ahead, s.tables, coef)
		k.LaneSolve(coef, t.gammas, s.shape[first:], s.noise[first:], s.gram[first/kernel.Octet*kernel.OctetPairs:])
		k.LaneTables(s.tables, coef, s.ones[:kernel.Octet])
		behind = ahead
	}
	k.LanePass(t.iterates, s.placedSigma, behind, behind, s.tables, s.coef[samples*k.Lanes:]) // its dots are not used

	// As in signs.step, the sums come from the coefficients.
	for _, sum := range sums {
		s.perSample(s.weighted, sum.like.before, 1)
		s.spreadWeighted(sum.vector, s.coef, s.weighted, 0)
		k.Axpy(sum.vector, t.iterates, sum.like.before[len(s.stepShape)])
	}
}
