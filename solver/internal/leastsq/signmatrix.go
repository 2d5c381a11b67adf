package leastsq

import (
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// signCodes holds a block of signs as the lane kernels read them, and adds them by table.
type signCodes struct {
	*signs
	placedSigma  []float64
	codes        []byte
	tables, ones []float64
}

func newSignCodes(m *signs) signCodes {
	c := signCodes{
		signs:       m,
		placedSigma: make([]float64, len(m.sigma)),
		codes:       make([]byte, m.stride/kernel.Quad*len(m.sigma)),
		tables:      newTables(m.kernels),
		ones:        slices.Repeat([]float64{1}, m.stride),
	}
	for i, sigma := range m.sigma {
		c.placedSigma[c.place(i)] = sigma
	}
	return c
}

func newTables(kernels *kernel.Set) []float64 {
	return kernel.Aligned[float64](kernel.SpreadSize / kernel.Quad * kernel.TableRows * kernels.Lanes)
}

func (*signCodes) place(i int) int { return kernel.CodePlace(i) }

func (c *signCodes) codesFrom(sample int) []byte { return c.codes[sample/kernel.Quad*len(c.sigma):] }

// spreadWeighted adds σ∘Σ weight_s·coef_s·z_s to dst, over the samples from the first on.
func (c *signCodes) spreadWeighted(dst, coef, weights []float64, first int) {
	for s := 0; s < len(weights); s += kernel.SpreadSize {
		c.kernels.LaneTables(c.tables, coef[s*c.kernels.Lanes:], weights[s:][:kernel.SpreadSize])
		c.kernels.LaneSpread(dst, c.placedSigma, c.codesFrom(first+s), c.tables)
	}
}

// signMatrix adds both products by table: four coordinates at a time for the residuals, and four samples at a time for the gradient.
type signMatrix struct {
	signCodes
	part   int
	across []byte
}

func (s *signs) matrix(part int) sampleMatrix {
	m := &signMatrix{signCodes: newSignCodes(s), part: part}
	m.across = make([]byte, len(m.codes))
	return m
}

func (m *signMatrix) prepare() []float64 {
	width, loaded := len(m.sigma), len(m.noise)
	kernel.Encode(m.codes, width, m.bits, m.stride, loaded)
	for first := 0; first < loaded; first += m.part {
		kernel.EncodeAcross(m.across[first/kernel.Quad*width:], width, m.bits[first:], m.stride, min(m.part, loaded-first))
	}
	return m.noise
}

func (m *signMatrix) predict(coef, iterates []float64, first, count int) {
	k, width := m.kernels, len(m.sigma)
	for i := 0; i < width; i += kernel.SpreadSize {
		k.LaneTables(m.tables, iterates[i*k.Lanes:], m.ones[:kernel.SpreadSize])
		k.LaneSpread(coef, m.ones[:count], m.across[(first*width+i*count)/kernel.Quad:], m.tables)
	}
}

func (m *signMatrix) spread(dst, coef []float64, first, count int) {
	m.spreadWeighted(dst, coef, m.ones[:count], first)
}
