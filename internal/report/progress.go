package report

import (
	"context"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
)

var progressKind = kind{settings.Kind{
	Name: "progress", Usage: "show the best value so far against the number of trials", Example: "--plot progress.svg",
	Options: []settings.Option{metricOption, overOption, maximizeOption, minimizeOption},
}, request.progress}

func (q request) progress(ctx context.Context) (*Report, error) {
	c, err := q.contests(ctx)
	if err != nil {
		return nil, err
	}
	if err := q.checkDirection(c.metrics); err != nil {
		return nil, err
	}
	g := c.Grid
	t := newTable("best mean of "+either(c.metrics)+" so far", g, c.groupBy,
		table.Columns(table.Plain, "trial"), table.Columns(table.Plain, c.over...), table.Columns(table.Measured, "mean", "best"))
	b := autoBoard(g, &figure.Figure{
		X: figure.Axis{Label: "trial"},
		Y: figure.Axis{Label: fieldLabel(c.metrics...), Log: !q.On(maximizeOption)},
		Keys: []figure.Series{
			{Name: "a trial", Colour: figure.Ink, Marks: figure.Dots},
			{Name: "best so far", Colour: figure.Ink, Marks: figure.Line},
		},
	}, c.groupBy)
	for _, trials := range g.Group(g.Cells, c.groupBy) {
		metric := series.MetricOf(trials[0], c.metrics)
		best := math.NaN()
		dots := figure.Series{Marks: figure.Dots}
		line := figure.Series{Marks: figure.Line}
		for i, trial := range trials {
			number := float64(i + 1)
			mean, shown := wholeMean(trial, metric)
			if !math.IsNaN(mean) && !trial.Infeasible && (math.IsNaN(best) || q.On(maximizeOption) == (mean > best)) {
				if line.Points != nil {
					line.Points = append(line.Points, figure.XY{X: number, Y: best})
				}
				line.Points = append(line.Points, figure.XY{X: number, Y: mean})
				best = mean
			}
			dots.Points = append(dots.Points, figure.XY{X: number, Y: mean})
			markGap(&dots, number, trial)
			t.Add(slices.Concat(g.Key(trial, c.groupBy), []any{i + 1}, g.Key(trial, c.over), []any{shown, best})...)
		}
		line.Points = append(line.Points, figure.XY{X: float64(len(trials)), Y: best})
		b.add(trials[0], line, dots)
	}
	t.Notes = []string{"The best so far includes its luck; `sweep report best` measures it on other seeds."}
	return &Report{Table: t, Figure: q.favouring(b.Figure)}, nil
}

// wholeMean is the mean of a trial whose every run has a result, as a number and as a table shows it.
func wholeMean(c *series.Cell, metric names.Field) (float64, any) {
	switch mean, _ := c.Mean(metric); {
	case c.Diverged > 0:
		return math.NaN(), table.Absent("diverged")
	case c.Pending > 0:
		return math.NaN(), table.Absent("pending")
	case c.Failed > 0:
		return math.NaN(), table.Absent(c.Ending())
	default:
		return mean, mean
	}
}
