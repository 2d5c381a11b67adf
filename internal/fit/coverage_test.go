package fit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/sweep/sweep/internal/fit"
	"github.com/sweep/sweep/internal/spec"
	"github.com/sweep/sweep/solver"
)

// risks solves a spec whose last axis is the seed, and returns the excess risks by n.
func risks(t *testing.T, text string) map[float64][]float64 {
	s, err := spec.Load(spec.Source{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	byN := map[float64][]float64{}
	_, err = s.Expand(t.Context(), func(p spec.Point) error {
		found, _ := solver.Lookup(p.Solver.Name)
		result, err := found.Solve(t.Context(), p.Task, solver.Run{})
		byN[p.Task.Params.Float("n")] = append(byN[p.Task.Params.Float("n")], result.Metrics.Float("excess_risk"))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return byN
}

func TestIntervalCoversTheExactSlope(t *testing.T) {
	const grid = "grid: {r: 0.25, nu: 0.5, d: 32, schedule: minibatch, sampling: fresh, n: [50, 150, 450, 1350]}\n"
	const pool = 16_000
	simulated, exact := risks(t, grid+"replicates: 16000"), risks(t, grid+"solver: exact")
	slope := func(byN map[float64][]float64, first, count int) fit.Estimate {
		var samples []fit.Sample
		for _, n := range []float64{50, 150, 450, 1350} {
			s := fit.Sample{X: n, Values: byN[n][first : first+count]}
			for seed := range count {
				s.Seeds = append(s.Seeds, seed)
			}
			samples = append(samples, s)
		}
		return fit.Slope(slices.Clip(samples))
	}
	truth := slope(exact, 0, 1).Value
	for seeds, least := range map[int]float64{3: 0.9, 8: 0.9, 32: 0.92} {
		covered, sweeps := 0.0, pool/seeds
		for i := range sweeps {
			if got := slope(simulated, i*seeds, seeds); math.Abs(got.Value-truth) <= got.Margin {
				covered += 1 / float64(sweeps)
			}
		}
		if t.Logf("%d seeds: %.1f%% of %d sweeps", seeds, 100*covered, sweeps); covered < least || covered > 0.98 {
			t.Errorf("with %d seeds, the interval covers %.1f%%", seeds, 100*covered)
		}
	}
}
