package report

import (
	"fmt"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/value"
)

// mostDraws keeps a figure small. The first draws of a sample are a fair part of it.
const mostDraws = 1000

func sampledAxes(g *series.Grid) []string {
	return slices.DeleteFunc(g.Varying(g.Axes), func(axis string) bool {
		_, sampled := g.Sweep.Settings.Sampled[axis]
		return !sampled && !slices.Contains(g.Sweep.Settings.Searched(), axis)
	})
}

// drawScatter shows each view of a sample against each sampled axis, and marks the winners, if there are any.
// No line joins the dots, since neighbours on one axis differ on the others.
func drawScatter(g *series.Grid, views [][]names.Field, winners []*series.Cell) *figure.Figure {
	others := series.Without(g.Axes, sampledAxes(g)...)
	b := autoBoard(g, &figure.Figure{}, others)
	groups := g.Group(g.Cells, others)
	if len(groups) == 0 {
		return b.Figure
	}
	for i, cells := range groups {
		if len(cells) > mostDraws {
			groups[i] = cells[:mostDraws]
			b.Title = fmt.Sprintf("The first %s of the sample", value.Count(mostDraws, "point"))
		}
	}
	for _, metrics := range views {
		for _, axis := range sampledAxes(g) {
			x := newRuler(g, axis)
			b.x, b.y = x.Axis, metricAxis(g, metrics)
			for _, cells := range groups {
				allowed := slices.DeleteFunc(slices.Clone(cells), func(c *series.Cell) bool { return c.Infeasible })
				dots := x.means(allowed, series.MetricOf(cells[0], metrics))
				dots.Marks = figure.Dots
				for _, c := range cells {
					if c.Infeasible {
						dots.Gaps = append(dots.Gaps, figure.Gap{X: x.place(c), Reason: series.Forbidden})
					}
				}
				b.add(cells[0], dots)
			}
			for _, c := range winners {
				panel := b.panel(c)
				panel.Series = append(panel.Series, figure.Series{
					Name: "best", Colour: figure.Ink, Marks: figure.Ring, Points: x.trace([]*series.Cell{c}, series.MetricOf(c, metrics)),
				})
			}
		}
	}
	return b.Figure
}
