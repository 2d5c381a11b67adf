package leastsq

import (
	"context"
	"math"
)

// A Size replaces the whole numbers of a Config with floats, which may pass 1e18.
type Size struct {
	B, T, L   float64
	D         float64 // +Inf for one so large that it does not matter
	ModelSize float64 // 0 to learn every coordinate
}

// Estimate returns the expected excess risk with fresh samples to about one part in a thousand, or NaN if the
// run diverges. It takes about a millisecond, so that a report can follow settings far beyond those that were run.
// The floor under σ spoils it from about T = 10⁴⁵ on.
func (c *Config) Estimate(size Size) float64 {
	const (
		leading    = 12
		panelWidth = 2.5 // in log σ
		frozen     = 1e4 // a mode that needs so many times the run to be learnt stays where it is
	)
	total := max(1, math.Round(size.T))
	tail := min(total, max(1, math.Round(size.L)))
	if c.EMA > 0 {
		tail = total
	}
	moving := min(size.D, math.Ceil(math.Pow(max(1, frozen*c.Gamma*total/(1-c.Momentum)), c.Nu)))
	if size.ModelSize > 0 {
		moving = min(moving, max(1, math.Round(size.ModelSize)))
	}
	modes := c.leadingModes(int64(min(moving, leading)))
	if moving > leading {
		modes = append(modes, c.modesAfter(leading, moving, panelWidth*c.Nu, 3)...)
	}
	in := newIntegrator(c, newMoments(c, size.B, modes, c.unlearnt(moving, size.D)), total, coarse)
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
