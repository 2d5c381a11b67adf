package report

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/series"
)

// load reads the sweep with the chosen metric, or each solver's main one. A parameter serves as a metric too.
func (q request) load(ctx context.Context) (g *series.Grid, metrics []string, err error) {
	have, err := q.db.Names(ctx, q.sweep)
	if err != nil {
		return nil, nil, err
	}
	if q.Metric != "" && len(have.Metrics) > 0 {
		have.Metrics = append(have.Metrics, have.Params...)
	}
	chosen, err := series.FindMetric(q.sweep.Settings, q.Metric, have.Metrics)
	if err != nil {
		return nil, nil, err
	}
	metrics = series.Metrics(q.sweep.Settings, chosen)
	g, err = series.Load(ctx, q.db, q.sweep, q.Where, metrics...)
	return g, metrics, err
}

// metricOf returns the one of the loaded metrics that is a cell's.
func metricOf(c *series.Cell, metrics []string) string {
	if slices.Contains(metrics, c.Setup.Fit.Metric) {
		return c.Setup.Fit.Metric
	}
	return metrics[0]
}
