package search

import (
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/testkit"
)

// totalIndices estimates those of a function on the unit cube, scaled to add up to 1.
func totalIndices(f func(x []float64) float64, dimensions int) []float64 {
	rng := rand.New(rand.NewPCG(7, 7))
	indices := make([]float64, dimensions)
	x := make([]float64, dimensions)
	for range 20000 {
		for i := range x {
			x[i] = rng.Float64()
		}
		here := f(x)
		for i, own := range x {
			x[i] = rng.Float64()
			indices[i] += math.Pow(f(x)-here, 2)
			x[i] = own
		}
	}
	floats.Scale(1/floats.Sum(indices), indices)
	return indices
}

func TestImportanceIsRightOrWithheld(t *testing.T) {
	testkit.Long(t)
	square := func(x float64) float64 { return x * x }
	functions := map[string]func(x []float64) float64{
		"one matters": func(x []float64) float64 { return 2*square(x[0]-0.5) + 0.01*x[1] + 0.01*x[2] },
		"linear":      func(x []float64) float64 { return 3*x[0] + 2*x[1] + x[2] },
		"bowl":        func(x []float64) float64 { return 2*square(x[0]-0.3) + square(x[1]-0.6) + 0.5*square(x[2]-0.5) },
		"product":     func(x []float64) float64 { return (x[0] - 0.5) * (x[1] - 0.3) },
		"Sobol's g": func(x []float64) float64 {
			return math.Abs(4*x[0]-2) * (math.Abs(4*x[1]-2) + 1) * (math.Abs(4*x[2]-2) + 9)
		},
		"Ishigami": func(x []float64) float64 {
			angle := func(i int) float64 { return math.Pi * (2*x[i] - 1) }
			return math.Sin(angle(0))*(1+0.1*math.Pow(angle(2), 4)) + 7*square(math.Sin(angle(1)))
		},
	}
	seeds := 3
	if os.Getenv("SWEEP_TEST_ALL") != "" {
		seeds = 10
	}
	space := Space{{Name: "a", To: 1}, {Name: "b", To: 1}, {Name: "c", To: 1}}
	given, wrong := 0, 0
	for name, f := range functions {
		truth := totalIndices(f, len(space))
		right, withheld := 0, 0
		for seed := range seeds {
			var trials []Trial
			for range 40 {
				round := &Round{Space: space, Seed: int64(seed), Allowed: func([]any) bool { return true }}
				round.Start(trials)
				values := round.Next()
				trials = append(trials, Trial{Values: values, Loss: f(space.units(values))})
			}
			switch shares, doubt := Importance(space, trials); {
			case doubt > MostDoubt:
				withheld++
			case floats.Distance(shares, truth, math.Inf(1)) <= 0.15:
				right++
			}
		}
		t.Logf("%s: %d right and %d withheld of %d", name, right, withheld, seeds)
		given += seeds - withheld
		wrong += seeds - withheld - right
	}
	if 10*wrong > given || 2*given < seeds*len(functions) {
		t.Errorf("%d of the %d that were given are wrong", wrong, given)
	}
}
