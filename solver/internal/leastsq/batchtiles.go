package leastsq

import (
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// batchTiles takes a batch of a tile as two matrix products with the signs, and adds both by table:
// four coordinates at a time for the residuals, and four samples at a time for the gradient.
type batchTiles struct {
	*signs
	batch, part int       // a batch that is longer than a block comes in parts
	stepShape   []float64 // the simulation's
	momentum    float64

	placedSigma   []float64
	codes, across []byte
	coef, tables  []float64
	ones, scales  []float64
	noGram        [kernel.OctetPairs]float64 // the samples of a batch all see one iterate
}

func newBatchTiles(m *signs, c *Config, stepShape []float64) *batchTiles {
	width := len(m.sigma)
	lanes := m.kernels.Lanes
	b := &batchTiles{
		signs: m, batch: int(c.B), part: min(int(c.B), m.stride), stepShape: stepShape, momentum: c.Momentum,
		placedSigma: make([]float64, width), codes: make([]byte, m.stride/kernel.Quad*width),
		across: make([]byte, m.stride/kernel.Quad*width),
		coef:   kernel.Aligned[float64](m.stride * lanes),
		tables: kernel.Aligned[float64](kernel.SpreadSize / kernel.Quad * kernel.TableRows * lanes),
		ones:   slices.Repeat([]float64{1}, m.stride), scales: make([]float64, kernel.SpreadSize),
	}
	for i, sigma := range m.sigma {
		b.placedSigma[b.place(i)] = sigma
	}
	return b
}

func (*batchTiles) place(i int) int { return kernel.CodePlace(i) }

// prepare encodes the samples that are loaded, a part at a time.
func (b *batchTiles) prepare() {
	width, loaded := len(b.sigma), len(b.noise)
	kernel.Encode(b.codes, width, b.bits, b.stride, loaded)
	for first := 0; first < loaded; first += b.part {
		kernel.EncodeAcross(b.across[first/kernel.Quad*width:], width, b.bits[first:], b.stride, min(b.part, loaded-first))
	}
}

// descend adds to dst each lane's gamma times scale times minus its mean gradient, as far as that is due to one part.
func (b *batchTiles) descend(dst []float64, t *tile, first int, scale float64) {
	k, width := b.kernels, len(b.sigma)
	count := min(b.part, len(b.noise)-first)
	coef := b.coef[:count*k.Lanes]
	clear(coef)
	for i := 0; i < width; i += kernel.SpreadSize {
		k.LaneTables(b.tables, t.iterates[i*k.Lanes:], b.ones[:kernel.SpreadSize])
		k.LaneSpread(coef, b.ones[:count], b.across[(first*width+i*count)/kernel.Quad:], b.tables)
	}
	for s := range b.scales {
		b.scales[s] = -scale / float64(b.batch)
	}
	for s := 0; s < count; s += kernel.SpreadSize {
		for octet := s; octet < s+kernel.SpreadSize; octet += kernel.Octet {
			k.LaneSolve(coef[octet*k.Lanes:], t.gammas, b.scales, b.noise[first+octet:], b.noGram[:])
		}
		k.LaneTables(b.tables, coef[s*k.Lanes:], b.ones[:kernel.SpreadSize])
		k.LaneSpread(dst, b.placedSigma, b.codes[(first+s)/kernel.Quad*width:], b.tables)
	}
}

// step expects a long batch's gradient in the tile's move already.
func (b *batchTiles) step(t *tile, sums []*tileSum) {
	for step, shape := range b.stepShape[:max(1, len(b.noise)/b.batch)] {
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
