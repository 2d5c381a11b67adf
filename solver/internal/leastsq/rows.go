package leastsq

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/numeric/kernel"
)

// rows steps through a block of dense samples x with targets y.
type rows struct {
	kernels *kernel.Set
	width   int
	x       [][]float64
	y       []*float64
	coef    []float64
	loaded  int // samples
}

func newRows(kernels *kernel.Set, width, block int) rows {
	return rows{kernels: kernels, width: width, x: make([][]float64, block), y: make([]*float64, block), coef: make([]float64, block)}
}

func (r *rows) newIterate() []float64 { return kernel.Aligned[float64](r.width) }

func (r *rows) step(w []float64, first int, gammas []float64, sums []*blockSum) {
	r.kernels.RowSteps(w, plainSum(sums), r.x[first:], r.y[first:], gammas)
}

func (r *rows) descend(dst, w []float64, from, to int, scale float64) {
	for k := from; k < to; k++ {
		r.coef[k] = scale * (*r.y[k] - r.kernels.Dot(w, r.x[k]))
	}
	for k := from; k < to; k++ {
		r.kernels.Axpy(dst, r.x[k], r.coef[k])
	}
}

// gaussianRows is the Gaussian design. Its iterate is w − w*, so a sample's target is its noise.
// Even coordinates are stored before odd ones, so that each Box–Muller pair is two neighbouring
// coordinates whatever d is.
type gaussianRows struct {
	rows
	sampler        sampler
	deviations     []float64
	fixed          []float64 // the start, for the coordinates that never move
	offsets, words []uint64
	unlearnt       [2]struct{ from, to int } // the places of the even and of the odd coordinates that never move
}

func newGaussianRows(c *Config, kernels *kernel.Set, block int) *gaussianRows {
	width := kernel.Pad(int(c.D), kernel.NormalGroup)
	g := &gaussianRows{
		rows: newRows(kernels, width, block), sampler: newSampler(c, kernels, block),
		deviations: kernel.Aligned[float64](width), offsets: kernel.Aligned[uint64](width), words: kernel.Aligned[uint64](width),
	}
	for k := range g.x {
		g.x[k] = kernel.Aligned[float64](width)
	}
	for i := range width {
		g.offsets[g.place(i)] = uint64(noiseWords + i + 1)
		if i < int(c.D) {
			g.deviations[g.place(i)] = math.Sqrt(c.modeAt(float64(i+1), 1).sigma)
		}
	}
	if learnt := int(c.ModelSize); learnt > 0 {
		g.fixed = g.start(c)
		g.unlearnt[0].from = (learnt + 1) / 2
		g.unlearnt[0].to = width / 2
		g.unlearnt[1].from = width/2 + learnt/2
		g.unlearnt[1].to = width
	}
	return g
}

func (g *gaussianRows) place(i int) int { return i/2 + i%2*g.width/2 }

func (g *gaussianRows) start(c *Config) []float64 {
	gap := make([]float64, g.width)
	for i := range int(c.D) {
		gap[g.place(i)] = -c.modeAt(float64(i+1), 1).optimum
	}
	return gap
}

func (g *gaussianRows) risk(gap []float64) float64 {
	sum := 0.0
	for i, deviation := range g.deviations {
		sum += deviation * gap[i] * deviation * gap[i]
	}
	return sum / 2
}

func (g *gaussianRows) load(indices []uint64) {
	g.loaded = len(indices)
	keys, noise := g.sampler.draw(indices)
	for k := range indices {
		g.y[k] = &noise[k]
		g.kernels.Hash(g.words, g.offsets, kernel.Golden, keys[k])
		g.kernels.Normals(g.x[k], g.words, g.deviations)
		for _, part := range g.unlearnt {
			// What the model cannot learn becomes a part of the noise.
			noise[k] -= floats.Dot(g.fixed[part.from:part.to], g.x[k][part.from:part.to])
			clear(g.x[k][part.from:part.to])
		}
	}
}

// dataRows draws its samples from a data set.
type dataRows struct {
	rows
	config   *Config
	spectrum *dataset.Spectrum
	key      uint64
}

func newDataRows(c *Config, spectrum *dataset.Spectrum, kernels *kernel.Set, block int) *dataRows {
	return &dataRows{rows: newRows(kernels, c.Data.Stride, block), config: c, spectrum: spectrum, key: streamKey(c.Seed, purposeSamples)}
}

func (d *dataRows) start(*Config) []float64 { return make([]float64, d.width) }

func (d *dataRows) risk(w []float64) float64 { return d.spectrum.ExcessRisk(d.kernels, w) }

func (d *dataRows) load(indices []uint64) {
	d.loaded = len(indices)
	data := d.config.Data
	for k, row := range indices {
		if !d.config.WholeFile {
			row = below(word(d.key, row), uint64(data.Rows))
		}
		d.x[k] = data.Row(int(row))
		d.y[k] = &data.Y[row]
	}
	if d.config.B > 1 {
		d.kernels.Fetch(d.x[:len(indices)], d.y)
	}
}
