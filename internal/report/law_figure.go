package report

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/report/law"
	"github.com/sweep/sweep/internal/report/series"
)

// A lawBoard has a panel for each variable, and one for the residuals. With several variables it has two for their budget.
type lawBoard struct {
	*board
	*series.Laws
	variables []string
	metric    figure.Axis
	shown     []string
}

func drawLaws(laws *series.Laws, shown []string) *figure.Figure {
	f := &figure.Figure{Keys: []figure.Series{{Name: "fitted law", Colour: figure.Ink, Marks: figure.Line}}}
	b := lawBoard{
		newBoard(laws.Grid, f, nil, laws.GroupBy),
		laws,
		labels(names.Bare(laws.X...)),
		figure.Axis{Label: fieldLabel(laws.Fitted), Log: true},
		shown,
	}
	for _, fitted := range laws.Laws {
		if fitted.Fit == nil {
			continue
		}
		for k := 0; k < len(laws.X) && slices.Contains(shown, "fit"); k++ {
			b.drawVariable(fitted, k)
		}
		if slices.Contains(shown, "residuals") {
			b.drawResiduals(fitted)
		}
		if len(laws.X) > 1 && fitted.Form.Shape == law.Additive && !math.IsNaN(fitted.Share(0)) {
			b.drawBudget(fitted)
		}
	}
	return f
}

// trace samples a function evenly on a log scale, over the range of some points.
func trace(over []figure.XY, y func(x float64) float64) (points []figure.XY) {
	low, high := math.Inf(1), 0.0
	for _, p := range over {
		low, high = min(low, p.X), max(high, p.X)
	}
	for _, x := range floats.LogSpan(make([]float64, 60), low, high) {
		points = append(points, figure.XY{X: x, Y: y(x)})
	}
	return points
}

// drawVariable moves each point along the law to where the other variables are largest, so that all should lie on one curve.
func (b lawBoard) drawVariable(fitted *series.Law, k int) {
	place := slices.Clone(fitted.Points[0].X)
	for _, p := range fitted.Points {
		for j, x := range p.X {
			place[j] = max(place[j], x)
		}
	}
	own := func(x float64) float64 {
		place[k] = x
		return fitted.At(place)
	}
	dots := figure.Series{Marks: figure.Dots}
	for _, p := range fitted.Points {
		moved := own(p.X[k]) / fitted.At(p.X)
		dots.Points = append(dots.Points, figure.XY{X: p.X[k], Y: p.Mean() * moved, Spread: p.StandardError() * moved})
	}
	for _, c := range fitted.Unused {
		markGap(&dots, c.Level(b.X[k]), c)
	}
	b.x = figure.Axis{Label: b.variables[k], Log: true}
	b.y = b.metric
	b.add(fitted.Cells[0], dots, b.curve(trace(dots.Points, own)))
	if len(b.variables) > 1 {
		b.Title = "Each variable at the largest of the others"
	}
	if k < len(fitted.Exponents) {
		b.noteExponent(fitted.Cells[0], fitted.Exponents[k])
	}
}

// curve is in ink where one colour of dots would hide it.
func (b lawBoard) curve(points []figure.XY) figure.Series {
	line := figure.Series{Marks: figure.Line, Points: points}
	if len(b.Laws.Laws) == 1 {
		line.Colour = figure.Ink
	}
	return line
}

func budgetOf(p law.Observation) float64 { return floats.Prod(p.X) }

func (b lawBoard) budgetAxis() figure.Axis {
	return figure.Axis{Label: strings.Join(b.variables, "·"), Log: true}
}

func (b lawBoard) drawResiduals(fitted *series.Law) {
	dots := figure.Series{Marks: figure.Dots}
	for i, residual := range fitted.Residuals() {
		p := fitted.Points[i]
		dots.Points = append(
			dots.Points,
			figure.XY{X: budgetOf(p), Y: 100 * math.Expm1(residual), Spread: 100 * p.StandardError() / p.Mean()},
		)
	}
	b.x = b.budgetAxis()
	b.y = figure.Axis{Label: "residual (%)"}
	b.add(fitted.Cells[0], dots, b.curve(trace(dots.Points, func(float64) float64 { return 0 })))
}

func (b lawBoard) drawBudget(fitted *series.Law) {
	first := fitted.Cells[0]
	dots := figure.Series{Marks: figure.Dots}
	for _, p := range fitted.Points {
		dots.Points = append(dots.Points, figure.XY{X: budgetOf(p), Y: p.Mean()})
	}
	b.x, b.y = b.budgetAxis(), b.metric
	if slices.Contains(b.shown, "budget") {
		b.add(first, dots, b.curve(trace(dots.Points, func(budget float64) float64 { return fitted.At(fitted.Split(budget)) })))
		b.panel(first).Title = "The best for a budget"
	}
	if !slices.Contains(b.shown, "split") {
		return
	}
	for k, name := range b.variables[:len(b.variables)-1] { // the last follows from the others
		tried := figure.Series{Marks: figure.Dots, Points: slices.Clone(dots.Points)}
		for i, p := range fitted.Points {
			tried.Points[i].Y = p.X[k]
		}
		b.y = figure.Axis{Label: name, Log: true}
		b.add(first, tried, b.curve(trace(dots.Points, func(budget float64) float64 { return fitted.Split(budget)[k] })))
		b.panel(first).Title = "The best split of a budget"
	}
}
