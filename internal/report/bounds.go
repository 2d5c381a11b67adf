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

// negligible is the share of the least risk below which a term is not drawn, lest it stretch the axis.
const negligible = 1e-3

func (q request) bounds(ctx context.Context) (*Report, error) {
	metrics := series.Metrics(q.sweep.Settings, "")
	g, err := series.Load(ctx, q.db, q.sweep, q.Where, slices.Concat(metrics, theoremTerms, []string{"bound"})...)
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
	if math.IsNaN(bound) {
		dominant = nil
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
		measured := x.means(cells, metricOf(cells[0], metrics))
		measured.Name = "measured"
		panel.Series = []figure.Series{measured}
		bound, floor := x.trace(cells, "bound"), math.Inf(1)
		var terms [][]figure.Point
		for _, name := range theoremTerms {
			terms = append(terms, x.trace(cells, name))
		}
		for k, p := range measured.Points {
			if math.IsNaN(bound[k].Y) {
				bound[k].Y, bound[k].Spread = terms[0][k].Y+terms[1][k].Y+terms[2][k].Y, 0
			}
			if p.Y > 0 {
				floor = min(floor, p.Y*negligible)
			}
		}
		for i, points := range append([][]figure.Point{bound}, terms...) {
			s := figure.Series{Name: append([]string{"bound"}, theoremTerms...)[i], Colour: i + 1, Marks: figure.Dashed}
			if x.Names != nil || len(cells) == 1 {
				s.Marks = figure.Dots
			} else if i == 0 {
				s.Marks = figure.Line
			}
			if s.Points = slices.DeleteFunc(points, func(p figure.Point) bool { return !(p.Y > 0) || i > 0 && p.Y < floor }); len(s.Points) > 0 {
				panel.Series = append(panel.Series, s)
			}
		}
	}
	return b.Figure
}
