package series

import (
	"math"

	"github.com/sweep/sweep/internal/report/fit"
)

// fitWinners replaces a rate's samples by the winning values of a parameter, and fits those.
//
// A winner is known only as well as its rivals lie near it. So the margin is at least what moving each winner half of
// the way to its nearest rival could do to the slope. Without that, a coarse grid would give a slope of exactly 0.
func (f *Rates) fitWinners(r *Rate) {
	contests, xs := r.Contests, r.Samples
	r.Contests = nil
	r.Samples = nil
	r.Metric = f.winner
	var doubts []float64
	for i, contest := range contests {
		best := contest.Winner.Level(f.winner)
		if !(best > 0) {
			r.notPositive = append(r.notPositive, xs[i].X)
			continue
		}
		below, above := math.Inf(1), math.Inf(1)
		for _, rival := range contest.Cells {
			if distance := math.Log(rival.Level(f.winner) / best); distance > 0 {
				above = min(above, distance)
			} else if distance < 0 {
				below = min(below, -distance)
			}
		}
		doubt := max(below, above)
		if math.IsInf(doubt, 1) { // it lies on an edge, which has a note of its own
			doubt = min(below, above)
		}
		r.Contests = append(r.Contests, contest)
		doubts = append(doubts, doubt/2)
		r.Samples = append(r.Samples, fit.Sample{X: xs[i].X, Values: []float64{best}, Exact: true})
	}
	r.Slope = fit.Estimate{Value: math.NaN(), Margin: math.NaN()}
	if len(r.Samples) >= FewestPoints && r.repeated == nil {
		r.Slope = fit.Estimate{
			Value:  fit.Slope(r.Samples).Value,
			Margin: max(fit.ScatterMargin(r.Samples), fit.WorstShift(r.Samples, doubts)),
		}
	}
}
