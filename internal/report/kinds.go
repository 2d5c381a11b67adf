package report

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
)

// A kind of report is one file, which declares its name, its own options and its builder.
type kind struct {
	settings.Kind
	build func(request, context.Context) (*Report, error)
}

// kinds lists them all. The first is the default.
var kinds = []kind{ratesKind, gridKind, bestKind, curvesKind, boundsKind, meansKind, lawKind, phaseKind, progressKind, importanceKind}

// Options that several kinds take.
var (
	metricOption = settings.Option{
		Name:  "metric",
		Takes: settings.Metric,
		Doc:   "the `NAME` of the metric (default: the solver's main one)",
	}
	byOption = settings.Option{
		Name:  "by",
		Takes: settings.Axes,
		Doc:   "split recorded or imported runs by these `AXES`, in place of pooling them",
	}
	minimizeOption = settings.Option{
		Name:  "minimize",
		Takes: settings.Switch,
		Doc:   "smaller values are better, although the sweep's goal is to maximize",
	}
	maximizeOption = settings.Option{Name: "maximize", Takes: settings.Switch, Doc: "larger values of the metric are better"}
)

var whereOption = settings.Option{
	Name: "where", Takes: settings.Condition, Doc: "use only the runs that meet a `CONDITION` such as 'r < 1 and b = 16'",
}

// declaration adds the options that every kind takes.
func (k kind) declaration() settings.Kind {
	declared := k.Kind
	declared.Options = slices.Concat(k.Options, []settings.Option{whereOption}, figureOptions)
	return declared
}

// Kinds declares every kind of report, with all its options.
func Kinds() (declared []settings.Kind) {
	for _, k := range kinds {
		declared = append(declared, k.declaration())
	}
	return declared
}

// A request is one report to be made of one sweep.
type request struct {
	settings.Report
	*series.Study
}

// withGoal fills in the metric and the direction that a search or an imported study had, where the options leave them open.
func (q request) withGoal() request {
	goal := q.Sweep.Settings.Goal
	if goal.Metric != "" && q.Kind() != "means" && q.Text(metricOption) == "" &&
		(q.Kind() != "curves" || slices.Contains(q.Curves, goal.Metric)) {
		q.Report = q.With(metricOption, goal.Metric)
	}
	if len(q.List(bestOverOption)) > 0 {
		goal = q.Sweep.Settings.Aim()
	}
	if goal.Maximize && q.Text(metricOption) == goal.Metric && !q.On(minimizeOption) {
		q.Report = q.With(maximizeOption, true)
	}
	return q
}

// load reads the sweep with the chosen metric, or each solver's main one.
func (q request) load(ctx context.Context) (g *series.Grid, metrics []names.Field, err error) {
	if metrics, err = q.FindMetrics(q.Text(metricOption)); err != nil {
		return nil, nil, err
	}
	g, err = q.LoadWinners(ctx, q.Text(whereOption), metrics...)
	return g, metrics, err
}

// loadTrials is load with every trial of a search, and not only the winners.
func (q request) loadTrials(ctx context.Context) (g *series.Grid, metrics []names.Field, err error) {
	if metrics, err = q.FindMetrics(q.Text(metricOption)); err != nil {
		return nil, nil, err
	}
	g, err = q.Load(ctx, q.Text(whereOption), metrics...)
	return g, metrics, err
}

func kindNamed(name string) (kind, error) {
	at := slices.IndexFunc(kinds, func(k kind) bool { return k.Name == name })
	if at < 0 {
		return kind{}, usage.Errorf("there is no report %q%s", name, suggest.Hint(name, settings.KindNames(Kinds())))
	}
	return kinds[at], nil
}

// KindNamed declares one kind of report.
func KindNamed(name string) (settings.Kind, error) {
	k, err := kindNamed(name)
	return k.declaration(), err
}
