package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
)

const (
	mostCurveRows   = 10_000 // of a table for people; beyond, each curve keeps its extremes
	mostDrawnPoints = 40_000 // with their bands, that keeps a page under 2 MB
)

var curveXOption = settings.Option{
	Name: "x", Takes: settings.Text, Doc: "go by `NAME`: step, sequence, or a metric that counts up, such as epoch (default: step)",
}

var everyStepOption = settings.Option{
	Name: "every-step", Takes: settings.Switch, Doc: "list every step of long curves too (default for csv and json without a plot)",
}

var curvesKind = kind{settings.Kind{
	Name: "curves", Usage: "show a metric against the step", Example: "--metric last_risk --plot curves.png",
	Options: []settings.Option{metricOption, curveXOption, everyStepOption},
}, request.curves}

// A meanCurve is that of a cell's runs.
type meanCurve struct {
	points []figure.XY
	runs   []int // behind each point
}

// curveX returns what a report's curves go by.
func (q request) curveX() (string, error) {
	by := cmp.Or(q.Text(curveXOption), store.ByStep)
	if choices := append([]string{store.ByStep, store.BySequence}, q.Curves...); !slices.Contains(choices, by) {
		return "", usage.Errorf("curves cannot go by %q, which is not step, sequence or a metric with a curve%s",
			by, suggest.Hint(by, choices))
	}
	return by, nil
}

func (q request) curves(ctx context.Context) (*Report, error) {
	metrics, err := q.FindCurves(q.Text(metricOption))
	if err != nil {
		return nil, err
	}
	by, err := q.curveX()
	if err != nil {
		return nil, err
	}
	g, err := q.LoadWinners(ctx, q.Text(whereOption))
	if err != nil {
		return nil, err
	}

	// A cell's curves are averaged and let go as soon as all are there, so memory does not grow with the sweep.
	means := map[*series.Cell]meanCurve{}
	open := map[*series.Cell][]store.Curve{}
	cells, longest := max(1, len(g.Cells)), 0
	listed := max(4, mostCurveRows/cells)
	if q.On(everyStepOption) {
		listed = math.MaxInt
	}
	anyInterpolated := false
	closeCell := func(c *series.Cell) {
		if whole, interpolated := average(c, open[c]); len(whole.points) > 0 {
			anyInterpolated = anyInterpolated || interpolated
			means[c] = whole.thinned(max(listed, mostDrawnPoints/cells))
			longest = max(longest, len(whole.points))
		}
		delete(open, c)
	}
	for _, metric := range metrics {
		err := g.EachCurve(ctx, metric.Name, by, func(c *series.Cell, curve store.Curve) {
			if open[c] = append(open[c], curve); len(open[c]) == c.Runs()-c.Failed {
				closeCell(c)
			}
		})
		if err != nil {
			return nil, err
		}
		for c := range open {
			closeCell(c)
		}
	}

	r := tabulateCurves(g, metrics, by, means, listed)
	if anyInterpolated {
		r.Table.Notes = append(r.Table.Notes, "Where a run has no point at another's "+by+", it counts with the line between its own.")
	}
	if longest > listed {
		r.Table.Notes = append(r.Table.Notes, "Long curves show the extremes of each stretch. --every-step lists all.")
	}
	return r, nil
}

func average(c *series.Cell, curves []store.Curve) (m meanCurve, interpolated bool) {
	c.Average(curves, func(p series.MeanPoint) {
		m.points = append(m.points, figure.XY{X: p.Step, Y: p.Mean, Spread: p.StandardError})
		m.runs = append(m.runs, p.Runs)
		interpolated = interpolated || p.Interpolated
	})
	return m, interpolated
}

func (m meanCurve) thinned(most int) (kept meanCurve) {
	values := make([]float64, len(m.points))
	for i, p := range m.points {
		values[i] = p.Y
	}
	for _, i := range store.Extremes(values, most) {
		kept.points = append(kept.points, m.points[i])
		kept.runs = append(kept.runs, m.runs[i])
	}
	return kept
}

func tabulateCurves(g *series.Grid, metrics []names.Field, by string, means map[*series.Cell]meanCurve, listed int) *Report {
	t := newTable("mean of "+either(metrics)+" at each "+by, g, g.Axes,
		table.Columns(table.Plain, by, "runs"), table.Columns(table.Measured, "mean", "standard_error"))
	if len(means) == 0 {
		t.Title = "learning curves"
	}
	b := autoBoard(
		g,
		&figure.Figure{X: figure.Axis{Label: by, Log: true}, Y: figure.Axis{Label: fieldLabel(metrics...), Log: true}},
		g.Axes,
	)
	if slices.ContainsFunc(g.Cells, func(c *series.Cell) bool { return c.Runs() > 1 }) {
		b.Keys = []figure.Series{{Name: "± one standard error", Colour: figure.Ink, Marks: figure.Band}}
	}

	uneven := false
	for _, c := range g.Cells {
		key := slices.Clip(g.Key(c, g.Axes))
		shown := means[c].thinned(listed)
		for i, p := range shown.points {
			t.Add(append(key, p.X, shown.runs[i], p.Y, p.Spread)...)
		}
		lines := drawCurve(c, means[c].thinned(min(2000, max(12, mostDrawnPoints/len(g.Cells)))))
		uneven = uneven || len(lines) > 1
		b.add(c, lines...)
	}

	t.Notes = notes.Texts(series.Missing(g.Cells...))
	if uneven {
		t.Notes = append(t.Notes, "Some runs ended before others, so later means are of fewer runs.")
		b.Keys = append(b.Keys, figure.Series{Name: "after some runs ended", Colour: figure.Ink, Marks: figure.Dashed})
	}
	if series.AnyDiverged(g.Cells) {
		t.Notes = append(t.Notes, "A curve ends where the first of its runs diverged.")
	}
	if len(t.Rows) == 0 {
		t.Notes = append(t.Notes, "No run that is done or going has a curve; the site shows any other on its own page. "+
			"A built-in solver needs checkpoints, such as checkpoints=30; a program prints lines with a step key.")
	}
	return &Report{Table: t, Figure: b.Figure}
}

// drawCurve dashes the part that rests on fewer runs.
func drawCurve(c *series.Cell, m meanCurve) []figure.Series {
	line := figure.Series{Marks: figure.Line | figure.Band, Points: m.points}
	end, whole := math.NaN(), 0
	for i, p := range m.points {
		if end = p.X; whole == 0 || m.runs[i] >= m.runs[whole-1] {
			whole = i + 1
		}
	}
	if reason := c.Gap(); reason != "" {
		line.Gaps = []figure.Gap{{X: end, Reason: reason}}
	}
	if whole == len(m.points) {
		return []figure.Series{line}
	}
	line.Points = m.points[:whole]
	return []figure.Series{line, {Marks: figure.Dashed, Points: m.points[whole-1:]}}
}
