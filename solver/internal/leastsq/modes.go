package leastsq

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// A mode is one direction of the problem, or a quadrature node that stands for weight of them.
type mode struct{ sigma, optimum, weight float64 }

// modeAt gives σ_i = i^(−1/ν) and w*_i = σ_i^r·i^(−1/2).
func (c *Config) modeAt(i, weight float64) mode {
	if c.Shape != nil {
		sigma, optimum := c.Shape.at(i)
		return mode{sigma, optimum, weight}
	}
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
	switch {
	case c.Shape != nil:
		return c.Shape.learnt
	case c.learnt() <= SummedModes:
		return c.leadingModes(c.learnt())
	case c.FineModes:
		modes, _ := c.cover(0, float64(c.learnt())) // powers are smooth
		return modes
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
	from := math.Log(first + 0.5)
	to := math.Log(last + 0.5)
	panels := max(1, math.Ceil((to-from)/widest))
	width := (to - from) / panels
	nodes := make([]float64, nodesInPanel)
	weights := make([]float64, nodesInPanel)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, width)
	for panel := range int(panels) {
		for k, node := range nodes {
			i := math.Exp(from + float64(panel)*width + node)
			modes = append(modes, c.modeAt(i, weights[k]*i))
		}
	}
	return modes
}
