package law

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sweep/sweep/internal/report/fit"
)

// Without their widening, the intervals of four points hold the exponent in about two tables of three.
func TestIntervalsOfFewPointsCover(t *testing.T) {
	const tables = 60
	rng := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{4, 5, 6} {
		covered := 0
		for range tables {
			var points []Observation
			for i := range count {
				x := math.Pow(10, 1+3*float64(i)/float64(count-1))
				y := (1 + 5*math.Pow(x, -0.3)) * (1 + 0.01*rng.NormFloat64())
				points = append(points, Observation{X: []float64{x}, Sample: fit.Sample{Seeds: []int{0}, Values: []float64{y}}})
			}
			f, err := New(t.Context(), points, []string{"N"}, Form{})
			if err != nil || !f.FewPoints() {
				t.Fatal(f, err)
			}
			if e := f.Exponent(0); e.Low <= 0.3 && 0.3 <= e.High {
				covered++
			}
		}
		if covered < tables*85/100 {
			t.Errorf("with %d points, %d of %d intervals cover", count, covered, tables)
		}
	}
}
