package leastsq

import (
	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A sampleMatrix multiplies tiles by some of the samples that are loaded. Their coefficients are a tile too, with a row for each sample.
type sampleMatrix interface {
	place(i int) int
	// prepare does the work on a new block that all tiles share, and returns the samples' targets, with room for their last octet.
	prepare() (targets []float64)
	// predict adds ⟨iterate, x_s⟩ to row s of coef. It may write up to the next whole octet.
	predict(coef, iterates []float64, first, count int)
	// spread adds the samples' steps to dst, by their coefficients.
	spread(dst, coef []float64, first, count int)
}

// batchTiles takes a batch of a tile as two matrix products: one for the residuals, and one for the gradient.
type batchTiles struct {
	sampleMatrix
	kernels     *kernel.Set
	batch, part int       // a batch that is longer than a block comes in parts
	stepShape   []float64 // the simulation's
	momentum    float64

	targets, coef []float64
	scales        [kernel.Octet]float64
	noGram        [kernel.OctetPairs]float64 // the samples of a batch all see one iterate
}

func newBatchTiles(s *simulation, c *Config) *batchTiles {
	b := &batchTiles{kernels: s.kernels, batch: int(c.B), part: min(int(c.B), s.block), stepShape: s.shape, momentum: c.Momentum}
	b.coef = kernel.Aligned[float64](kernel.Pad(b.part, kernel.Octet) * s.kernels.Lanes)
	b.sampleMatrix = s.matrix(b.part)
	return b
}

func (b *batchTiles) prepare() { b.targets = b.sampleMatrix.prepare() }

// descend adds to dst each lane's gamma times scale times minus its mean gradient, as far as that is due to one part.
func (b *batchTiles) descend(dst []float64, t *tile, first int, scale float64) {
	count := min(b.part, len(b.targets)-first)
	clear(b.coef)
	b.predict(b.coef, t.iterates, first, count)
	for s := range b.scales {
		b.scales[s] = -scale / float64(b.batch)
	}
	for s := 0; s < count; s += kernel.Octet {
		b.kernels.LaneSolve(b.coef[s*b.kernels.Lanes:], t.gammas, b.scales[:], b.targets[first+s:][:kernel.Octet], b.noGram[:])
	}
	b.spread(dst, b.coef, first, count)
}

// step expects a long batch's gradient in the tile's move already.
func (b *batchTiles) step(t *tile, sums []*tileSum) {
	for step, shape := range b.stepShape[:max(1, len(b.targets)/b.batch)] {
		switch {
		case b.batch > b.part:
		case b.momentum == 0:
			b.descend(t.iterates, t, step*b.batch, shape)
		default:
			b.descend(t.move, t, step*b.batch, 1)
		}
		if t.move != nil {
			b.kernels.Axpy(t.iterates, t.move, shape)
		}
		for _, sum := range sums {
			b.kernels.Axpy(sum.vector, t.iterates, sum.like.powers[len(b.stepShape)-1-step])
		}
		if t.move != nil {
			b.kernels.Axpy(t.move, t.move, b.momentum-1)
		}
	}
}
