// Package symmetric forms, reduces and decomposes large symmetric matrices on the vector kernels.
// That is what gonum does too, but ten times as slowly at some thousands of rows.
package symmetric

import (
	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// NewMatrix returns zeros in rows that are padded for the row kernels.
func NewMatrix(rows, columns int) [][]float64 {
	width := kernel.Pad(columns, kernel.RowGroup)
	all := kernel.Aligned[float64](rows * width)
	matrix := make([][]float64, rows)
	for i := range matrix {
		matrix[i] = all[i*width:][:width:width]
	}
	return matrix
}

// A Gram adds weighted products x·xᵀ to the upper triangle of a matrix. They are in it at the latest after Flush.
// It packs a block of rows at a time, so that each small product reads two strips that lie in the cache.
type Gram struct {
	kernels        *kernel.Set
	matrix         [][]float64
	held           int // rows
	tiles, octets  []float64
	plain, weighed []float64 // the row that is being packed
	dots           []float64
}

// gramBlock is how many rows a strip has room for. The one more than are held keeps strips off each other's cache sets.
const gramBlock = 256 + 1

// NewGram returns one that adds to a square matrix.
func NewGram(kernels *kernel.Set, matrix [][]float64) *Gram {
	width := kernel.Pad(len(matrix), max(kernels.Lanes, kernel.Octet))
	return &Gram{
		kernels: kernels,
		matrix:  matrix,
		tiles:   kernel.Aligned[float64](width * gramBlock),
		octets:  kernel.Aligned[float64](width * gramBlock),
		plain:   kernel.Aligned[float64](width),
		weighed: kernel.Aligned[float64](width),
		dots:    kernel.Aligned[float64](kernel.Octet * kernels.Lanes),
	}
}

// Add adds weight·x·xᵀ.
func (g *Gram) Add(x []float64, weight float64) {
	copy(g.plain, x[:len(g.matrix)])
	floats.ScaleTo(g.weighed, weight, g.plain)
	g.pack(g.tiles, g.plain, g.kernels.Lanes)
	g.pack(g.octets, g.weighed, kernel.Octet)
	if g.held++; g.held == gramBlock-1 {
		g.Flush()
	}
}

// pack deals a row into strips of some width.
func (g *Gram) pack(strips, row []float64, width int) {
	for j := 0; j < len(row); j += width {
		copy(strips[j*gramBlock+g.held*width:][:width], row[j:])
	}
}

// Flush adds the rows that are held.
func (g *Gram) Flush() {
	// The octets of a band stay in the second-level cache while the tiles go past.
	const band = 256
	size := len(g.matrix)
	lanes := g.kernels.Lanes
	for top := 0; top < size; top += band {
		for j := top; j < size; j += lanes {
			for i := top; i < min(top+band, j+lanes, size); i += kernel.Octet {
				clear(g.dots)
				g.kernels.LaneProducts(g.dots, g.tiles[j*gramBlock:][:g.held*lanes], g.octets[i*gramBlock:], 1, kernel.Octet)
				for s, sums := range g.matrix[i:min(i+kernel.Octet, size)] {
					g.kernels.Axpy(sums[j:min(j+lanes, len(sums))], g.dots[s*lanes:], 1)
				}
			}
		}
	}
	g.held = 0
}

// AddGram adds weight(i)·x_i·x_iᵀ over so many rows x_i.
func AddGram(kernels *kernel.Set, matrix [][]float64, rows int, row func(i int) []float64, weight func(i int) float64) {
	g := NewGram(kernels, matrix)
	for i := range rows {
		g.Add(row(i), weight(i))
	}
	g.Flush()
}
