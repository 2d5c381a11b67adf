package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
)

// A choice is the report that the reader asked for. It has no kind for the sweep's own reports.
type choice struct{ Kind, Metric, Better string }

var (
	metricOption   = settings.Option{Name: "metric"}
	maximizeOption = settings.Option{Name: "maximize"}
	minimizeOption = settings.Option{Name: "minimize"}
)

// options starts from the spec's report of the kind, or else from the sweep's aim, and applies the reader's choices.
func (c choice) options(sweep store.Sweep) settings.Report {
	options := settings.NewReport(c.Kind)
	aim := sweep.Settings.Aim()
	if at := slices.IndexFunc(sweep.Settings.Reports, func(r settings.Report) bool { return r.Kind() == c.Kind }); at >= 0 {
		options = sweep.Settings.Reports[at]
	}
	metric := cmp.Or(c.Metric, options.Text(metricOption), aim.Metric)
	larger := largerIsBetter(sweep.Settings, metric, c.Better)
	return options.With(metricOption, metric).With(maximizeOption, larger).With(minimizeOption, !larger)
}

// largerIsBetter follows the reader's choice, or else what the spec says of this metric.
func largerIsBetter(sweep settings.Sweep, metric, chosen string) bool {
	if chosen != "" {
		return chosen == "larger"
	}
	return sweep.Aim() == settings.Goal{Metric: metric, Maximize: true} || slices.ContainsFunc(sweep.Reports, func(r settings.Report) bool {
		return r.Text(metricOption) == metric && r.On(maximizeOption)
	})
}

func (s *site) overview(r *http.Request) (any, error) {
	all, one, err := s.chosen(r)
	page := overview{frame: newFrame(s.db.Path(), one.Name, true), Sweeps: all}
	if err != nil || len(all) == 0 {
		return page, err
	}
	version, err := s.version(r.Context(), one)
	if err != nil {
		return nil, err
	}
	shown := section{
		Status: one,
		Live:   true,
		Choice: choice{r.FormValue("report"), r.FormValue("metric"), r.FormValue("better")},
		Kinds:  settings.KindNames(report.Kinds()),
	}
	if shown.Choice.Kind != "" {
		options := shown.Choice.options(one.Sweep)
		one.Settings.Reports = []settings.Report{options}
		shown.Metric = options.Text(metricOption)
	}
	shown.Found, shown.Stale, err = s.findings.get(fmt.Sprintf("%d %q", one.ID, shown.Choice),
		version, func(ctx context.Context) (*findings, error) {
			return gather(ctx, s.db, one, shown.Choice.Kind == "")
		})
	page.Sections = []section{shown}
	return page, err
}
