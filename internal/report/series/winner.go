package series

import (
	"maps"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
)

// profile returns the best mean at each positive value of a field, by ascending value. It is NaN where all runs diverged.
func profile(cells []*Cell, along, metric names.Field, maximize bool) (x, y []float64) {
	best := map[float64]float64{}
	for _, c := range cells {
		level := c.Level(along)
		mean, _ := c.Mean(metric)
		if !(level > 0) || math.IsNaN(mean) && c.Diverged == 0 {
			continue
		}
		if old, known := best[level]; !known || math.IsNaN(old) || maximize && mean > old || !maximize && mean < old {
			best[level] = mean
		}
	}
	x = slices.Sorted(maps.Keys(best))
	for _, level := range x {
		y = append(y, best[level])
	}
	return x, y
}

// bestValue returns the winning value of a field, between those that were tried. Its X is NaN unless the winner's is positive.
// With a share, it is the largest value that is within that of the best.
func (c Contest) bestValue(of names.Field, within float64, maximize bool) fit.Vertex {
	rivals := slices.DeleteFunc(slices.Clone(c.Cells), func(cell *Cell) bool { return c.Barred[cell] })
	x, y := profile(rivals, of, c.Metric, maximize)
	switch {
	case !(c.Winner.Level(of) > 0):
		return fit.Vertex{X: math.NaN()}
	case within > 0:
		return fit.LargestWithin(x, y, within, maximize)
	}
	return fit.Interpolate(x, y, maximize)
}

// fitWinners replaces a rate's samples by the winning values of a parameter, and fits those.
// The margin is at least what moving each winner by its doubt could do to the slope.
func (f *Rates) fitWinners(r *Rate) {
	contests, xs := r.Contests, r.Samples
	r.Contests = nil
	r.Samples = nil
	r.Metric = f.winner
	var doubts []float64
	for i, contest := range contests {
		best := contest.bestValue(f.winner, f.options.Within, f.options.Maximize)
		switch {
		case math.IsNaN(best.X):
			r.notPositive = append(r.notPositive, xs[i].X)
		case f.options.Within > 0 && !best.Inside, f.options.Within == 0 && f.winsOnEdge(contest):
			r.beyondGrid++
		default:
			r.Contests = append(r.Contests, contest)
			doubts = append(doubts, best.Doubt)
			r.Samples = append(r.Samples, fit.Sample{X: xs[i].X, Values: []float64{best.X}, Exact: true})
		}
	}
	r.Slope = fit.Estimate{Value: math.NaN(), Margin: math.NaN()}
	if len(r.Samples) >= FewestPoints && r.repeated == nil {
		r.Slope = slopeOfVertices(r.Samples, doubts)
	}
}

// winsOnEdge reports whether the fitted parameter's best value may lie beyond those that were tried.
func (f *Rates) winsOnEdge(contest Contest) bool {
	return slices.ContainsFunc(f.Edges(contest, f.BestOver), func(edge notes.OnEdge) bool {
		return edge.Axis == f.winner.Name || slices.Contains(f.Sweep.Settings.Sources[f.winner.Name], edge.Axis)
	})
}

func slopeOfVertices(samples []fit.Sample, doubts []float64) fit.Estimate {
	return fit.Estimate{Value: fit.Slope(samples).Value, Margin: max(fit.ScatterMargin(samples), fit.WorstShift(samples, doubts))}
}
