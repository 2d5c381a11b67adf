package fit_test

import (
	"math"
	"testing"

	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/testkit/risks"
)

func TestIntervalCoversTheExactSlope(t *testing.T) {
	testkit.Long(t)
	for name, steps := range map[string][]float64{
		"one step":        {0.2},
		"steps far apart": {0.1, 0.3, 0.9, 1.8},
		"near ties":       {0.5, 0.6, 0.7, 0.8, 0.9, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool := risks.Simulate(t, steps...)
			for _, count := range []int{4, 8, 32} {
				const sweeps = 2000
				covered := 0.0
				for i := range sweeps {
					if got := slopeOfBest(pool, len(steps), pool.Draw(i, count)); math.Abs(got.Value-pool.BestSlope()) <= got.Margin {
						covered++
					}
				}
				risks.CheckCoverage(t, covered/sweeps, "%d seeds", count)
			}
		})
	}
}

func slopeOfBest(pool risks.Pool, steps int, seeds []int) fit.Estimate {
	chosen := pool.Samples(0, seeds)
	rivals := make([][]fit.Sample, len(chosen))
	for step := range steps {
		for at, s := range pool.Samples(step, seeds) {
			rivals[at] = append(rivals[at], s)
		}
	}
	for at, s := range chosen {
		chosen[at] = fit.Best(rivals[at], false).HeldOut
		chosen[at].X = s.X
	}
	return fit.Slope(chosen)
}
