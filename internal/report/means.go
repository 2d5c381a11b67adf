package report

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/figure"
	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/table"
)

const mostMeans = 6 // metrics of a program that has no main one

func (q request) means(ctx context.Context) (*Report, error) {
	have, err := q.db.Names(ctx, q.sweep)
	if err != nil {
		return nil, err
	}
	metrics := series.Metrics(q.sweep.Settings, "")
	if len(have.Metrics) > 0 && !slices.ContainsFunc(metrics, func(name string) bool { return slices.Contains(have.Metrics, name) }) {
		metrics = have.Metrics[:min(len(have.Metrics), mostMeans)]
	} else if len(have.Metrics) == 0 && slices.Contains(q.sweep.Settings.Solvers, "command") {
		metrics = []string{"seconds"}
	}
	g, err := series.Load(ctx, q.db, q.sweep, metrics...)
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
		row := append(g.Key(c, g.Axes), c.Runs())
		for _, metric := range metrics {
			mean, standardError := meanOf(g, c, metric)
			if row = append(row, mean); replicated {
				row = append(row, standardError)
			}
		}
		t.Add(append(row, remarks(c))...)
	}
	x := newRuler(g, mainAxis(g))
	b := autoBoard(g, &figure.Figure{X: x.Axis, Y: figure.Axis{Label: label(metrics[0]), Log: true}}, beside(g, x.axis))
	for _, cells := range g.Group(g.Cells, beside(g, x.axis)) {
		b.add(cells[0], figure.Series{Marks: x.marks(), Points: x.trace(cells, metricOf(cells[0], metrics))})
	}
	return &Report{Table: t, Figure: b.Figure}, nil
}
