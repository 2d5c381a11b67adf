package report

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
)

// A curve holds the values of a cell's runs at each step.
type curve map[float64][]float64

var curvesKind = kind{settings.Kind{
	Name: "curves", Usage: "show a metric against the step", Example: "--metric last_risk --plot curves.png",
	Options: []settings.Option{metricOption},
}, request.curves}

func (q request) curves(ctx context.Context) (*Report, error) {
	metrics, err := q.FindCurves(q.Text(metricOption))
	if err != nil {
		return nil, err
	}
	g, err := q.LoadWinners(ctx, q.Text(whereOption))
	if err != nil {
		return nil, err
	}
	curves := map[*series.Cell]curve{}
	for _, metric := range metrics {
		err := g.EachCheckpoint(ctx, metric.Name, func(c *series.Cell, step, y float64) {
			if curves[c] == nil {
				curves[c] = curve{}
			}
			curves[c][step] = append(curves[c][step], y)
		})
		if err != nil {
			return nil, err
		}
	}
	return tabulateCurves(g, metrics, curves), nil
}

func tabulateCurves(g *series.Grid, metrics []names.Field, curves map[*series.Cell]curve) *Report {
	t := newTable("mean of "+either(metrics)+" at each step", g, g.Axes,
		table.Columns(table.Plain, "step", "runs"), table.Columns(table.Measured, "mean", "standard_error"))
	if len(curves) == 0 {
		t.Title = "learning curves"
	}
	b := autoBoard(g, &figure.Figure{
		X: figure.Axis{Label: "step", Log: true}, Y: figure.Axis{Label: fieldLabel(metrics...), Log: true},
	}, g.Axes)
	if slices.ContainsFunc(g.Cells, func(c *series.Cell) bool { return c.Runs() > 1 }) {
		b.Keys = []figure.Series{{Name: "± one standard error", Colour: figure.Ink, Marks: figure.Band}}
	}
	thinned := false
	for _, c := range g.Cells {
		line := figure.Series{Marks: figure.Line | figure.Band}
		most := 0
		whole := 0
		for _, step := range slices.Sorted(maps.Keys(curves[c])) {
			s := fit.Sample{Values: curves[c][step], Exact: c.Exact}
			if c.Diverged > 0 && (len(s.Values) < c.Runs()-c.Pending-c.Failed || math.IsNaN(s.Mean())) {
				break
			}
			t.Add(append(g.Key(c, g.Axes), step, len(s.Values), s.Mean(), s.StandardError())...)
			line.Points = append(line.Points, figure.XY{X: step, Y: s.Mean(), Spread: s.StandardError()})
			if len(s.Values) >= most {
				most, whole = len(s.Values), len(line.Points)
			}
		}
		end := math.NaN()
		if len(line.Points) > 0 {
			end = line.Points[len(line.Points)-1].X
		}
		markGap(&line, end, c)
		if whole == len(line.Points) {
			b.add(c, line)
			continue
		}
		rest := figure.Series{Marks: figure.Dashed, Points: line.Points[whole-1:]}
		line.Points, thinned = line.Points[:whole], true
		b.add(c, line, rest)
	}
	t.Notes = notes.Texts(series.Missing(g.Cells...))
	if thinned {
		t.Notes = append(t.Notes, "Some runs ended before others, so later means are of fewer runs.")
		b.Keys = append(b.Keys, figure.Series{Name: "after some runs ended", Colour: figure.Ink, Marks: figure.Dashed})
	}
	if series.AnyDiverged(g.Cells) {
		t.Notes = append(t.Notes, "A curve ends where the first of its runs diverged.")
	}
	if len(t.Rows) == 0 {
		t.Notes = append(
			t.Notes,
			"No run that finished without failing has a curve. A built-in solver needs checkpoints, such as checkpoints=30; "+
				"a program prints lines with a step key.",
		)
	}
	return &Report{Table: t, Figure: b.Figure}
}
