package law

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/sweep/sweep/internal/report/fit"
)

var variables = []string{"a", "b", "c", "d"}

// synthetic draws a law, and measures it at random points over three decades. The runs of one seed share a part of their noise.
func synthetic(rng *rand.Rand, dimensions, points, seeds int, noise float64) (Law, []Observation) {
	truth := Law{Floor: 0.5 + 2*rng.Float64()}
	for range dimensions {
		exponent := 0.2 + 0.5*rng.Float64()
		truth.Exponents = append(truth.Exponents, exponent)
		truth.Scales = append(truth.Scales, (1+3*rng.Float64())*math.Pow(1e4, exponent))
	}
	luck := make([]float64, seeds)
	for i := range luck {
		luck[i] = rng.NormFloat64() * float64(min(seeds-1, 1)) / 2
	}
	all := make([]Observation, points)
	for i := range all {
		for range dimensions {
			all[i].X = append(all[i].X, math.Pow(10, 4+3*rng.Float64()))
		}
		for seed := range seeds {
			all[i].Seeds = append(all[i].Seeds, seed)
			all[i].Values = append(all[i].Values, truth.At(all[i].X)*(1+noise*(luck[seed]+rng.NormFloat64())))
		}
	}
	return truth, all
}

func mustFit(t *testing.T, points []Observation) *Fit {
	f, err := New(t.Context(), points, variables[:len(points[0].X)], Form{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestNoiselessLawsAreRecovered(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 500 {
		truth, points := synthetic(rng, 1+i%4, 8+8*(i%4), 1, 0)
		if i%5 == 0 {
			for _, p := range points {
				p.Values[0] -= truth.Floor
			}
			truth.Floor = 0
		}
		var x [][]float64
		var y []float64
		for _, p := range points {
			x, y = append(x, p.X), append(y, p.Mean())
		}
		p := newProblem(x, y)
		got := p.law(p.solve().vector)
		for k, want := range truth.Exponents {
			if math.Abs(got.Exponents[k]-want) > 1e-6 || math.Abs(got.Floor-truth.Floor) > 1e-6 {
				t.Fatalf("law %d is %v, but was fitted as %v", i, truth, got)
			}
		}
	}
}

func TestIntervalsCover(t *testing.T) {
	if os.Getenv("SWEEP_TEST_ALL") == "" || testing.Short() {
		t.Skip("it makes a million fits")
	}
	for _, replicated := range []bool{false, true} {
		t.Run(fmt.Sprint("replicated ", replicated), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(2, 2))
			var covered, all float64
			for i := range 500 {
				seeds, dimensions := 1, 1+i%2
				if replicated {
					seeds = []int{3, 5, 8, 16}[i/2%4]
				}
				truth, points := synthetic(rng, dimensions, (12+rng.IntN(20))*dimensions, seeds, []float64{0.002, 0.01, 0.02}[i%3])
				f := mustFit(t, points)
				for k, want := range truth.Exponents {
					all++
					if f.Exponent(k).Low <= want && want <= f.Exponent(k).High {
						covered++
					}
				}
			}
			t.Logf("the intervals cover %.1f%%", 100*covered/all)
			if covered/all < 0.92 || covered/all > 0.97 {
				t.Fail()
			}
		})
	}
}

func TestTheBestSplitIsBest(t *testing.T) {
	l := Law{Floor: 1.69, Scales: []float64{406, 411}, Exponents: []float64{0.34, 0.28}}
	x := l.Split(1e20)
	for _, factor := range []float64{0.99, 1.01} {
		if l.At([]float64{x[0] * factor, x[1] / factor}) <= l.At(x) || math.Abs(x[0]*x[1]/1e20-1) > 1e-9 {
			t.Errorf("%v is not the best split", x)
		}
	}
	if got := math.Log10(l.Split(1e21)[0] / x[0]); math.Abs(got-0.28/0.62) > 1e-9 || math.Abs(l.Share(0)-got) > 1e-9 {
		t.Errorf("the share is %v", got)
	}
}

func TestDoubtsAreRaisedOnlyWhereTheyAreDue(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	_, points := synthetic(rng, 2, 60, 1, 0.005)
	sound := mustFit(t, points)
	if deciders, _ := sound.Deciders(t.Context()); sound.Bends() || sound.Entangled(0) > 0.2 ||
		len(deciders) > 0 || forecaster(t, sound.Points).Trials[0].Error > 0.02 {
		t.Errorf("a sound law is doubted: %v", sound.Law)
	}
	for _, p := range points {
		p.Values[0] *= 1 + 0.02*math.Log(p.X[0]/3e5)*math.Log(p.X[1]/3e5)
	}
	if !mustFit(t, points).Bends() {
		t.Error("an interaction does not bend the residuals")
	}
	var lever []Observation
	for i, x := range []float64{10, 11, 12, 13, 14, 15, 16, 1e4} {
		lever = append(
			lever,
			Observation{[]float64{x}, fit.Sample{Seeds: []int{0}, Values: []float64{(1 + 3/math.Sqrt(x)) * (1 + 0.004*float64(i%3))}}},
		)
	}
	if deciders, _ := mustFit(t, lever).Deciders(t.Context()); !slices.Contains(deciders, 7) {
		t.Errorf("the far point is not among %v", deciders)
	}
}
