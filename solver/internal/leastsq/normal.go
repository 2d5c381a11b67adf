package leastsq

import (
	"context"
	"math"
	"math/bits"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/numeric/symmetric"
)

// A sampleSource gives the training set of a run as dense rows, in the coordinates of w − w* or, for data, of w.
type sampleSource struct {
	model
	block int
	start []float64 // the iterate at w = 0
	row   func(dst []float64, k int) (target float64)
	risk  func(iterate []float64) float64
}

func newSampleSource(ctx context.Context, c *Config, kernels *kernel.Set) (*sampleSource, error) {
	m, block, err := newModel(ctx, c, kernels, c.B*c.T)
	if err != nil {
		return nil, err
	}
	source := &sampleSource{model: m, block: block, start: m.start(c), risk: m.risk}
	switch m := m.(type) {
	case *gaussianRows:
		source.row = m.copyRow
	case *dataRows:
		source.row = m.copyRow
	case *signs:
		roots := make([]float64, len(m.sigma))
		source.start = kernel.Aligned[float64](len(m.sigma))
		for i := range c.D {
			mode := c.modeAt(float64(i+1), 1)
			roots[i] = math.Sqrt(mode.sigma)
			source.start[i] = -mode.optimum
		}
		source.row = func(dst []float64, k int) float64 {
			for i, root := range roots {
				dst[i] = root * float64(1-2*int(m.bits[i/kernel.WordBits*m.stride+k]>>(i%kernel.WordBits)&1))
			}
			return m.noise[k]
		}
		source.risk = func(gap []float64) (risk float64) {
			for i, root := range roots {
				risk += root * gap[i] * root * gap[i] / 2
			}
			return risk
		}
	}
	return source, nil
}

func (r *rows) copyRow(dst []float64, k int) (target float64) {
	copy(dst, r.x[k])
	return *r.y[k]
}

// eachBlock loads the samples 0 to n−1, a block at a time.
func (s *sampleSource) eachBlock(ctx context.Context, n int64, visit func(count int)) error {
	indices := kernel.Aligned[uint64](kernel.Pad(s.block, kernel.HashGroup))
	for first := int64(0); first < n && ctx.Err() == nil; first += int64(s.block) {
		count := int(min(int64(s.block), n-first))
		for k := range count {
			indices[k] = uint64(first) + uint64(k)
		}
		s.load(indices[:count])
		visit(count)
	}
	return ctx.Err()
}

// normalEquations returns XᵀX/n and Xᵀt/n, where t are the targets. It holds only a few samples at a time.
func (s *sampleSource) normalEquations(ctx context.Context, n int64, kernels *kernel.Set) (gram [][]float64, moment []float64, err error) {
	width := len(s.start)
	gram = symmetric.NewMatrix(width, width)
	moment = kernel.Aligned[float64](width)
	if m, ok := s.model.(*signs); ok {
		return gram, moment, s.countSigns(ctx, m, n, gram, moment)
	}
	products := symmetric.NewGram(kernels, gram)
	row := kernel.Aligned[float64](width)
	share := 1 / float64(n)
	err = s.eachBlock(ctx, n, func(count int) {
		for k := range count {
			kernels.Axpy(moment, row, share*s.row(row, k))
			products.Add(row, share)
		}
	})
	products.Flush()
	for i := range gram {
		for j := range i {
			gram[i][j] = gram[j][i]
		}
	}
	return gram, moment, err
}

// countSigns uses that Σ z_i·z_j is the number of samples, less twice the number in which the two bits differ.
func (s *sampleSource) countSigns(ctx context.Context, m *signs, n int64, gram [][]float64, moment []float64) error {
	const heldWords = 64 // of 64 samples each, for every coordinate
	columns := make([][heldWords]uint64, len(gram))
	roots := kernel.Aligned[float64](len(gram))
	for i, sigma := range m.sigma[:len(roots)] {
		roots[i] = math.Sqrt(sigma)
	}
	words, seen := 0, int64(0)
	err := s.eachBlock(ctx, n, func(count int) {
		m.kernels.SignSpread(moment, roots, m.bits, m.stride, m.coef[:copy(m.coef, m.noise)])
		for first := 0; first < count; first += kernel.WordBits {
			samples := min(kernel.WordBits, count-first)
			for k := range len(gram) / kernel.WordBits {
				var square [kernel.WordBits]uint64
				copy(square[:], m.bits[k*m.stride+first:][:samples])
				transposeBits(&square)
				for i, column := range square {
					columns[k*kernel.WordBits+i][words] = column
				}
			}
			words++
			seen += int64(samples)
			if words == heldWords || seen == n {
				addDifferences(gram, columns, words)
				words = 0
			}
		}
	})
	for i := range gram {
		moment[i] /= float64(n)
		for j := i; j < len(gram); j++ {
			gram[i][j] = roots[i] * roots[j] * (1 - 2*gram[i][j]/float64(n))
			gram[j][i] = gram[i][j]
		}
	}
	return err
}

// addDifferences counts, for the upper triangle, the differing bits in the first words of two columns. The size is a multiple of four.
func addDifferences(counts [][]float64, columns [][64]uint64, words int) {
	for i := range columns {
		own := columns[i][:words]
		for j := i &^ 3; j < len(columns); j += 4 {
			others := (*[4][64]uint64)(columns[j:])
			var a, b, c, d int
			for k, word := range own {
				a += bits.OnesCount64(word ^ others[0][k])
				b += bits.OnesCount64(word ^ others[1][k])
				c += bits.OnesCount64(word ^ others[2][k])
				d += bits.OnesCount64(word ^ others[3][k])
			}
			row := counts[i][j : j+4]
			row[0] += float64(a)
			row[1] += float64(b)
			row[2] += float64(c)
			row[3] += float64(d)
		}
	}
}

// transposeBits makes bit j of word i bit i of word j, by swapping ever smaller off-diagonal blocks.
func transposeBits(square *[64]uint64) {
	mask := uint64(1<<32 - 1)
	for size := 32; size > 0; size /= 2 {
		for block := 0; block < 64; block += 2 * size {
			for i := block; i < block+size; i++ {
				swapped := (square[i]>>size ^ square[i+size]) & mask
				square[i] ^= swapped << size
				square[i+size] ^= swapped
			}
		}
		mask ^= mask << (size / 2)
	}
}
