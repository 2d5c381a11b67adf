package law

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/sweep/sweep/internal/expr/formula"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/testkit"
)

func observed(y float64, x ...float64) Observation {
	return Observation{X: x, Sample: fit.Sample{Seeds: []int{0}, Values: []float64{y}}}
}

func forecaster(t *testing.T, points []Observation) *Forecaster {
	f := &Fit{Points: points}
	f.estimate()
	c, err := f.Forecaster(t.Context(), false)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestPredictionsOfMixedFormsCover(t *testing.T) {
	testkit.Long(t)
	rng := rand.New(rand.NewPCG(3, 4))
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	laws := 1000
	held := 0
	for i := range laws {
		floor := between(0, 1)
		exponent := between(0.15, 0.6)
		turn := math.Pow(10, between(0.5, 2.5))
		change := between(-0.1, 0.3)
		truth := []func(x float64) float64{
			func(x float64) float64 { return floor + 3*math.Pow(x, -exponent) },
			func(x float64) float64 { return floor + 3*math.Pow(x+turn/10, -exponent) },
			func(x float64) float64 { return floor + 3*math.Pow(x, -exponent)*math.Pow(1+x*x/turn/turn, -change/2) },
			func(x float64) float64 { return 1 - 0.6*math.Pow(x, -exponent) },
		}[i%4]
		noise := between(0.002, 0.02)
		measure := func(x float64) float64 { return truth(x) * math.Exp(noise*rng.NormFloat64()) }
		var points []Observation
		for k, count := 0.0, float64(10+rng.IntN(30)); k <= count; k++ {
			x := math.Pow(1e4, k/count)
			points = append(points, observed(measure(x), x))
		}
		x := 1e4 * between(2, 10)
		if p, y := forecaster(t, points).Predict([]float64{x}), measure(x); p.Low <= y && y <= p.High {
			held++
		}
	}
	share := float64(held) / float64(laws)
	if t.Logf("%.3f of %d", share, laws); share < 0.9 || share > 0.98+2*math.Sqrt(0.02/float64(laws)) {
		t.Errorf("the intervals hold %.3f", share)
	}
}

func TestPredictionsOfVisionCurves(t *testing.T) {
	file, err := os.Open(testkit.DataFile(t, "extrapolation.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, _ := csv.NewReader(file).ReadAll()
	curves := map[string]map[string][]Observation{"0": {}, "1": {}}
	for _, row := range rows[1:] {
		x, _ := strconv.ParseFloat(row[3], 64)
		y, _ := strconv.ParseFloat(row[4], 64)
		if row[0] == "IC" {
			curves[row[5]][row[1]+row[2]] = append(curves[row[5]][row[1]+row[2]], observed(y, x))
		}
	}
	var meanError, held, narrow float64
	count := float64(len(curves["1"]))
	for name, seen := range curves["1"] {
		c := forecaster(t, seen)
		squares := 0.0
		farthest := curves["0"][name][0]
		for _, p := range curves["0"][name] {
			squares += math.Pow(math.Log(c.Predict(p.X).Value/p.Mean()), 2)
			if p.X[0] > farthest.X[0] {
				farthest = p
			}
		}
		meanError += math.Sqrt(squares/float64(len(curves["0"][name]))) / count
		if p := c.Predict(farthest.X); p.Low <= farthest.Mean() && farthest.Mean() <= p.High {
			held++
			if p.High < 1.5*p.Low {
				narrow++
			}
		}
	}
	if t.Logf("the error is %.4f, and %v of %v intervals hold, %v of them within a factor of 1.5", meanError,
		held, count, narrow); meanError > 0.034 || held < 0.85*count {
		t.Fail()
	}
}

func TestEachFormRecoversItsOwnLaw(t *testing.T) {
	own, _ := formula.Parse("E + A / (x * y)^a", "x", "y", "E", "A", "a")
	for _, c := range []struct {
		form  Form
		truth func(x, y float64) float64
	}{
		{Form{}, func(x, y float64) float64 { return 0.9 - 0.3*math.Pow(x, -0.3) - 0.2*math.Pow(y, -0.5) }},
		{Form{Floor: new(0.5)}, func(x, y float64) float64 { return 0.5 + math.Pow(x, -0.3) + math.Pow(y, -0.5) }},
		{Form{Shape: Joint}, func(x, y float64) float64 { return 1 + math.Pow(math.Pow(9/x, 0.8)+30/y, 0.3) }},
		{Form{Shape: Saturating}, func(x, y float64) float64 { return 1 + 5*math.Pow(x+40, -0.4) + 1/y }},
		{Form{Shape: Broken}, func(x, y float64) float64 { return 0.1 + 5*math.Pow(x, -0.2)*math.Pow(1+x*x/1e4, -0.15) + 1/y }},
		{Form{Shape: Product}, func(x, y float64) float64 { return 3 * math.Pow(x, -0.7) * math.Pow(y, 0.3) }},
		{Form{Shape: Own, Formula: own, Unknowns: []string{"E", "A", "a"}},
			func(x, y float64) float64 { return 2 + 40*math.Pow(x*y, -0.25) }},
	} {
		f := &Fit{Form: c.form}
		for i := range 48 {
			x := math.Pow(2.5, float64(i/4))
			y := math.Pow(6, float64(i%4))
			f.Points = append(f.Points, observed(c.truth(x, y), x, y))
		}
		f.estimate()
		if got, want := f.At([]float64{1e6, 1e4}), c.truth(1e6, 1e4); math.Abs(got/want-1) > 1e-4 {
			t.Errorf("%s gives %v, not %v, with %v", c.form.Shape, got, want, f.Law)
		}
	}
}
