package leastsq

import (
	"cmp"
	"context"
	"math"

	"github.com/sweep/sweep/solver/internal/equivalent"
)

// A Size replaces the whole numbers of a Config with floats, which may pass 1e18.
type Size struct {
	N, B, T, L float64
	D          float64 // +Inf for one so large that it does not matter
	ModelSize  float64 // 0 to learn every coordinate
}

// Estimate returns the expected excess risk to within half a percent, or NaN if the run diverges.
// It takes about a millisecond, so that a report can follow settings far beyond those that were run.
// With reused samples it is the equivalent, and NaN if there is none. It knows no sketch.
// The floor under σ spoils it from about T = 10⁴⁵ on.
func (c *Config) Estimate(size Size) float64 {
	total := max(1, math.Round(size.T))
	tail := min(total, max(1, math.Round(size.L)))
	if c.EMA > 0 {
		tail = total
	}
	modes, unlearnt := c.roughModes(size, c.Gamma*total/(1-c.Momentum))
	if cmp.Or(c.Sampling, "fresh") != "fresh" {
		if !c.HasEquivalent() {
			return math.NaN()
		}
		descent := c.equivalentOn(modes, unlearnt, size.N, 0).Descend(c.equivalentSteps(size.B, total), equivalent.Coarse)
		if descent == nil {
			return math.NaN()
		}
		return descent.Risk(total-tail, tail)
	}
	in := newIntegrator(c, newMoments(c, size.B, modes, unlearnt), total, coarse)
	mean := &window{sum: make([]float64, windowParts*len(modes))}
	// Without a deadline, cover cannot fail.
	if tail < total {
		_ = in.cover(context.Background(), total-tail, tail, nil)
	}
	_ = in.cover(context.Background(), tail, 0, []*window{mean})
	if !(in.lastRisk() <= in.limit) {
		return math.NaN()
	}
	return in.averageRisk(mean, tail)
}

// roughModes returns the modes that move while the steps add up to the horizon, and the risk of the others.
func (c *Config) roughModes(size Size, horizon float64) (modes []mode, unlearnt float64) {
	const (
		leading = 12
		frozen  = 1e4 // a mode that needs so many times the run to be learnt stays where it is
	)
	moving := min(size.D, math.Ceil(math.Pow(max(1, frozen*horizon), c.Nu)))
	if size.ModelSize > 0 {
		moving = min(moving, max(1, math.Round(size.ModelSize)))
	}
	modes = c.leadingModes(int64(min(moving, leading)))
	if moving > leading {
		// What is left of a steep target is a narrow peak in log σ.
		panelWidth := 2.5 / math.Sqrt(max(1, 2*c.R+1))
		modes = append(modes, c.modesAfter(leading, moving, panelWidth*c.Nu, 3)...)
	}
	return modes, c.unlearnt(moving, size.D)
}
