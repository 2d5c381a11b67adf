package report

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
)

var (
	costsOption  = settings.Option{Name: "minimize", Takes: settings.Quantities, Doc: "the `NAMES` of which less is better"}
	gainsOption  = settings.Option{Name: "maximize", Takes: settings.Quantities, Doc: "the `NAMES` of which more is better"}
	frontsOption = settings.Option{Name: "by", Takes: settings.Axes, Doc: "find a front for each value of these `AXES`"}
)

var paretoKind = kind{settings.Kind{
	Name: "pareto", Usage: "list the settings that no other beats on every metric", Example: "--minimize latency --maximize accuracy",
	Options: []settings.Option{costsOption, gainsOption, frontsOption},
}, request.pareto}

// A tradeOff is a cell's means, with their signs turned so that less is better.
type tradeOff struct {
	cell    *series.Cell
	losses  []float64
	samples []fit.Sample // of those
}

func (a tradeOff) beats(b tradeOff) (better bool) {
	for k := range a.samples {
		gap := fit.Gap(a.samples[k], b.samples[k])
		if gap > 0 {
			return false
		}
		better = better || gap < 0
	}
	return better
}

// unbeaten sorts them, so that each need be held only against the front so far.
func unbeaten(all []tradeOff) (front []tradeOff) {
	slices.SortStableFunc(all, func(a, b tradeOff) int { return slices.Compare(a.losses, b.losses) })
	for _, each := range all {
		if !slices.ContainsFunc(front, func(other tradeOff) bool { return other.beats(each) }) {
			front = slices.DeleteFunc(front, each.beats) // on the seeds that they share, it may beat one with a better mean
			front = append(front, each)
		}
	}
	return front
}

func (q request) pareto(ctx context.Context) (*Report, error) {
	var metrics []names.Field
	var signs []float64
	for i, written := range slices.Concat(q.List(costsOption), q.List(gainsOption)) {
		found, err := q.FindMetrics(written)
		if err != nil {
			return nil, err
		}
		metrics = append(metrics, found[0])
		signs = append(signs, 1)
		if i >= len(q.List(costsOption)) {
			signs[i] = -1
		}
	}
	if len(metrics) < 2 {
		return nil, usage.Errorf("name two or more metrics, as in --minimize latency --maximize accuracy")
	}
	groupBy, axesErr := q.FindAxes("by", q.List(frontsOption)...)
	g, err := q.Load(ctx, q.Text(whereOption), metrics...)
	if err := cmp.Or(axesErr, err); err != nil {
		return nil, err
	}
	t := newTable("the settings that no other beats on "+strings.Join(names.Bare(metrics...), " and "), g, g.Axes,
		table.Columns(table.Measured, names.Bare(metrics...)...), table.Optional(table.ID, "run_id"), notesColumn)
	b := newBoard(g, &figure.Figure{X: figure.Axis{Label: fieldLabel(metrics[0])}, Y: figure.Axis{Label: fieldLabel(metrics[1])}},
		nil, groupBy)
	b.Keys = []figure.Series{{Name: "unbeaten", Colour: figure.Ink, Marks: figure.Ring}}
	var listed []*series.Cell
	for _, cells := range g.Group(g.Cells, groupBy) {
		var all []tradeOff
		dots := figure.Series{Marks: figure.Dots}
		for _, c := range cells {
			each := tradeOff{cell: c}
			for k, metric := range metrics {
				mean, _ := c.Mean(metric)
				sample := c.Sample(metric)
				floats.Scale(signs[k], sample.Values)
				each.losses = append(each.losses, signs[k]*mean)
				each.samples = append(each.samples, sample)
			}
			if !c.Infeasible && !slices.ContainsFunc(each.losses, math.IsNaN) {
				all = append(all, each)
				dots.Points = append(dots.Points, figure.XY{X: signs[0] * each.losses[0], Y: signs[1] * each.losses[1]})
			}
		}
		rings := figure.Series{Marks: figure.Ring}
		if len(metrics) == 2 {
			rings.Marks |= figure.Line
		}
		for _, each := range unbeaten(all) {
			row := g.Key(each.cell, g.Axes)
			for k, loss := range each.losses {
				row = append(row, signs[k]*loss)
			}
			t.Add(append(row, nil, remarks(each.cell))...)
			listed = append(listed, each.cell)
			rings.Points = append(rings.Points, figure.XY{X: signs[0] * each.losses[0], Y: signs[1] * each.losses[1]})
		}
		b.add(cells[0], dots, rings)
	}
	t.Notes = notes.Texts(series.Missing(g.Cells...))
	for _, metric := range metrics {
		t.Notes = append(t.Notes, notes.Texts(series.Lacking(g.Cells, metric))...)
	}
	if slices.ContainsFunc(g.Cells, func(c *series.Cell) bool { return c.Infeasible }) {
		t.Notes = append(t.Notes, notes.ForbiddenRivals.String())
	}
	if series.AnyDiverged(g.Cells) {
		t.Notes = append(t.Notes, notes.DivergedRivals.String())
	}
	return &Report{Table: t, Figure: b.Figure}, addRunIDs(ctx, g, t, listed)
}
