package series

import (
	"math"

	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/store"
)

// A MeanPoint is one of the mean of some curves.
type MeanPoint struct {
	Step, Mean, StandardError float64
	Runs                      int
	Interpolated              bool // a run has no point of its own here
}

// Average visits each step that any of a cell's curves has. A run that spans the step, but has no point at it, counts with the line
// between its neighbours, so that the mean does not jump from run to run. It ends where the first of the runs diverged.
func (c *Cell) Average(curves []store.Curve, visit func(MeanPoint)) {
	next := make([]int, len(curves))
	s := fit.Sample{Exact: c.Exact}
	for {
		p := MeanPoint{Step: math.Inf(1)}
		for k, curve := range curves {
			if next[k] < len(curve.Steps) {
				p.Step = min(p.Step, curve.Steps[next[k]])
			}
		}
		s.Values = s.Values[:0]
		started := 0
		for k, curve := range curves {
			switch at := next[k]; {
			case at < len(curve.Steps) && curve.Steps[at] == p.Step:
				s.Values = append(s.Values, curve.Values[at])
				next[k]++
			case at < len(curve.Steps) && at > 0:
				share := (p.Step - curve.Steps[at-1]) / (curve.Steps[at] - curve.Steps[at-1])
				s.Values = append(s.Values, (1-share)*curve.Values[at-1]+share*curve.Values[at])
				p.Interpolated = true
			}
			if next[k] > 0 || len(curve.Steps) == 0 {
				started++
			}
		}
		expected := c.Runs() - c.Pending - c.Failed - (len(curves) - started)
		if len(s.Values) == 0 || c.Diverged > 0 && (len(s.Values) < expected || math.IsNaN(s.Mean())) {
			return
		}
		p.Mean = s.Mean()
		p.StandardError = s.StandardError()
		p.Runs = len(s.Values)
		visit(p)
	}
}
