// Package risks simulates many seeds of a small problem whose exact risks are known, to measure how often intervals cover them.
package risks

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/solver"
)

var sizes = []float64{50, 150, 450, 1350}

const poolSize = 16_000

// A Pool holds risks by step, size and seed.
type Pool struct{ simulated, exact [][][]float64 }

// Simulate solves the problem with each of the values of c, which sets the step.
func Simulate(t testing.TB, steps ...float64) Pool {
	if testing.Short() {
		t.Skip("it simulates thousands of sweeps")
	}
	var p Pool
	for _, c := range steps {
		grid := fmt.Sprintf("grid: {r: 0.25, nu: 0.5, d: 32, c: %v, schedule: minibatch, sampling: fresh, n: [50, 150, 450, 1350]}\n", c)
		p.simulated = append(p.simulated, solve(t, grid+fmt.Sprint("replicates: ", poolSize)))
		p.exact = append(p.exact, solve(t, grid+"solver: exact"))
	}
	return p
}

func solve(t testing.TB, text string) [][]float64 {
	s, err := spec.Load(spec.Source{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	bySize := make([][]float64, len(sizes))
	_, err = s.Expand(t.Context(), func(p spec.Resolved) error {
		found, _ := solver.Lookup(p.Solver.Name)
		result, err := found.Solve(t.Context(), p.Task, solver.Run{})
		at := slices.Index(sizes, p.Task.Params.Float("n"))
		bySize[at] = append(bySize[at], result.Metrics.Float("excess_risk"))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return bySize
}

// Draw returns the seeds of the sweep with the given number.
func (Pool) Draw(sweep, count int) []int {
	random := rand.New(rand.NewPCG(uint64(sweep), 7))
	seeds := make([]int, count)
	for i := range seeds {
		seeds[i] = random.IntN(poolSize)
	}
	return seeds
}

// Samples returns the risks of some seeds at each size, for the step with the given index.
func (p Pool) Samples(step int, seeds []int) (samples []fit.Sample) {
	for at, n := range sizes {
		s := fit.Sample{X: n}
		for i, seed := range seeds {
			s.Seeds = append(s.Seeds, i)
			s.Values = append(s.Values, p.simulated[step][at][seed])
		}
		samples = append(samples, s)
	}
	return samples
}

// BestSlope returns the slope of the exact risk, with the best step at each size.
func (p Pool) BestSlope() float64 {
	var samples []fit.Sample
	for at, n := range sizes {
		best := p.exact[0][at][0]
		for _, risks := range p.exact {
			best = min(best, risks[at][0])
		}
		samples = append(samples, fit.Sample{X: n, Seeds: []int{0}, Values: []float64{best}, Exact: true})
	}
	return fit.Slope(samples).Value
}

// CheckCoverage logs a share, and fails unless it lies between 93 and 97%.
func CheckCoverage(t testing.TB, share float64, format string, args ...any) {
	t.Helper()
	t.Logf("%s: %.1f%%", fmt.Sprintf(format, args...), 100*share)
	if share < 0.93 || share > 0.97 {
		t.Error("that is not near 95%")
	}
}
