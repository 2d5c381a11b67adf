// Package leastsq runs averaged mini-batch SGD on least squares, by simulation or in expectation.
package leastsq

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/sweep/sweep/internal/dataset"
)

// A Config is one run. With Data, the fields of the synthetic problem are not used.
type Config struct {
	R, Nu, Noise float64
	D            int64
	Gaussian     bool

	Data      *dataset.Set
	WholeFile bool // the training set is the file itself, not N rows drawn from it

	N, B, T, L   int64
	Gamma, Decay float64
	Sampling     string
	Seed         int64
	Checkpoints  int
}

func (c *Config) stepSize(t int64) float64 {
	if c.Decay == 0 {
		return c.Gamma
	}
	return c.Gamma * math.Pow(float64(t), -c.Decay)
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

// A mode is one direction of the problem, or a quadrature node that stands for weight of them.
type mode struct{ sigma, optimum, weight float64 }

// modeAt gives σ_i = i^(−1/ν) and w*_i = σ_i^r·i^(−1/2).
func (c *Config) modeAt(i, weight float64) mode {
	logSigma := -math.Log(i) / c.Nu
	return mode{flush(math.Exp(logSigma)), flush(math.Exp(c.R*logSigma) / math.Sqrt(i)), weight}
}

// Up to SummedModes every mode is kept. Beyond, the first leadingModes are, and the
// rest are integrated over log i.
const (
	SummedModes  = 2048
	leadingModes = 128
	nodesPerUnit = 6
)

func (c *Config) modes() []mode {
	kept := c.D
	if c.D > SummedModes {
		kept = leadingModes
	}
	modes := make([]mode, kept)
	for i := range modes {
		modes[i] = c.modeAt(float64(i+1), 1)
	}
	if kept == c.D {
		return modes
	}
	from, to := math.Log(leadingModes+0.5), math.Log(float64(c.D)+0.5)
	panels := math.Ceil(to - from)
	width := (to - from) / panels
	var nodes, weights [nodesPerUnit]float64
	quad.Legendre{}.FixedLocations(nodes[:], weights[:], 0, width)
	for panel := range int(panels) {
		for k, node := range nodes {
			i := math.Exp(from + float64(panel)*width + node)
			modes = append(modes, c.modeAt(i, weights[k]*i))
		}
	}
	return modes
}

// PowerSum returns Σ i^(−s) over i = 1..d, to rounding, by the Euler–Maclaurin formula.
// With s = 1/ν it is κ².
func PowerSum(s float64, d int64) float64 {
	const direct = 32
	sum := 0.0
	for i := min(d, direct); i >= 1; i-- {
		sum += math.Pow(float64(i), -s)
	}
	if d <= direct || s > 20 {
		return sum
	}
	span := math.Log(float64(d) / direct)
	integral := span
	if s != 1 {
		integral = math.Pow(direct, 1-s) * math.Expm1((1-s)*span) / (1 - s)
	}
	edge := func(x float64) float64 {
		correction, derivative := 0.5, -s/x
		for k, bernoulli := range []float64{1.0 / 12, -1.0 / 720, 1.0 / 30240, -1.0 / 1209600} {
			correction += bernoulli * derivative
			derivative *= (s + float64(2*k+1)) * (s + float64(2*k+2)) / (x * x)
		}
		return correction * math.Pow(x, -s)
	}
	return sum + integral + edge(float64(d)) - edge(direct)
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
