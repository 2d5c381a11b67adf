// Package leastsq runs averaged mini-batch SGD on least squares, by simulation or in expectation.
package leastsq

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/numeric/arithmetic"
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
	Lockstep     bool // step in a vector lane, even alone, which rounds otherwise; see FitsLanes
	Method
}

// Plain reports whether the run is SGD with nothing but a decay added.
func (c *Config) Plain() bool { return c.Method == Method{} }

// learnt returns how many coordinates the model has.
func (c *Config) learnt() int64 { return cmp.Or(c.ModelSize, c.D) }

// unlearnt returns Σ σ_i w*_i² over the coordinates after the first learnt of d.
func (c *Config) unlearnt(learnt, d float64) float64 {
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

// A mode is one direction of the problem, or a quadrature node that stands for weight of them.
type mode struct{ sigma, optimum, weight float64 }

// modeAt gives σ_i = i^(−1/ν) and w*_i = σ_i^r·i^(−1/2).
func (c *Config) modeAt(i, weight float64) mode {
	logSigma := -math.Log(i) / c.Nu
	if c.R < 0 && logSigma < math.Log(sigmaFloor) {
		// A hard target's share σ·w*² of the risk still counts where σ is too small ever to be learnt.
		return mode{sigmaFloor, math.Exp((c.R+0.5)*logSigma) / math.Sqrt(i*sigmaFloor), weight}
	}
	return mode{flush(math.Exp(logSigma)), flush(math.Exp(c.R*logSigma) / math.Sqrt(i)), weight}
}

// Up to SummedModes every mode is kept. Beyond, the first leadingModes are, and the
// rest are integrated over log i.
const (
	SummedModes  = 2048
	leadingModes = 128
	nodesPerUnit = 6
)

// modes returns those of the coordinates that are learnt.
func (c *Config) modes() []mode {
	if c.learnt() <= SummedModes {
		return c.leadingModes(c.learnt())
	}
	return append(c.leadingModes(leadingModes), c.modesAfter(leadingModes, float64(c.learnt()), 1, nodesPerUnit)...)
}

func (c *Config) leadingModes(count int64) []mode {
	modes := make([]mode, count)
	for i := range modes {
		modes[i] = c.modeAt(float64(i+1), 1)
	}
	return modes
}

// modesAfter stands for the modes after the first so many by Gauss–Legendre panels, each at most so wide in log i.
func (c *Config) modesAfter(first, last, widest float64, nodesInPanel int) (modes []mode) {
	from, to := math.Log(first+0.5), math.Log(last+0.5)
	panels := math.Ceil((to - from) / widest)
	width := (to - from) / panels
	nodes, weights := make([]float64, nodesInPanel), make([]float64, nodesInPanel)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, width)
	for panel := range int(panels) {
		for k, node := range nodes {
			i := math.Exp(from + float64(panel)*width + node)
			modes = append(modes, c.modeAt(i, weights[k]*i))
		}
	}
	return modes
}

// PowerSum returns Σ i^(−s) over i = 1..d, to rounding. With s = 1/ν it is κ².
func PowerSum(s float64, d int64) float64 {
	const direct = 32
	sum := 0.0
	for i := min(d, direct); i >= 1; i-- {
		sum += arithmetic.Standard.Pow(float64(i), -s)
	}
	if d <= direct || s > 20 {
		return sum
	}
	return addPowers(sum, s, direct, float64(d))
}

// powerSumAfter returns Σ i^(−s) over i = after+1..d. A difference of two PowerSums would lose a small tail.
func powerSumAfter(s, after, d float64) float64 {
	direct := min(d-after, math.Ceil(32+4*min(s, 1000)))
	sum := 0.0
	for k := direct; k >= 1; k-- {
		sum += math.Pow(after+k, -s)
	}
	if after+direct >= d {
		return sum
	}
	return addPowers(sum, s, after+direct, d)
}

// addPowers adds Σ i^(−s) over i = after+1..d to sum, by the Euler–Maclaurin formula.
func addPowers(sum, s, after, d float64) float64 {
	span := arithmetic.Log(d / after)
	integral := span
	if s != 1 {
		integral = arithmetic.Standard.Pow(after, 1-s) * math.Expm1((1-s)*span) / (1 - s)
	}
	edge := func(x float64) float64 {
		correction, derivative := 0.5, -s/x
		for k, bernoulli := range []float64{1.0 / 12, -1.0 / 720, 1.0 / 30240, -1.0 / 1209600} {
			correction += bernoulli * derivative
			derivative *= (s + float64(2*k+1)) * (s + float64(2*k+2)) / (x * x)
		}
		return correction * math.Pow(x, -s)
	}
	return sum + integral + edge(d) - edge(after)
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
