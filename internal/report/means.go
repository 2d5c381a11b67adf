package report

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/figure"
	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/value"
)

const mostMetrics = 6 // shown of a program that has no main one

func (q request) means(ctx context.Context) (*Report, error) {
	have, err := q.db.Names(ctx, q.sweep)
	if err != nil {
		return nil, err
	}
	metrics := series.Metrics(q.sweep.Settings, "")
	silent := len(have.Metrics) == 0 && slices.Contains(q.sweep.Settings.Solvers, "command")
	apart := false // a program's own metrics have no unit in common
	switch {
	case q.Metric != "":
		chosen, err := series.FindMetric(q.sweep.Settings, q.Metric, have.Metrics)
		if err != nil {
			return nil, err
		}
		metrics = []string{chosen}
	case len(have.Metrics) > 0 && !slices.ContainsFunc(metrics, func(name string) bool { return slices.Contains(have.Metrics, name) }):
		metrics, apart = have.Metrics[:min(len(have.Metrics), mostMetrics)], len(have.Metrics) > 1
	case silent:
		metrics = []string{"seconds"}
	}
	g, err := series.Load(ctx, q.db, q.sweep, q.Where, metrics...)
	if err != nil {
		return nil, err
	}
	replicated := slices.ContainsFunc(g.Cells, func(c *series.Cell) bool { return c.Runs() > 1 })
	var names []string
	for _, metric := range metrics {
		if names = append(names, metric); replicated {
			names = append(names, metric+"_se")
		}
	}
	t := newTable("means over seeds", g.Axes, table.Columns(table.Plain, "runs"), table.Columns(table.Measured, names...), notesColumn)
	for _, c := range g.Cells {
		row := append(g.Key(c, g.Axes), c.Runs()-c.Pending-c.Failed)
		for _, metric := range metrics {
			mean, standardError := meanOf(g, c, metric)
			if row = append(row, mean); replicated {
				row = append(row, standardError)
			}
		}
		t.Add(append(row, remarks(c))...)
	}
	if slices.Contains(q.sweep.Settings.Solvers, "command") {
		t.Notes = programAdvice(g, metrics, silent)
	}
	views := [][]string{metrics}
	if apart {
		views = slices.Collect(slices.Chunk(metrics, 1))
	}
	return &Report{Table: t, Figure: drawMeans(g, views)}, nil
}

// programAdvice names the usual slips of a first program.
func programAdvice(g *series.Grid, metrics []string, silent bool) []string {
	runs, distinct, seedsMatter, replicated := 0, map[string]bool{}, false, false
	for _, c := range g.Cells {
		var means []any
		for _, metric := range metrics {
			if values := g.Sample(c, metric).Values; len(values) > 0 {
				runs, means = runs+1, append(means, values[0])
				seedsMatter, replicated = seedsMatter || slices.Min(values) != slices.Max(values), replicated || len(values) > 1
			}
		}
		distinct[value.JSON(means)] = true
	}
	switch {
	case silent && runs > 0:
		return []string{`No run printed a number. A metric is a JSON object on a line of its own, such as {"loss": 0.25}; ` + "`sweep show` has the rest of the output."}
	case runs > len(metrics) && len(distinct) == 1 && !seedsMatter:
		return []string{"Every run gave the same. A program gets its parameters as JSON on stdin, or as {name} in its command."}
	case replicated && !seedsMatter:
		return []string{"Every seed gave the same. A program gets it as the parameter seed."}
	}
	return nil
}

// drawMeans gives panels to each view, in which a cell shows its own one of the view's metrics.
func drawMeans(g *series.Grid, views [][]string) *figure.Figure {
	if len(sampledAxes(g)) > 0 {
		return drawScatter(g, views, nil)
	}
	x := newRuler(g, mainAxis(g))
	b := autoBoard(g, &figure.Figure{X: x.Axis, Y: metricAxis(g, views[0])}, beside(g, x.axis))
	groups := g.Group(g.Cells, beside(g, x.axis))
	for _, metrics := range views {
		if len(views) > 1 {
			b.x, b.y = x.Axis, metricAxis(g, metrics)
		}
		for _, cells := range groups {
			b.add(cells[0], x.means(cells, metricOf(cells[0], metrics)))
		}
	}
	return b.Figure
}

// metricAxis is labelled with those of the metrics that some cell shows.
func metricAxis(g *series.Grid, metrics []string) figure.Axis {
	var drawn []string
	for _, c := range g.Cells {
		if metric := metricOf(c, metrics); !slices.Contains(drawn, metric) {
			drawn = append(drawn, metric)
		}
	}
	return figure.Axis{Label: label(drawn...), Log: true}
}
