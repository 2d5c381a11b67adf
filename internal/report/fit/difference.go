package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Pairing is a sample beside a baseline, on the seeds that both have. An exact one has its value at every seed.
type Pairing struct {
	Seeds          int
	Mean, Baseline float64
	Difference     Estimate
}

// Pair returns the difference of two means. Its interval is Student's, widened by Šidák's rule so that
// all of so many comparisons hold together with 95%, and it allows for a choice by [Best].
func Pair(sample, baseline Sample, comparisons int) Pairing {
	seeds := sample.Seeds
	if sample.Exact {
		seeds = baseline.Seeds
	}
	var own, others, differences []float64
	for _, seed := range seeds {
		a, hasA := sample.at(seed)
		b, hasB := baseline.at(seed)
		if hasA && hasB {
			own = append(own, a)
			others = append(others, b)
			differences = append(differences, a-b)
		}
	}
	p := Pairing{len(own), stat.Mean(own, nil), stat.Mean(others, nil), Estimate{Value: stat.Mean(differences, nil), Margin: math.NaN()}}
	switch count := float64(p.Seeds); {
	case sample.Exact && baseline.Exact:
		p.Difference.Margin = 0
	case count >= 2:
		variance := stat.Variance(differences, nil) / count
		variance += choiceVariance([]Sample{sample, baseline}, []float64{sample.Mean(), -baseline.Mean()})
		level := math.Pow(0.95, 1/float64(comparisons))
		p.Difference.Margin = distuv.StudentsT{Sigma: 1, Nu: count - 1}.Quantile((1+level)/2) * math.Sqrt(variance)
	}
	return p
}

func (s Sample) at(seed int) (v float64, found bool) {
	if s.Exact && len(s.Values) > 0 {
		return s.Values[0], true
	}
	if k := slices.Index(s.Seeds, seed); k >= 0 {
		return s.Values[k], true
	}
	return 0, false
}
