package feedback

import (
	"math"
	"slices"
	"testing"

	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/testkit/risks"
)

func TestIntervalCoversTheExactSlopeAfterPrecision(t *testing.T) {
	testkit.Long(t)
	pool := risks.Simulate(t, 0.2)
	for _, precision := range []float64{0.06, 0.04, 0.02} {
		s := settings.Sweep{Precision: precision, MaxReplicates: 1000}
		const sweeps = 3000
		var covered, used float64
		for i := range sweeps {
			seeds := pool.Draw(i, 1000)
			for count := 16; ; {
				samples := pool.Samples(0, slices.Clip(seeds[:count]))
				for k := range samples {
					samples[k].Sequential = true
				}
				got := fit.Slope(samples)
				if got.Margin > precision && count < 1000 {
					count = seedsFor(count, got.Margin, s)
					continue
				}
				if math.Abs(got.Value-pool.BestSlope()) <= got.Margin {
					covered++
				}
				used += float64(count)
				break
			}
		}
		risks.CheckCoverage(t, covered/sweeps, "precision %v, with %.0f seeds on average", precision, used/sweeps)
	}
}
