// Package leastsq runs averaged mini-batch SGD on least squares, by simulation or in expectation.
package leastsq

import (
	"cmp"
	"math"

	"github.com/sweep/sweep/internal/formats/dataset"
)

// A Config is one run. With Data, the fields of the synthetic problem are not used.
type Config struct {
	R, Nu, Noise float64
	D            int64
	Gaussian     bool
	Shape        *Shape // in place of the powers
	Sketch       int64  // the number of random features, or 0
	FineModes    bool   // see NeedsFineModes

	Data      *dataset.Set
	WholeFile bool // the training set is the file itself, not N rows drawn from it

	N, B, T, L   int64
	Gamma, Decay float64
	Sampling     string
	Seed         int64
	Checkpoints  int
	Lockstep     bool // step in a vector lane, even alone, which rounds otherwise; see FitsLanes
	Method
}

// Plain reports whether the run is SGD with nothing but a decay added.
func (c *Config) Plain() bool { return c.Method == Method{} }

// learnt returns how many coordinates the model has.
func (c *Config) learnt() int64 { return cmp.Or(c.ModelSize, c.D) }

// unlearnt returns Σ σ_i w*_i² over the coordinates after the first learnt of d.
func (c *Config) unlearnt(learnt, d float64) float64 {
	if c.Shape != nil {
		return c.Shape.unlearnt
	}
	return powerSumAfter(1+(2*c.R+1)/c.Nu, learnt, d)
}

// negligible is far below any risk that matters, and its square is still a normal number.
// Flushing smaller values keeps the loops out of slow subnormal arithmetic.
const negligible = 1e-150

func flush(x float64) float64 {
	if math.Abs(x) < negligible {
		return 0
	}
	return x
}

// contraction returns a^k and the sum of a^j over j = 1..k, for a = 1 − h, without cancellation.
func contraction(h float64, k int64) (power, sum float64) {
	switch {
	case h == 0:
		return 1, float64(k)
	case h < 0.5:
		exponent := float64(k) * math.Log1p(-h)
		return math.Exp(exponent), -(1 - h) * math.Expm1(exponent) / h
	}
	power = math.Pow(1-h, float64(k))
	return power, (1 - h) * (1 - power) / h
}
