package leastsq

import "github.com/sweep/sweep/internal/numeric/kernel"

// rowMatrix multiplies by dense samples, which it keeps in one piece.
type rowMatrix struct {
	*rows
	numbers, targets []float64
	stride           int
}

func (r *rows) matrix(int) sampleMatrix { return newRowMatrix(r) }

func newRowMatrix(r *rows) *rowMatrix {
	// An odd number of cache lines keeps the rows off each other's sets.
	m := &rowMatrix{rows: r, stride: kernel.Pad(r.width, 2*kernel.Octet) + kernel.Octet}
	m.numbers = kernel.Aligned[float64]((len(r.x) + kernel.Octet) * m.stride)
	m.targets = make([]float64, len(r.x)+kernel.Octet)
	for k := range r.x {
		r.x[k] = m.numbers[k*m.stride:][:r.width] // samples that are drawn then need no copy
	}
	return m
}

func (*rowMatrix) place(i int) int { return i }

func (m *rowMatrix) prepare() []float64 {
	for k, x := range m.x[:m.loaded] {
		copy(m.numbers[k*m.stride:], x)
		m.targets[k] = *m.y[k]
	}
	return m.targets[:m.loaded]
}

func (m *rowMatrix) predict(coef, iterates []float64, first, count int) {
	for s := 0; s < count; s += kernel.Octet {
		m.kernels.LaneProducts(coef[s*m.kernels.Lanes:], iterates, m.numbers[(first+s)*m.stride:], m.stride, 1)
	}
}

func (m *rowMatrix) spread(dst, coef []float64, first, count int) {
	lanes := m.kernels.Lanes
	for i := 0; i < m.width; i += kernel.Octet {
		m.kernels.LaneProducts(dst[i*lanes:], coef[:count*lanes], m.numbers[first*m.stride+i:], 1, m.stride)
	}
}
