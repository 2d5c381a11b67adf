package leastsq

import (
	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A blockSum gathers one trajectory's iterates over some steps of a block, each of which multiplies what was there by keep.
// It is made once for all the windows that are open, which is what makes another tail cheap.
type blockSum struct {
	keep    float64   // 1 for a tail mean
	powers  []float64 // of keep
	before  []float64 // see weigh
	weighed int       // the steps that before is for
	vector  []float64
}

func (c *Config) keep() float64 {
	if c.EMA > 0 {
		return 1 - 1/c.EMA
	}
	return 1
}

func newBlockSum(keep float64, width, steps int) *blockSum {
	s := &blockSum{keep: keep, powers: make([]float64, steps+1), before: make([]float64, steps+1), vector: kernel.Aligned[float64](width)}
	s.powers[0] = 1
	for k := range steps {
		s.powers[k+1] = flush(keep * s.powers[k])
	}
	return s
}

// weigh sets before[k] to the weight that the first k of so many iterates have at their end.
func (s *blockSum) weigh(steps int) {
	for k := range steps {
		s.before[k+1] = s.before[k] + s.powers[steps-1-k]
	}
	s.weighed = steps
}

// begin empties the sum for so many steps.
func (s *blockSum) begin(steps int) {
	clear(s.vector)
	if steps != s.weighed {
		s.weigh(steps)
	}
}

// addTo adds the sum of so many steps to some windows.
func (s *blockSum) addTo(kernels *kernel.Set, windows []*window, steps int) {
	for _, w := range windows {
		if s.keep < 1 {
			floats.Scale(s.powers[steps], w.sum)
		}
		kernels.Axpy(w.sum, s.vector, 1)
	}
}

// plainSum returns the vector of a tail mean, or nil. In a list of sums, that one comes first.
func plainSum(sums []*blockSum) []float64 {
	if len(sums) > 0 && sums[0].keep == 1 {
		return sums[0].vector
	}
	return nil
}

func fadingSums(sums []*blockSum) []*blockSum {
	if plainSum(sums) != nil {
		return sums[1:]
	}
	return sums
}

// addIterate adds an iterate to sums of which so many steps are left to come.
func addIterate(kernels *kernel.Set, sums []*blockSum, iterate []float64, left int) {
	for _, s := range sums {
		kernels.Axpy(s.vector, iterate, s.powers[left])
	}
}
