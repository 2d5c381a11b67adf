package fit

import (
	"cmp"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/value"
)

// A Choice is the outcome of comparing candidates.
type Choice struct {
	Winner int // has the best mean
	// HeldOut is what choosing is honestly worth: each half of the seeds is measured on the
	// candidate that the other half prefers, so that a winner's luck is not counted.
	HeldOut Sample
	Barred  []int              // candidates that lacked a seed in one of the halves
	OfSeed  func(seed int) int // the candidate from which HeldOut has a seed; nil if all are the winner's
}

// Best chooses among candidates that each have a value. An exact one has its value at every seed.
func Best(candidates []Sample, maximize bool) Choice {
	seeds, halfOf := halveSeeds(candidates)
	var whole, barred []int
	halves := make([][2]Sample, len(candidates))
	random := false
	for i, c := range candidates {
		if c.Exact {
			c.Seeds = seeds
			c.Values = slices.Repeat(c.Values[:1], len(seeds))
		}
		for k, seed := range c.Seeds {
			half := &halves[i][halfOf[seed]]
			half.Unpaired = c.Unpaired
			half.Seeds = append(half.Seeds, seed)
			half.Values = append(half.Values, c.Values[k])
		}
		if len(halves[i][0].Values) > 0 && len(halves[i][1].Values) > 0 {
			whole = append(whole, i)
			random = random || !c.Exact
		} else {
			barred = append(barred, i)
		}
	}
	if !random {
		return BestMean(candidates, maximize)
	}
	choose := func(sample func(i int) Sample) int { return bestOf(whole, sample, maximize) }
	choice := Choice{Winner: choose(func(i int) Sample { return candidates[i] }), Barred: barred}
	first := choose(func(i int) Sample { return halves[i][1] })
	second := choose(func(i int) Sample { return halves[i][0] })
	choice.HeldOut = candidates[first]
	choice.OfSeed = func(seed int) int { return [2]int{first, second}[halfOf[seed]] }
	if first != second {
		a, b := halves[first][0], halves[second][1]
		choice.HeldOut = Sample{Seeds: slices.Concat(a.Seeds, b.Seeds), Values: slices.Concat(a.Values, b.Values)}
	}
	var losses [][2]Sample
	for _, i := range whole {
		if maximize {
			floats.Scale(-1, halves[i][0].Values)
			floats.Scale(-1, halves[i][1].Values)
		}
		losses = append(losses, halves[i])
	}
	if rivals := contenders(losses); len(rivals) > 1 {
		choice.HeldOut.rivalry = &rivalry{rivals}
	}
	return choice
}

// BestMean chooses on all the values, and holds none out.
func BestMean(candidates []Sample, maximize bool) Choice {
	all := make([]int, len(candidates))
	for i := range all {
		all[i] = i
	}
	winner := bestOf(all, func(i int) Sample { return candidates[i] }, maximize)
	return Choice{Winner: winner, HeldOut: candidates[winner]}
}

func bestOf(among []int, sample func(i int) Sample, maximize bool) int {
	sign := value.Sign(maximize)
	chosen := among[0]
	beatsChosen := func(i int) bool { return sign*Gap(sample(i), sample(chosen)) < 0 }
	for _, i := range among[1:] {
		if beatsChosen(i) {
			chosen = i
		}
	}
	if !slices.ContainsFunc(among, beatsChosen) {
		return chosen
	}
	// On different seeds they beat each other in a circle, so the means decide.
	return slices.MinFunc(among, func(a, b int) int { return cmp.Compare(sign*sample(a).Mean(), sign*sample(b).Mean()) })
}

// Gap returns a's mean less b's, on the seeds that both have. A seed that only one has finished may be an easy or a hard one.
// Where they share none, it takes all.
func Gap(a, b Sample) float64 {
	if a.Exact || b.Exact || a.Unpaired || b.Unpaired || slices.Equal(a.Seeds, b.Seeds) {
		return a.Mean() - b.Mean()
	}
	if shared := differences(a, b); len(shared.Values) > 0 {
		return shared.Mean()
	}
	return a.Mean() - b.Mean()
}

// differences returns a less b at each seed that both have.
func differences(a, b Sample) (d Sample) {
	for k, seed := range a.Seeds {
		at := k
		if at >= len(b.Seeds) || b.Seeds[at] != seed {
			at = slices.Index(b.Seeds, seed)
		}
		if at >= 0 {
			d.Seeds = append(d.Seeds, seed)
			d.Values = append(d.Values, a.Values[k]-b.Values[at])
		}
	}
	return d
}

// halveSeeds deals the seeds of the random candidates into two halves, in turn.
func halveSeeds(candidates []Sample) (seeds []int, halfOf map[int]int) {
	halfOf = map[int]int{}
	for _, c := range candidates {
		if !c.Exact {
			for _, seed := range c.Seeds {
				halfOf[seed] = 0
			}
		}
	}
	seeds = slices.Sorted(maps.Keys(halfOf))
	for rank, seed := range seeds {
		halfOf[seed] = rank % 2
	}
	return seeds, halfOf
}
