// Package reports fits rates to a sweep's results, and renders the reports of `sweep report`.
package reports

import (
	"cmp"
	"context"
	"io"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/solver"
	"github.com/sweep/sweep/sweep"
)

// Options are the flags of `sweep report`. The zero value asks for the rates of the sweep planned last.
type Options struct {
	Sweep  string
	Kind   string // any that `sweep report` has
	Metric string
	Where  string  // a condition on axes, derived values and parameters
	Width  float64 // of the picture, in inches

	X, Along, Theory    string // of rates
	From, To, Tolerance float64
	BestOver            []string
	Local               bool

	Rows  []string // of grid: any number of axes down the side, and one across the top
	Cols  string
	Lines bool

	Over     []string // of best
	Maximize bool
}

func (o Options) settings() settings.Report {
	return settings.Report{
		"kind": cmp.Or(o.Kind, "rates"), "metric": o.Metric, "where": o.Where, "width": o.Width,
		"x": o.X, "along": o.Along, "theory": o.Theory, "from": o.From, "to": o.To, "tolerance": o.Tolerance, "best_over": o.BestOver, "local": o.Local,
		"rows": o.Rows, "cols": o.Cols, "lines": o.Lines, "over": o.Over, "maximize": o.Maximize,
	}
}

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
	found, err := (*store.Store)(db).Sweep(ctx, o.Sweep)
	if err != nil {
		return nil, err
	}
	study, err := series.Open(ctx, (*store.Store)(db), found)
	if err != nil {
		return nil, err
	}
	fitted, err := study.FitRates(ctx, report.RateOptions(o.settings()))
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
			Group: group, X: r.X.Name, Metric: r.Metric.Name, Points: len(r.Samples), Slope: r.Slope.Value, Low: r.Slope.Low(), High: r.Slope.High(),
			Theory: r.Theory, Verdict: r.Verdict, Notes: notes.Texts(r.Notes), Predicted: r.Predicted, Needed: r.Needed,
		})
	}
	return rates, nil
}

// A Report is a table with its picture.
type Report struct{ made *report.Report }

// Make makes a report. A sweep that is not finished gives one that says what is missing.
func Make(ctx context.Context, db *sweep.DB, o Options) (*Report, error) {
	found, err := (*store.Store)(db).Sweep(ctx, o.Sweep)
	if err != nil {
		return nil, err
	}
	made, err := report.Make(ctx, (*store.Store)(db), found, o.settings())
	if err != nil {
		return nil, err
	}
	return &Report{made}, nil
}

// Write renders the table as table, markdown, csv, json or latex.
func (r *Report) Write(w io.Writer, format string) error {
	format, err := table.ParseFormat(format)
	if err != nil {
		return err
	}
	return table.Write(w, r.made.Table, table.Options{Format: format})
}

// Draw writes the picture to a file whose name ends in .svg, .png or .pdf.
func (r *Report) Draw(path string) error { return r.made.Draw(path) }
