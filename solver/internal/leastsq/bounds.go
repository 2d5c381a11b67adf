package leastsq

import "math"

// addBounds adds the effective dimension and the three terms of the theorem,
// which holds for plain SGD at a constant step. The batch term needs ν.
func (c *Config) addBounds(metrics map[string]float64, modes []mode) {
	if c.Decay != 0 || !c.Plain() {
		return
	}
	horizon := c.Gamma * float64(c.L)
	var dimension, approximation, capacity float64
	for _, m := range modes {
		dimension += m.weight * m.sigma / (m.sigma + 1/horizon)
		before, _ := contraction(c.Gamma*m.sigma, c.T-c.L)
		_, tail := contraction(c.Gamma*m.sigma, c.L)
		bias := m.optimum * before * tail / float64(c.L)
		approximation += m.weight * m.sigma * bias * bias / 2
		if c.Data != nil {
			capacity += math.Pow(m.sigma, c.Nu)
		}
	}
	if c.Data == nil {
		capacity = PowerSum(1, c.D)
	}
	metrics["effective_dimension"] = dimension
	metrics["bound_approx"] = approximation
	metrics["bound_sample"] = dimension / float64(c.N)
	if c.Nu > 0 {
		metrics["bound_batch"] = c.Gamma * capacity / (float64(c.B) * math.Pow(horizon, 1-c.Nu))
	}
}
