// Package symmetric forms, reduces and decomposes large symmetric matrices on the vector kernels.
// That is what gonum does too, but ten times as slowly at some thousands of rows.
package symmetric

import "github.com/sweep/sweep/internal/numeric/kernel"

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

// AddGram adds weight(i)·x_i x_iᵀ over so many rows x_i to the upper triangle of gram.
// It packs a block of rows at a time, so that each small product reads two strips that lie in the cache.
func AddGram(kernels *kernel.Set, gram [][]float64, rows int, row func(i int) []float64, weight func(i int) float64) {
	size := len(gram)
	lanes := kernels.Lanes
	block := min(rows, 192)
	tiles := kernel.Aligned[float64](kernel.Pad(size, lanes) * block)
	octets := kernel.Aligned[float64](kernel.Pad(size, kernel.Octet) * block)
	dots := kernel.Aligned[float64](kernel.Octet * lanes)
	for first := 0; first < rows; first += block {
		count := min(block, rows-first)
		for k := range count {
			x, w := row(first + k)[:size], weight(first+k)
			for j := 0; j < size; j += lanes {
				copy(tiles[j*block+k*lanes:][:lanes], x[j:])
			}
			for j, value := range x {
				octets[j/kernel.Octet*kernel.Octet*block+k*kernel.Octet+j%kernel.Octet] = w * value
			}
		}
		// The octets of a band stay in the second-level cache while the tiles go past.
		const band = 256
		for top := 0; top < size; top += band {
			for j := top; j < size; j += lanes {
				for i := top; i < min(top+band, j+lanes, size); i += kernel.Octet {
					kernels.LaneProducts(dots, tiles[j*block:], octets[i*block:][:count*kernel.Octet])
					for s, sums := range gram[i:min(i+kernel.Octet, size)] {
						kernels.Axpy(sums[j:min(j+lanes, len(sums))], dots[s*lanes:], 1)
					}
				}
			}
		}
	}
}
