package fit

import "slices"

// Best returns the candidate with the best mean, and what choosing is honestly worth: each half of
// the seeds is measured on the candidate that the other half prefers, so that a winner's luck is not
// counted. The candidates must have the same seeds, in the same order.
func Best(candidates []Sample, maximize bool) (winner int, heldOut Sample) {
	choose := func(on func(k int) bool) int {
		totals := make([]float64, len(candidates))
		for i, c := range candidates {
			for k, v := range c.Values {
				if on(k) {
					totals[i] += v
				}
			}
		}
		if maximize {
			return slices.Index(totals, slices.Max(totals))
		}
		return slices.Index(totals, slices.Min(totals))
	}
	winner = choose(func(int) bool { return true })
	if heldOut = candidates[winner]; len(heldOut.Values) < 2 {
		return winner, heldOut
	}
	chosenFor := [2]int{choose(func(k int) bool { return k%2 == 1 }), choose(func(k int) bool { return k%2 == 0 })}
	heldOut.Values = make([]float64, len(heldOut.Values))
	for k := range heldOut.Values {
		heldOut.Values[k] = candidates[chosenFor[k%2]].Values[k]
	}
	return winner, heldOut
}
