package report

import (
	"context"
	"errors"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/value"
)

const mostMetrics = 6 // shown of a program that has no main one

var meansKind = kind{settings.Kind{
	Name: "means", Usage: "list the mean over seeds at each point", Example: "--where 'n >= 1e4'",
	Options: []settings.Option{metricOption},
}, request.means}

func (q request) means(ctx context.Context) (*Report, error) {
	have := q.Names.Metrics
	metrics, err := q.FindMetrics(q.Text(metricOption))
	silent := len(have) == 0 && q.Declared.External
	_, apart := errors.AsType[series.MetricChoice](err) // a program's own metrics have no unit in common
	switch {
	case apart:
		metrics = names.Of(names.Metric, have[:min(len(have), mostMetrics)]...)
	case err != nil:
		return nil, err
	case silent && q.Text(metricOption) == "":
		metrics = []names.Field{names.Seconds}
	}
	g, err := q.LoadWinners(ctx, q.Text(whereOption), metrics...)
	if err != nil {
		return nil, err
	}
	// A run in which one metric diverged may still have the others.
	cellFor := func(at int, _ names.Field) *series.Cell { return g.Cells[at] }
	if apart && series.AnyDiverged(g.Cells) {
		alone := map[names.Field]*series.Grid{}
		for _, metric := range metrics {
			if alone[metric], err = q.LoadWinners(ctx, q.Text(whereOption), metric); err != nil {
				return nil, err
			}
		}
		cellFor = func(at int, metric names.Field) *series.Cell { return alone[metric].Cells[at] }
	}
	replicated := slices.ContainsFunc(g.Cells, func(c *series.Cell) bool { return c.Runs() > 1 })
	var headings []string
	for _, metric := range metrics {
		headings = append(headings, metric.Name)
		if replicated {
			headings = append(headings, metric.Name+"_se")
		}
	}
	t := newTable("means over seeds", g, g.Axes, table.Columns(table.Plain, "runs"),
		table.Columns(table.Measured, headings...), notesColumn)
	for at, c := range g.Cells {
		row := append(g.SettingOf(c), c.Runs()-c.Pending-c.Failed)
		for _, metric := range metrics {
			mean, standardError := meanOf(cellFor(at, metric), metric)
			row = append(row, mean)
			if replicated {
				row = append(row, standardError)
			}
		}
		said := remarks(c)
		if c.Blended {
			said = append(said, notes.TwoWinners.String())
		}
		t.Add(append(row, said)...)
	}
	if q.Declared.External {
		t.Notes = programAdvice(g, metrics, silent)
	}
	views := [][]names.Field{metrics}
	if apart {
		views = slices.Collect(slices.Chunk(metrics, 1))
	}
	return &Report{Table: t, Figure: drawMeans(g, views)}, nil
}

// programAdvice names the usual slips of a first program.
func programAdvice(g *series.Grid, metrics []names.Field, silent bool) []string {
	runs := 0
	distinct := map[string]bool{}
	seedsMatter := false
	replicated := false
	for _, c := range g.Cells {
		var means []any
		for _, metric := range metrics {
			if values := c.Sample(metric).Values; len(values) > 0 {
				runs, means = runs+1, append(means, values[0])
				seedsMatter = seedsMatter || slices.Min(values) != slices.Max(values)
				replicated = replicated || len(values) > 1
			}
		}
		distinct[value.JSON(means)] = true
	}
	switch {
	case silent && runs > 0:
		return []string{
			`No run printed a number. A metric is a JSON object on a line of its own, such as {"loss": ` +
				`0.25}; ` + "`sweep show` has the rest of the output.",
		}
	case runs > len(metrics) && len(distinct) == 1 && !seedsMatter:
		return []string{"Every run gave the same. A program gets its parameters as JSON on stdin, or as {name} in its command."}
	case replicated && !seedsMatter:
		return []string{"Every seed gave the same. A program gets it as the parameter seed."}
	}
	return nil
}

// drawMeans gives panels to each view, in which a cell shows its own one of the view's metrics.
func drawMeans(g *series.Grid, views [][]names.Field) *figure.Figure {
	if len(sampledAxes(g)) > 0 {
		return drawScatter(g, views, nil)
	}
	x := newRuler(g, mainAxis(g))
	b := autoBoard(g, &figure.Figure{X: x.Axis, Y: metricAxis(g, views[0])}, g.Beside(x.axis))
	groups := g.Group(g.Cells, g.Beside(x.axis))
	for _, metrics := range views {
		if len(views) > 1 {
			b.x, b.y = x.Axis, metricAxis(g, metrics)
		}
		for _, cells := range groups {
			b.add(cells[0], x.means(cells, series.MetricOf(cells[0], metrics)))
		}
	}
	return b.Figure
}

// metricAxis is labelled with those of the metrics that some cell shows.
func metricAxis(g *series.Grid, metrics []names.Field) figure.Axis {
	var drawn []names.Field
	for _, c := range g.Cells {
		if metric := series.MetricOf(c, metrics); !slices.Contains(drawn, metric) {
			drawn = append(drawn, metric)
		}
	}
	return figure.Axis{Label: fieldLabel(drawn...), Log: true}
}
