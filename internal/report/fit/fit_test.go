package fit

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func noisy(rng *rand.Rand, x float64, seeds int) Sample {
	s := Sample{X: x}
	for seed := range seeds {
		s.Seeds = append(s.Seeds, seed)
		s.Values = append(s.Values, rng.ExpFloat64()/math.Sqrt(x))
	}
	return s
}

func TestSlopeIsTheJackknifeOfLogMeans(t *testing.T) {
	const seeds, studentT4 = 5, 2.7764451
	rng := rand.New(rand.NewPCG(1, 2))
	samples := []Sample{noisy(rng, 10, seeds), noisy(rng, 30, seeds), noisy(rng, 1000, seeds)}
	without := func(seed int) float64 {
		var xs, ys []float64
		for _, s := range samples {
			weights := []float64{1, 1, 1, 1, 1, 1}
			weights[seed] = 0
			xs = append(xs, math.Log(s.X))
			ys = append(ys, math.Log(stat.Mean(s.Values, weights[:seeds])))
		}
		_, slope := stat.LinearRegression(xs, ys, nil, false)
		return slope
	}
	left := []float64{without(0), without(1), without(2), without(3), without(4)}
	got := Slope(samples)
	margin := studentT4 * math.Sqrt((seeds-1)*stat.PopVariance(left, nil))
	if math.Abs(got.Value-without(seeds)) > 1e-12 || math.Abs(got.Margin-margin) > 1e-6 {
		t.Errorf("got %+v, want %v ± %v", got, without(seeds), margin)
	}
	if got := Slope([]Sample{noisy(rng, 1, 2), noisy(rng, 2, 2), noisy(rng, 3, 2)}); !math.IsNaN(got.Margin) {
		t.Errorf("two seeds gave an interval: %+v", got)
	}
}

func TestVerdictJudgesTheWholeInterval(t *testing.T) {
	for slope, want := range map[Estimate]string{
		{Value: -0.52, Margin: 0.02}: Agrees, {Value: -0.5, Margin: 0.06}: Inconclusive, {Value: -0.44, Margin: 0.02}: Inconclusive,
		{Value: -0.4, Margin: 0.02}: Slower, {Value: -0.6, Margin: 0}: Faster, {Value: -0.5, Margin: math.NaN()}: Inconclusive,
	} {
		if got := Verdict(slope, -0.5, 0.05); got != want {
			t.Errorf("%+v: got %s, want %s", slope, got, want)
		}
	}
}

func TestChoosingAmongPureNoiseGainsNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var honest, lucky []float64
	for range 2000 {
		candidates := make([]Sample, 20)
		for i := range candidates {
			candidates[i] = noisy(rng, 1, 6)
		}
		choice := Best(candidates, false)
		honest = append(honest, choice.HeldOut.Mean())
		lucky = append(lucky, candidates[choice.Winner].Mean())
	}
	got := Sample{Values: honest}
	if math.Abs(got.Mean()-1) > 4*got.StandardError() || stat.Mean(lucky, nil) > 0.5 {
		t.Errorf("the true mean is 1; held out it is %v, and the winner's own is %v", got.Mean(), stat.Mean(lucky, nil))
	}
}

func TestUnequalCandidatesCompete(t *testing.T) {
	full := Sample{Seeds: []int{0, 1, 2, 3}, Values: []float64{4, 5, 6, 5}}
	for name, c := range map[string]struct {
		rival          Sample
		winner, barred int
		heldOut        float64
	}{
		"exact and better":   {Sample{Seeds: []int{9}, Values: []float64{2}, Exact: true}, 1, 0, 2},
		"exact and worse":    {Sample{Seeds: []int{9}, Values: []float64{8}, Exact: true}, 0, 0, 5},
		"one seed failed":    {Sample{Seeds: []int{0, 1, 3}, Values: []float64{1, 2, 3}}, 1, 0, 2},
		"one seed finished":  {Sample{Seeds: []int{2}, Values: []float64{1}}, 0, 1, 5},
		"better in one half": {Sample{Seeds: []int{0, 1, 2, 3}, Values: []float64{1, 7, 1, 7}}, 1, 0, 6},
	} {
		if got := Best([]Sample{full, c.rival}, false); got.Winner != c.winner ||
			len(got.Barred) != c.barred || got.HeldOut.Mean() != c.heldOut {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
