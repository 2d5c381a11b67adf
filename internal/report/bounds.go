package report

import (
	"context"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

var boundsKind = kind{settings.Kind{
	Name: "bounds", Usage: "set each result beside its solver's bound", Example: "--format csv",
}, request.bounds}

// negligible is the share of the least risk below which a term is not drawn, lest it stretch the axis.
const negligible = 1e-3

// A boundTable holds what the solvers' bounds come to in each cell.
type boundTable struct {
	*series.Grid
	metrics []names.Field
	wholes  []names.Field // the metrics that hold a whole bound
	terms   []solver.BoundTerm
	sizes   map[*series.Cell][]float64 // of the terms, with their factors
}

func termField(term solver.BoundTerm) names.Field {
	return names.Field{Source: names.Metric, Name: term.Metric}
}

func (q request) bounds(ctx context.Context) (*Report, error) {
	// Any program can print a metric of this name.
	b := boundTable{metrics: q.MainMetrics(), wholes: names.Of(names.Metric, "bound")}
	var fields []names.Field
	var remarks []string
	for _, bound := range q.Declared.Bounds {
		if bound.Metric != "" {
			b.wholes = append(b.wholes, names.Of(names.Metric, bound.Metric)...)
		}
		for _, term := range bound.Terms {
			if !slices.Contains(b.terms, term) {
				b.terms = append(b.terms, term)
				fields = append(fields, termField(term))
			}
		}
		if bound.Remark != "" && !slices.Contains(remarks, bound.Remark) {
			remarks = append(remarks, bound.Remark)
		}
	}
	var err error
	if b.Grid, err = q.LoadWinners(ctx, q.Text(whereOption), slices.Concat(b.metrics, b.wholes, fields)...); err != nil {
		return nil, err
	}
	if b.terms == nil && len(q.Names.Metrics) > 0 && q.Declared.External && !slices.Contains(q.Names.Metrics, "bound") {
		return nil, usage.Errorf("these runs have no bound; a program can report one as the metric bound")
	}
	if err := b.weighTerms(ctx); err != nil {
		return nil, err
	}
	var dominant []table.Column
	if b.terms != nil {
		dominant = table.Columns(table.Plain, "dominant")
	}
	measured := slices.Concat(names.Bare(b.metrics...), []string{"standard_error"}, names.Bare(fields...), []string{"bound", "ratio"})
	t := newTable(either(b.metrics)+" beside the bound", b.Grid, b.Axes, table.Columns(table.Measured, measured...), dominant, notesColumn)
	for _, c := range b.Cells {
		t.Add(append(b.Key(c, b.Axes), b.row(c)...)...)
	}
	t.Notes = remarks
	return &Report{Table: t, Figure: b.draw()}, nil
}

// weighTerms multiplies each term by its factor, in the cells that have the factor's parameters.
func (b *boundTable) weighTerms(ctx context.Context) error {
	b.sizes = map[*series.Cell][]float64{}
	for _, term := range b.terms {
		factor, err := b.ParseSetting("factor", term.Factor)
		factors := make([]any, len(b.Cells))
		if err == nil {
			if factors, err = b.Evaluate(ctx, factor, b.Cells); err != nil {
				return err
			}
		}
		for i, c := range b.Cells {
			size := c.Level(termField(term))
			if x, numeric := value.Float(factors[i]); numeric && !math.IsNaN(x) {
				size *= x
			}
			b.sizes[c] = append(b.sizes[c], size)
		}
	}
	return nil
}

// whole returns a cell's bound, or NaN.
func (b *boundTable) whole(c *series.Cell) float64 {
	for _, field := range b.wholes {
		if bound := c.Level(field); !math.IsNaN(bound) {
			return bound
		}
	}
	if b.terms == nil {
		return math.NaN()
	}
	var sum float64
	for _, size := range b.sizes[c] {
		sum += size
	}
	return sum
}

func (b *boundTable) row(c *series.Cell) []any {
	metric := series.MetricOf(c, b.metrics)
	mean, standardError := meanOf(c, metric)
	row := append(make([]any, len(b.metrics)), standardError)
	row[slices.Index(b.metrics, metric)] = mean
	for _, size := range b.sizes[c] {
		row = append(row, size)
	}
	bound, said := b.whole(c), remarks(c)
	measured, _ := c.Mean(metric)
	if math.IsNaN(bound) && !math.IsNaN(measured) {
		said = append(said, notes.NoBound.String())
	}
	row = append(row, bound, measured/bound)
	if b.terms != nil {
		var dominant any
		if largest := slices.Index(b.sizes[c], slices.Max(b.sizes[c])); largest >= 0 {
			dominant = b.terms[largest].Name
		}
		row = append(row, dominant)
	}
	return append(row, said)
}

func (b *boundTable) draw() *figure.Figure {
	x := newRuler(b.Grid, mainAxis(b.Grid))
	groupBy := b.Beside(x.axis)
	board := newBoard(b.Grid, &figure.Figure{X: x.Axis, Y: figure.Axis{Label: fieldLabel(b.metrics...), Log: true}}, groupBy, nil)
	for _, cells := range b.Group(b.Cells, groupBy) {
		panel := board.panel(cells[0])
		measured := x.means(cells, series.MetricOf(cells[0], b.metrics))
		measured.Name = "measured"
		panel.Series = []figure.Series{measured}
		floor := math.Inf(1)
		for _, p := range measured.Points {
			if p.Y > 0 {
				floor = min(floor, p.Y*negligible)
			}
		}
		add := func(s figure.Series, least float64, size func(*series.Cell) float64) {
			if x.Names != nil || len(cells) == 1 {
				s.Marks = figure.Dots
			}
			s.Points = x.points(cells, func(c *series.Cell) (float64, float64) { return size(c), 0 })
			s.Points = slices.DeleteFunc(s.Points, func(p figure.XY) bool { return !(p.Y > least) })
			if len(s.Points) > 0 {
				panel.Series = append(panel.Series, s)
			}
		}
		add(figure.Series{Name: "bound", Colour: 1, Marks: figure.Line}, 0, b.whole)
		for i, term := range b.terms {
			add(
				figure.Series{Name: term.Metric, Colour: i + 2, Marks: figure.Dashed},
				floor,
				func(c *series.Cell) float64 { return b.sizes[c][i] },
			)
		}
	}
	return board.Figure
}
