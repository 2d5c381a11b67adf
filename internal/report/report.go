// Package report turns what a database holds into tables and figures.
package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/internal/system/private"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// A Report is a table with its picture.
type Report struct {
	Kind   string
	Plot   string // the file to draw it in, if one was named
	Table  *table.Table
	Figure *figure.Figure
	Unmet  error // why the check failed, if one was asked for

	CheckOutput func(path string) error // refuses a file that the plot must not replace
	Source      string                  // the file that the data come from, which the plot is no more readable than
}

// Make makes one report. A sweep that is not finished gives a report that says what is missing.
func Make(ctx context.Context, study *series.Study, options settings.Report) (*Report, error) {
	return request{options, study}.make(ctx)
}

func (q request) make(ctx context.Context) (*Report, error) {
	k, err := kindNamed(q.Kind())
	if err != nil {
		return nil, err
	}
	for _, option := range k.declaration().Options {
		if err := option.Check(q.Report); err != nil {
			return nil, usage.Errorf("%w", err)
		}
	}
	if err := q.chooseLayout(); err != nil {
		return nil, err
	}
	if slices.Contains(k.Options, metricOption) {
		q = q.withGoal().withSpecsDirection()
	}
	if metrics, err := q.FindMetrics(q.Text(metricOption)); err == nil && len(q.List(bestOverOption)) > 0 {
		if err := q.checkDirection(metrics); err != nil {
			return nil, err
		}
	}
	r, err := k.build(q, ctx)
	if err != nil {
		return nil, err
	}
	return q.finish(r), q.applyStyle(r.Figure)
}

func (q request) finish(r *Report) *Report {
	r.Kind, r.Plot = q.Kind(), q.Text(plotOption)
	r.CheckOutput = q.CheckOutput
	r.Source = q.Store().Path()
	r.Table.Title = q.Sweep.Name + ": " + r.Table.Title
	if where := q.Text(whereOption); where != "" {
		r.Table.Title += ", where " + where
	}
	r.Table.Notes = append(r.Table.Notes, notes.Texts(q.Doubts)...)
	if q.Sweep.Partial {
		r.Table.Notes = append(r.Table.Notes, "This database has the sweep only from shards, so points may be missing.")
	}
	return r
}

// makeEach makes a report, or one for each of a program's first metrics where the options choose none.
func (q request) makeEach(ctx context.Context) (reports []*Report, err error) {
	r, err := q.make(ctx)
	if err == nil {
		return []*Report{r}, nil
	}
	choice, open := errors.AsType[series.MetricChoice](err)
	if !open || q.Text(plotOption) != "" {
		return nil, err
	}
	for _, metric := range choice[:min(len(choice), mostMetrics)] {
		r, err = request{q.With(metricOption, metric), q.Study}.make(ctx)
		if err == nil {
			reports = append(reports, r)
		} else if !errors.As(err, new(series.NoDirection)) {
			return reports, err
		}
	}
	if reports != nil {
		return reports, nil
	}
	return reports, err
}

// Own makes the reports that a sweep's spec asks for. Without any, it makes rates where a group has enough values of x,
// and otherwise a table of means. A report that cannot be made does not keep back the others.
func Own(ctx context.Context, study *series.Study) (reports []*Report, faults error) {
	for _, options := range study.Sweep.Settings.Reports {
		made, err := request{options, study}.makeEach(ctx)
		reports = append(reports, made...)
		if err != nil {
			faults = errors.Join(faults, fmt.Errorf("the %s report of %s: %w", options.Kind(), study.Sweep.Name, err))
		}
	}
	if len(study.Sweep.Settings.Reports) > 0 {
		return reports, faults
	}
	if study.Sweep.Settings.Goal.Metric != "" || study.Sweep.Settings.Search != nil {
		return request{settings.NewReport(bestKind.Name), study}.makeEach(ctx)
	}
	q := request{settings.NewReport(ratesKind.Name), study}
	rates, err := study.FitRates(ctx, series.RateOptions{})
	var r *Report
	switch {
	case err == nil && slices.ContainsFunc(rates.Rates, func(r *series.Rate) bool { return r.Places >= series.FewestPoints }):
		r, err = q.tabulateRates(ctx, rates)
	case err == nil || usage.Is(err):
		q.Report = settings.NewReport(meansKind.Name)
		r, err = q.means(ctx)
	}
	if err != nil {
		return nil, err
	}
	return []*Report{q.finish(r)}, nil
}

// LeadWithBest puts the best draws of a sample before its other reports, unless one of those shows them or none can.
func LeadWithBest(ctx context.Context, study *series.Study, reports []*Report) []*Report {
	s := study.Sweep.Settings
	if len(s.Sampled) == 0 || slices.ContainsFunc(reports, func(r *Report) bool { return r.Kind == bestKind.Name }) {
		return reports
	}
	options := settings.NewReport(bestKind.Name).With(overOption, slices.Sorted(maps.Keys(s.Sampled))).With(topOption, 10.0)
	best, _ := request{options.With(metricOption, s.Aim().Metric).With(maximizeOption, s.Aim().Maximize), study}.makeEach(ctx)
	return append(best, reports...)
}

// Shorten keeps the table's first rows, and says how many there are.
func (r *Report) Shorten(rows int) {
	if t := r.Table; len(t.Rows) > rows {
		t.Notes = append(t.Notes, fmt.Sprintf("These are the first %d of %s; `sweep report --format csv` prints all.",
			rows, value.Count(len(t.Rows), "row")))
		t.Rows = slices.Clone(t.Rows[:rows])
	}
}

// Draw writes the figure to a file, in the format that its name asks for.
func (r *Report) Draw(path string) error {
	format, err := settings.PlotFormat(path)
	if err != nil {
		return usage.Errorf("%w", err)
	}
	if err := r.CheckOutput(path); err != nil {
		return err
	}
	return atomicfile.Write(path, private.FileMode(r.Source), func(w io.Writer) error { return r.Figure.Write(w, format) })
}
