// Package fit estimates power laws from replicated measurements, with honest intervals.
package fit

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// FewestSeeds is how many seeds an interval needs at each x.
const FewestSeeds = 3

// A Sample holds the replicates at one x. Values with the same seed may be correlated across samples.
type Sample struct {
	X      float64
	Seeds  []int
	Values []float64
	Exact  bool // there is no randomness
	// Unpaired means that the seeds only count repeats, which have nothing in common with another sample's.
	Unpaired bool
	// Sequential means that seeds were added until the interval was narrow enough.
	Sequential bool

	rivalry *rivalry // if Best chose the values, and might have chosen others
}

// Mean returns the mean over seeds, or NaN if there is none.
func (s Sample) Mean() float64 { return stat.Mean(s.Values, nil) }

// StandardError returns that of the mean: 0 if it is exact, and NaN for a single random value.
func (s Sample) StandardError() float64 {
	if s.Exact && len(s.Values) > 0 {
		return 0
	} else if len(s.Values) < 2 {
		return math.NaN()
	}
	return stat.StdDev(s.Values, nil) / math.Sqrt(float64(len(s.Values)))
}

// An Estimate is a value with the half-width of its 95% interval, which is NaN if it has none.
// Skew is how far the middle of the interval lies above the value.
type Estimate struct{ Value, Margin, Skew float64 }

// Low returns the lower end of the interval.
func (e Estimate) Low() float64 { return e.Value + e.Skew - e.Margin }

// High returns the upper end of the interval.
func (e Estimate) High() float64 { return e.Value + e.Skew + e.Margin }

// Slope regresses log mean on log x. The samples need positive means and at least two values of x.
func Slope(samples []Sample) Estimate { return contrast(samples, slopeWeights(samples)) }

// Drift is the slope over the upper half of the samples less that over the lower half. They ascend in x.
func Drift(samples []Sample) Estimate {
	half := (len(samples) + 1) / 2
	weights := make([]float64, len(samples))
	for i, w := range slopeWeights(samples[:half]) {
		weights[i] -= w
	}
	for i, w := range slopeWeights(samples[len(samples)-half:]) {
		weights[len(samples)-half+i] += w
	}
	return contrast(samples, weights)
}

// Centre returns the point through which the fitted line passes.
func Centre(samples []Sample) (x, y float64) {
	for _, s := range samples {
		x, y = x+math.Log(s.X), y+math.Log(s.Mean())
	}
	return math.Exp(x / float64(len(samples))), math.Exp(y / float64(len(samples)))
}

// slopeWeights writes the least-squares slope as Σ weight_i · log mean_i.
func slopeWeights(samples []Sample) []float64 {
	weights := make([]float64, len(samples))
	for i, s := range samples {
		weights[i] = math.Log(s.X)
	}
	centre, variance := stat.PopMeanVariance(weights, nil)
	for i := range weights {
		weights[i] = (weights[i] - centre) / (variance * float64(len(weights)))
	}
	return weights
}

// contrast estimates Σ weight_i · log mean_i. Its interval is the jackknife over whole seeds with
// Student's t, because the runs of one seed share their data and so are correlated.
func contrast(samples []Sample, weights []float64) Estimate {
	var e Estimate
	shifts := map[int]float64{} // of the estimate, when a seed is left out
	fewest := math.MaxInt
	for i, s := range samples {
		mean, count := s.Mean(), len(s.Values)
		e.Value += weights[i] * math.Log(mean)
		if s.Exact {
			continue
		}
		fewest = min(fewest, count)
		for k, v := range s.Values {
			shifts[s.Seeds[k]] += weights[i] * math.Log1p((mean-v)/(mean*float64(count-1)))
		}
	}
	switch {
	case len(shifts) == 0:
	case fewest < FewestSeeds:
		e.Margin = math.NaN()
	default:
		var ordered []float64 // a fixed order of summation keeps reports identical to the last bit
		for _, seed := range slices.Sorted(maps.Keys(shifts)) {
			ordered = append(ordered, shifts[seed])
		}
		t := distuv.StudentsT{Sigma: 1, Nu: float64(fewest - 1)}.Quantile(0.975)
		variance := float64(len(ordered)-1) * stat.PopVariance(ordered, nil)
		if samples[0].Sequential && variance > 0 {
			variance *= stoppingBias(ordered)
		}
		e.Margin = t * math.Sqrt(variance+choiceVariance(samples, weights))
	}
	return e
}

// stoppingBias undoes the luck of stopping when a variance first looks small. That shrinks
// its estimate by about its own relative variance, (kurtosis − 1)/N.
func stoppingBias(shifts []float64) float64 {
	kurtosis := stat.Moment(4, shifts, nil) / math.Pow(stat.Moment(2, shifts, nil), 2)
	return 1 + (kurtosis-1)/float64(len(shifts))
}

// The verdicts on a slope.
const (
	Agrees       = "agrees"
	Slower       = "slower"
	Faster       = "faster"
	Inconclusive = "inconclusive"
)

// Verdict compares the whole interval with theory. A larger slope means slower progress.
func Verdict(slope Estimate, theory, tolerance float64) string {
	switch {
	case slope.Low() >= theory-tolerance && slope.High() <= theory+tolerance:
		return Agrees
	case slope.Low() > theory+tolerance:
		return Slower
	case slope.High() < theory-tolerance:
		return Faster
	}
	return Inconclusive
}

// ScatterMargin is the margin of Slope from the residuals of the means, for samples that are independent of each other.
// It allows the noise to differ between them (the estimator HC3).
func ScatterMargin(samples []Sample) float64 {
	weights := slopeWeights(samples)
	slope := Slope(samples).Value
	count := float64(len(samples))
	x, y := Centre(samples)
	var variance float64
	for i, s := range samples {
		distance := math.Log(s.X / x)
		shift := weights[i] * (math.Log(s.Mean()/y) - slope*distance) / (1 - 1/count - weights[i]*distance)
		variance += shift * shift
	}
	return distuv.StudentsT{Sigma: 1, Nu: count - 2}.Quantile(0.975) * math.Sqrt(variance)
}

// WorstShift is the most that Slope can change if the logarithm of each mean moves by at most its doubt.
func WorstShift(samples []Sample, doubts []float64) (shift float64) {
	for i, weight := range slopeWeights(samples) {
		shift += math.Abs(weight) * doubts[i]
	}
	return shift
}
