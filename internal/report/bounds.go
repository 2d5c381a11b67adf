package report

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/figure"
	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/value"
)

// theoremTerms add up to the bound of sgd and exact. Solver descent has the one metric "bound".
var theoremTerms = []string{"bound_approx", "bound_sample", "bound_batch"}

func (q request) bounds(ctx context.Context) (*Report, error) {
	metrics := series.Metrics(q.sweep.Settings, "")
	g, err := series.Load(ctx, q.db, q.sweep, slices.Concat(metrics, theoremTerms, []string{"bound"})...)
	if err != nil {
		return nil, err
	}
	var terms []string
	var dominant []table.Column
	if slices.Contains(metrics, "excess_risk") {
		terms, dominant = theoremTerms, table.Columns(table.Plain, "dominant")
	}
	t := newTable(strings.Join(metrics, " or ")+" beside the bound", g.Axes,
		table.Columns(table.Measured, slices.Concat(metrics, []string{"standard_error"}, terms, []string{"bound", "ratio"})...), dominant, notesColumn)
	for _, c := range g.Cells {
		t.Add(append(g.Key(c, g.Axes), boundRow(g, c, metrics, terms)...)...)
	}
	if terms != nil {
		t.Notes = []string{"The bound is the sum of the three terms, and holds up to a constant: look for a ratio that stays level."}
	}
	return &Report{Table: t, Figure: drawBounds(g, metrics)}, nil
}

func boundRow(g *series.Grid, c *series.Cell, metrics, terms []string) (row []any) {
	mean, standardError := meanOf(g, c, metricOf(c, metrics))
	row = append(make([]any, len(metrics)), standardError)
	row[slices.Index(metrics, metricOf(c, metrics))] = mean
	var dominant any
	var sum, largest float64
	for _, term := range terms {
		size := g.Level(c, term)
		if row, sum = append(row, size), sum+size; size > largest {
			dominant, largest = strings.TrimPrefix(term, "bound_"), size
		}
	}
	bound, notes := g.Level(c, "bound"), remarks(c)
	if math.IsNaN(bound) && terms != nil {
		bound = sum
	}
	measured, known := value.Float(mean)
	if !known {
		measured = math.NaN()
	} else if math.IsNaN(bound) {
		notes = append(notes, "these runs record no bound")
	}
	if row = append(row, bound, measured/bound); terms != nil {
		row = append(row, dominant)
	}
	return append(row, notes)
}

func drawBounds(g *series.Grid, metrics []string) *figure.Figure {
	x := newRuler(g, mainAxis(g))
	groupBy := beside(g, x.axis)
	b := newBoard(g, &figure.Figure{X: x.Axis, Y: figure.Axis{Label: label(metrics...), Log: true}}, groupBy, nil)
	for _, cells := range g.Group(g.Cells, groupBy) {
		panel := b.panel(cells[0])
		panel.Series = []figure.Series{{Name: "measured", Marks: x.marks(), Points: x.trace(cells, metricOf(cells[0], metrics))}}
		for i, name := range append([]string{"bound"}, theoremTerms...) {
			s := figure.Series{Name: name, Colour: i + 1, Marks: figure.Dashed, Points: x.trace(cells, name)}
			if x.Names != nil || len(cells) == 1 {
				s.Marks = figure.Dots
			}
			// A term that has underflowed to 0 must not cost the panel its logarithmic axis.
			if s.Points = slices.DeleteFunc(s.Points, func(p figure.Point) bool { return !(p.Y > 0) }); len(s.Points) > 0 {
				panel.Series = append(panel.Series, s)
			}
		}
	}
	return b.Figure
}
