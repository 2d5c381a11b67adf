// Package report turns what a database holds into tables and figures.
package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sweep/sweep/internal/atomicfile"
	"github.com/sweep/sweep/internal/figure"
	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/suggest"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// A Report is a table with its picture.
type Report struct {
	Options settings.Report
	Table   *table.Table
	Figure  *figure.Figure
	Unmet   error // why the check failed, if one was asked for
}

// A request is one report to be made of one sweep.
type request struct {
	settings.Report
	db    *store.Store
	sweep store.Sweep
}

var makers = map[string]func(request, context.Context) (*Report, error){
	"rates": request.rates, "grid": request.grid, "best": request.best, "curves": request.curves, "bounds": request.bounds, "means": request.means,
}

// Make makes one report. A sweep that is not finished gives a report that says what is missing.
func Make(ctx context.Context, db *store.Store, sweep store.Sweep, options settings.Report) (*Report, error) {
	maker := makers[options.Kind]
	if maker == nil {
		return nil, usage.Errorf("there is no report %q%s", options.Kind, suggest.Hint(options.Kind, settings.Kinds))
	} else if err := options.CheckWidth(); err != nil {
		return nil, usage.Errorf("%w", err)
	}
	r, err := maker(request{options, db, sweep}, ctx)
	if err != nil {
		return nil, err
	}
	return r.finish(sweep, options), nil
}

func (r *Report) finish(sweep store.Sweep, options settings.Report) *Report {
	r.Options, r.Table.Title = options, sweep.Name+": "+r.Table.Title
	if r.Figure.Inches = options.Width; options.Where != "" {
		r.Table.Title += ", where " + options.Where
	}
	if sweep.Partial {
		r.Table.Notes = append(r.Table.Notes, "This database has the sweep only from shards, so points may be missing.")
	}
	return r
}

// makeEach makes a report, or one for each of a program's first metrics where the options choose none.
func makeEach(ctx context.Context, db *store.Store, sweep store.Sweep, options settings.Report) (reports []*Report, err error) {
	r, err := Make(ctx, db, sweep, options)
	if err == nil {
		return []*Report{r}, nil
	}
	choice, open := errors.AsType[series.MetricChoice](err)
	if !open || options.Plot != "" {
		return nil, err
	}
	for _, options.Metric = range choice[:min(len(choice), mostMetrics)] {
		if r, err = Make(ctx, db, sweep, options); err != nil {
			break
		}
		reports = append(reports, r)
	}
	return reports, err
}

// Own makes the reports that a sweep's spec asks for. Without any, it makes
// rates where a group has enough values of x, and otherwise a table of means.
func Own(ctx context.Context, db *store.Store, sweep store.Sweep) (reports []*Report, err error) {
	for _, options := range sweep.Settings.Reports {
		made, err := makeEach(ctx, db, sweep, options)
		if reports = append(reports, made...); err != nil {
			return reports, fmt.Errorf("the %s report of %s: %w", options.Kind, sweep.Name, err)
		}
	}
	if len(reports) > 0 {
		return reports, nil
	}
	q := request{settings.Report{Kind: "rates"}, db, sweep}
	rates, err := series.FitRates(ctx, db, sweep, q.Report)
	var r *Report
	switch {
	case err == nil && slices.ContainsFunc(rates.Rates, func(r *series.Rate) bool { return r.Places >= series.FewestPoints }):
		r = q.tabulateRates(rates)
	case err == nil || usage.Is(err):
		q.Kind = "means"
		if r, err = q.means(ctx); err != nil {
			return nil, err
		}
	default:
		return nil, err
	}
	return []*Report{r.finish(sweep, q.Report)}, nil
}

// Shorten keeps the table's first rows, and says how many there are.
func (r *Report) Shorten(rows int) {
	if t := r.Table; len(t.Rows) > rows {
		t.Notes = append(t.Notes, fmt.Sprintf("These are the first %d of %s; `sweep report --format csv` prints all.", rows, value.Count(len(t.Rows), "row")))
		t.Rows = slices.Clone(t.Rows[:rows])
	}
}

// Draw writes the figure to a file, in the format that its name asks for.
func (r *Report) Draw(path string) error {
	format, err := settings.PlotFormat(path)
	if err != nil {
		return usage.Errorf("%w", err)
	}
	return atomicfile.Write(path, 0o666, func(w io.Writer) error { return r.Figure.Write(w, format) })
}
