package reports

import (
	"context"

	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/solver"
	"github.com/sweep/sweep/sweep"
)

// The verdicts: where a slope's whole interval lies, against the tolerance around theory.
// Agrees also needs the predicted limit, and the slope over the later points, to lie within it.
const (
	Agrees       = fit.Agrees
	Slower       = fit.Slower
	Faster       = fit.Faster
	Inconclusive = fit.Inconclusive
)

// A Rate is the fit of one group of runs. A number that could not be had is NaN.
type Rate struct {
	Group            solver.Values // the coordinates that its runs share
	X, Metric        string        // what was fitted
	Points           int
	Slope, Low, High float64 // with the ends of its 95% interval
	Theory           float64
	Verdict          string // empty without a theory or a fit
	Notes            []string
	Predicted        float64 // the limit of the slope, for the settings as they were run
	Needed           float64 // the x from which the slope stays within the tolerance of Predicted
}

// Rates fits the log of the mean metric against log x in each group.
func Rates(ctx context.Context, db *sweep.DB, o Options) ([]Rate, error) {
	options, err := o.settings()
	if err != nil {
		return nil, err
	}
	s, err := study(ctx, db, o.Sweep)
	if err != nil {
		return nil, err
	}
	fitted, err := s.FitRates(ctx, report.RateOptions(options))
	if err != nil {
		return nil, err
	}
	if err := fitted.Judge(ctx); err != nil {
		return nil, err
	}
	var rates []Rate
	for _, r := range fitted.Rates {
		group := solver.Values{}
		for _, axis := range fitted.GroupBy {
			group[axis] = fitted.Coord(r.First, axis)
		}
		rates = append(rates, Rate{
			Group: group, X: r.X.Name, Metric: r.Metric.Name, Points: len(r.Samples),
			Slope: r.Slope.Value, Low: r.Slope.Low(), High: r.Slope.High(),
			Theory: r.Theory, Verdict: r.Verdict, Notes: notes.Texts(r.Notes), Predicted: r.Predicted, Needed: r.Needed,
		})
	}
	return rates, nil
}
