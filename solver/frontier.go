package solver

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/solver/internal/leastsq"
)

// A FrontierPredictor is a [Solver] that knows how the best size of a model, and its metric, go with the budget in the limit.
type FrontierPredictor interface {
	PredictFrontier(runs []Spending, size, metric string) Exponents
}

// A Spending is a run with its budget. If Step is not 0, that is the budget of its curve up to there.
type Spending struct {
	Budget, Step float64
	Params       Values
}

// Exponents are those of a frontier. One that is not known is NaN.
type Exponents struct{ Metric, Winner float64 }

type stepsFrontier struct{}

// PredictFrontier knows a budget in proportion to the size times n, with settings that are powers of n alone.
func (stepsFrontier) PredictFrontier(runs []Spending, size, metric string) Exponents {
	unknown := Exponents{math.NaN(), math.NaN()}
	if size != "sketch" && size != "model_size" || metric != "excess_risk" && metric != "last_risk" {
		return unknown
	}
	var prices []float64
	byN := map[float64]Values{}
	for _, run := range runs {
		v := maps.Clone(run.Params)
		if v[size] == nil {
			continue
		}
		if share := run.Step / v.Float("T"); share > 0 {
			v["T"] = int64(run.Step)
			v["L"] = max(1, int64(share*v.Float("L")))
			v["n"] = share * v.Float("n")
		}
		prices = append(prices, run.Budget/v.Float(size)/v.Float("n"))
		v[size] = int64(1)
		delete(v, "seed")
		if other := byN[v.Float("n")]; other != nil && keyWithout(other, "L") != keyWithout(v, "L") {
			return unknown
		}
		byN[v.Float("n")] = v
	}
	g := &growth{}
	for _, n := range slices.Sorted(maps.Keys(byN)) {
		g.points = append(g.points, SeriesPoint{n, byN[n]})
	}
	if len(g.points) < 3 || floats.Max(prices) > 1.5*floats.Min(prices) || syntheticTheory(g.last()).Slope == nil {
		return unknown
	}
	powers := measurePowers(g, metric)
	if g.failed {
		return unknown
	}
	return bestSplit(powers)
}

// bestSplit tries each share of the budget's exponent for the model. The winner is not known if a range of them ties.
func bestSplit(powers leastsq.Powers) Exponents {
	const trials = 2000
	limits := make([]float64, trials)
	for i := range limits {
		share := float64(i) / trials
		powers.ModelSize = share / (1 - share)
		limits[i] = (1 - share) * powers.Limit()
	}
	best := floats.MinIdx(limits)
	tied := floats.Count(func(limit float64) bool { return limit < limits[best]+1e-6 }, limits)
	switch {
	case math.IsNaN(limits[min(best+1, trials-1)] + limits[max(best-1, 0)]):
		return Exponents{math.NaN(), math.NaN()}
	case tied > 3:
		return Exponents{limits[best], math.NaN()}
	}
	return Exponents{limits[best], float64(best) / trials}
}
