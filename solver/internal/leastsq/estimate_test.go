package leastsq

import (
	"math"
	"testing"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A slope between two estimates is only as good as they are, and a steep target is hard to integrate.
func TestAnEstimateIsCloseToTheExactRisk(t *testing.T) {
	for _, r := range []float64{-0.25, 0, 0.5, 1, 2, 4} {
		worst := 0.0
		for _, nu := range []float64{0.25, 0.5, 1} {
			for steps := 3e3; steps < 1e6; steps *= 2.3 {
				c := &Config{R: r, Nu: nu, D: 1e12, N: 1e18, B: 1e12, T: int64(steps), L: int64(steps / 2), Gamma: 0.02, FineModes: true}
				c.Sampling = "fresh"
				want, err := Expect(t.Context(), c, kernel.Available()[0])
				if err != nil {
					t.Fatal(err)
				}
				got := c.Estimate(Size{N: 1e18, B: 1e12, T: float64(c.T), L: float64(c.L), D: 1e12})
				worst = max(worst, math.Abs(got/want.Metrics["excess_risk"]-1))
			}
		}
		if !(worst < 0.005) {
			t.Errorf("at r = %v an estimate is off by %.2g", r, worst)
		}
	}
}
