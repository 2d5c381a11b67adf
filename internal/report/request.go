package report

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
)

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

// checkDirection refuses to choose winners by a metric of which nobody has said whether more is better.
func (q request) checkDirection(metrics []names.Field) error {
	metric := metrics[0].Name
	if q.On(maximizeOption) || q.On(minimizeOption) || q.Sweep.Settings.Goal.Metric == metric || q.LessIsBetter(metric) {
		return nil
	}
	return usage.Errorf("%w", series.NoDirection(metric))
}

// withSpecsDirection takes the direction that one of the spec's own reports gives the metric.
func (q request) withSpecsDirection() request {
	metrics, err := q.FindMetrics(q.Text(metricOption))
	if err != nil || q.On(maximizeOption) || q.On(minimizeOption) {
		return q
	}
	for _, own := range q.Sweep.Settings.Reports {
		for _, option := range []settings.Option{maximizeOption, minimizeOption} {
			if theirs, _ := q.FindMetrics(own.Text(metricOption)); own.On(option) && slices.Equal(theirs, metrics) {
				q.Report = q.With(option, true)
				return q
			}
		}
	}
	return q
}
