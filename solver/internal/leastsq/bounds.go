package leastsq

import (
	"maps"
	"math"
	"sync"
)

// addBounds adds the effective dimension and the three terms of the theorem,
// which holds for plain SGD at a constant step. The batch term needs ν.
func (c *Config) addBounds(metrics map[string]float64, modes []mode) {
	if c.Decay == 0 && c.Plain() && c.Shape == nil && c.Sketch == 0 && c.Nu <= 1 {
		maps.Copy(metrics, c.problem().bounds(modes))
	}
}

func (p dataProblem) bounds(modes []mode) map[string]float64 {
	var capacity float64
	for _, m := range modes {
		capacity += math.Pow(m.sigma, p.config.Nu)
	}
	return p.config.bounds(modes, capacity)
}

func (s synthetic) bounds(modes []mode) map[string]float64 {
	c := s.config
	key := Config{R: c.R, Nu: c.Nu, D: c.D, N: c.N, B: c.B, T: c.T, L: c.L, Gamma: c.Gamma}
	recentBounds.Lock()
	terms := recentBounds.terms[key]
	recentBounds.Unlock()
	if terms == nil {
		terms = c.bounds(modes, PowerSum(1, c.D))
		recentBounds.Lock()
		if len(recentBounds.terms) >= mostRecentBounds {
			clear(recentBounds.terms)
		}
		recentBounds.terms[key] = terms
		recentBounds.Unlock()
	}
	return terms
}

// recentBounds serves the replicates of a point, since the terms can cost as much as a short run.
var recentBounds = struct {
	sync.Mutex
	terms map[Config]map[string]float64
}{terms: map[Config]map[string]float64{}}

const mostRecentBounds = 4096

// bounds takes the capacity Σ σ^ν.
func (c *Config) bounds(modes []mode, capacity float64) map[string]float64 {
	horizon := c.Gamma * float64(c.L)
	var dimension, approximation float64
	for _, m := range modes {
		dimension += m.weight * m.sigma / (m.sigma + 1/horizon)
		before, _ := contraction(c.Gamma*m.sigma, c.T-c.L)
		_, tail := contraction(c.Gamma*m.sigma, c.L)
		bias := m.optimum * before * tail / float64(c.L)
		approximation += m.weight * m.sigma * bias * bias / 2
	}
	terms := map[string]float64{"effective_dimension": dimension, "bound_approx": approximation, "bound_sample": dimension / float64(c.N)}
	if c.Nu > 0 {
		terms["bound_batch"] = c.Gamma * capacity / (float64(c.B) * math.Pow(horizon, 1-c.Nu))
	}
	return terms
}
