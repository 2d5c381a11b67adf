package fit

import (
	"math/rand/v2"
	"testing"
)

// The truth is the difference between the methods at their best settings.
func TestPairedDifferencesCover(t *testing.T) {
	const studies = 2000
	for _, settings := range []int{1, 5} {
		rng := rand.New(rand.NewPCG(5, 6))
		held := 0
		for range studies {
			luck := make([]float64, 5+rng.IntN(8))
			for seed := range luck {
				luck[seed] = 0.02 * rng.NormFloat64()
			}
			sharpness := 0.002 + 0.03*rng.Float64()
			method := func(best float64) Sample {
				candidates := make([]Sample, settings)
				for i := range candidates {
					off := float64(i - settings/2)
					for seed, shared := range luck {
						candidates[i].Seeds = append(candidates[i].Seeds, seed)
						candidates[i].Values = append(candidates[i].Values, best-sharpness*off*off+shared+0.01*rng.NormFloat64())
					}
				}
				return Best(candidates, true).HeldOut
			}
			if d := Pair(method(0.85), method(0.8), 1).Difference; d.Low() <= 0.05 && 0.05 <= d.High() {
				held++
			}
		}
		if t.Logf("%d settings: %d of %d", settings, held, studies); held < studies*93/100 || held > studies*97/100 {
			t.Fail()
		}
	}
}

func TestTheOrderOfCandidatesDoesNotChooseTheWinner(t *testing.T) {
	a := Sample{Seeds: []int{0, 1, 2}, Values: []float64{1, 1, 1}}
	b := Sample{Seeds: []int{2, 3, 4}, Values: []float64{0.9, 5, 5}}
	c := Sample{Seeds: []int{0, 1, 3, 4}, Values: []float64{3, 3, 4.9, 4.9}}
	if first, last := Best([]Sample{a, b, c}, false).Winner, Best([]Sample{c, b, a}, false).Winner; first != 0 || last != 2 {
		t.Errorf("the winners are %d and %d", first, last)
	}
}
