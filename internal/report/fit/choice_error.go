package fit

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// resamples is the number of bootstrap draws, which gives their variance to about a tenth.
const resamples = 200

// A rivalry is what a held-out sample was chosen from, as losses: the smallest is best.
type rivalry struct {
	losses [][2]Sample // of each candidate that might have won, in each half of the seeds
}

// contenders drops the candidates whose mean lies so far above the best that no resample would choose them.
func contenders(losses [][2]Sample) [][2]Sample {
	const hopeless = 4 // standard errors, of a half's paired difference
	joined := func(halves [2]Sample) Sample {
		return Sample{Seeds: slices.Concat(halves[0].Seeds, halves[1].Seeds), Values: slices.Concat(halves[0].Values, halves[1].Values)}
	}
	best := joined(slices.MinFunc(losses, func(a, b [2]Sample) int { return compareMeans(joined(a), joined(b)) }))
	return slices.DeleteFunc(losses, func(halves [2]Sample) bool {
		gap := differences(joined(halves), best)
		return gap.Mean() > hopeless*math.Sqrt2*gap.StandardError()
	})
}

func compareMeans(a, b Sample) int { return cmp.Compare(a.Mean(), b.Mean()) }

// choiceVariance returns what choosing among rivals adds to the variance of a contrast. The jackknife
// holds each choice fixed. So this resamples the seeds within each half, and takes the variance
// of the whole procedure less that with the choices fixed.
func choiceVariance(samples []Sample, weights []float64) float64 {
	halfOf := map[int]int{}
	for _, s := range samples {
		if s.rivalry != nil {
			for half, part := range s.rivalry.losses[0] {
				for _, seed := range part.Seeds {
					halfOf[seed] = half
				}
			}
		}
	}
	if len(halfOf) == 0 {
		return 0
	}
	var seeds [2][]int
	for _, s := range samples {
		for _, seed := range s.Seeds {
			if _, dealt := halfOf[seed]; !dealt {
				halfOf[seed] = seed % 2
			}
		}
	}
	for _, seed := range slices.Sorted(maps.Keys(halfOf)) {
		seeds[halfOf[seed]] = append(seeds[halfOf[seed]], seed)
	}
	random := rand.New(rand.NewPCG(1, 1))
	counts := make([]float64, slices.Max(slices.Concat(seeds[0], seeds[1]))+1)
	var whole, fixed []float64
	for range resamples {
		clear(counts)
		for _, half := range seeds {
			for range half {
				counts[half[random.IntN(len(half))]]++
			}
		}
		var chosenAnew, chosenOnce float64
		for i, s := range samples {
			if s.Exact {
				continue
			}
			sum, count := s.resampled(counts)
			mean := sum / count
			chosenOnce += weights[i] * math.Log(mean)
			if s.rivalry != nil {
				mean = math.Abs(s.rivalry.heldOut(counts))
			}
			chosenAnew += weights[i] * math.Log(mean)
		}
		if !math.IsNaN(chosenAnew - chosenOnce) {
			whole = append(whole, chosenAnew)
			fixed = append(fixed, chosenOnce)
		}
	}
	if len(whole) < 2 {
		return 0
	}
	return max(0, stat.Variance(whole, nil)-stat.Variance(fixed, nil))
}

// resampled returns the sum and the number of the values, where each seed counts so many times.
func (s Sample) resampled(counts []float64) (sum, count float64) {
	for k, seed := range s.Seeds {
		if seed < len(counts) {
			sum += counts[seed] * s.Values[k]
			count += counts[seed]
		}
	}
	return sum, count
}

// heldOut repeats the choice on a resample, and returns the mean loss of what it chose.
func (r *rivalry) heldOut(counts []float64) float64 {
	var total, number float64
	for half := range 2 {
		chosen, least := 0, math.Inf(1)
		for i, halves := range r.losses {
			sum, count := halves[1-half].resampled(counts)
			if count == 0 { // the resample has only seeds that this one lacks, and the real choice had more
				return math.NaN()
			}
			if sum/count < least {
				chosen, least = i, sum/count
			}
		}
		sum, count := r.losses[chosen][half].resampled(counts)
		total, number = total+sum, number+count
	}
	return total / number
}
