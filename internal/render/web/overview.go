package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/report/series"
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

// A field is an option of a report, as the reader may type it.
type field struct{ Name, Text, Doc string }

// options starts from the spec's report of the kind, and applies the reader's choices. The fields are named as the flags are.
func (c choice) options(sweep store.Sweep, query url.Values) (options settings.Report, fields []field, err error) {
	kind, err := report.KindNamed(c.Kind)
	if err != nil {
		return nil, nil, err
	}
	options = settings.NewReport(c.Kind)
	if at := slices.IndexFunc(sweep.Settings.Reports, func(r settings.Report) bool { return r.Kind() == c.Kind }); at >= 0 {
		options = maps.Clone(sweep.Settings.Reports[at])
	}
	for _, option := range kind.Options {
		text := query.Get("--" + option.Name)
		switch {
		case option.Name == metricOption.Name:
			options[option.Key()] = cmp.Or(c.Metric, options.Text(option), sweep.Settings.Aim().Metric)
		case option.Takes == settings.Switch && (option.Name == maximizeOption.Name || option.Name == minimizeOption.Name):
			delete(options, option.Key()) // it was said of the spec's metric
		case option.Takes == settings.PlotFile || option.Name == "check" || slices.Contains(forPaper, option.Name):
		default:
			if text != "" {
				err = cmp.Or(err, option.Set(options, text))
			}
			fields = append(fields, field{"--" + option.Name, text, strings.ReplaceAll(option.Doc, "`", "")})
		}
	}
	if larger := largerIsBetter(sweep.Settings, options.Text(metricOption), c.Better); c.Kind != "pareto" && (larger || c.Better != "") {
		options = options.With(maximizeOption, larger).With(minimizeOption, !larger)
	}
	return options, fields, err
}

var errChooseDirection = errors.New("is more or less of this metric better? Choose that in the second list above")

var forPaper = []string{"title", "label", "palette", "columns", "width", "height"}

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
	page.Pinned = one.Name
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
		options, fields, err := shown.Choice.options(one.Sweep, r.URL.Query())
		if shown.Fields = fields; err != nil {
			shown.Found = &findings{Problem: err}
			page.Sections = []section{shown}
			return page, nil //nolint:nilerr // the page shows it
		}
		one.Settings.Reports = []settings.Report{options}
		shown.Metric = options.Text(metricOption)
	}
	shown.Found, shown.Stale, err = s.findings.get(fmt.Sprintf("%d %q %q", one.ID, shown.Choice, shown.Fields),
		version, func(ctx context.Context) (*findings, error) {
			found, err := gather(ctx, s.db, one, shown.Choice.Kind == "")
			if err == nil && shown.Choice.Kind != "" && errors.As(found.Problem, new(series.NoDirection)) {
				found.Problem = errChooseDirection
			}
			return found, err
		})
	page.Sections = []section{shown}
	return page, err
}
