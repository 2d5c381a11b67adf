package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sweep/sweep/internal/plan/search"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

var importanceKind = kind{settings.Kind{
	Name: "importance", Usage: "say how much each parameter matters to the metric", Example: "--metric accuracy",
	Options: []settings.Option{metricOption, overOption, maximizeOption, minimizeOption},
}, request.importance}

const (
	mostImportances  = 100 // groups
	trialsForAnyName = 3
)

func (q request) importance(ctx context.Context) (*Report, error) {
	c, err := q.contests(ctx)
	if err != nil {
		return nil, err
	}
	g, over := c.Grid, c.Varying(c.over)
	groups := g.Group(g.Cells, c.groupBy)
	if len(over) == 0 || len(over) > search.MaxDimensions || len(groups) > mostImportances {
		return nil, usage.Errorf("importance takes 1 to %d axes that vary, in up to %d groups; choose them with --over and --where",
			search.MaxDimensions, mostImportances)
	}
	t := newTable("share of the variation of "+either(c.metrics)+" that each parameter takes part in", g, c.groupBy,
		table.Columns(table.Plain, "parameter"), table.Columns(table.Slope, "importance"), notesColumn)
	b := autoBoard(
		g,
		&figure.Figure{X: figure.Axis{Label: "parameter", Names: labels(over)}, Y: figure.Axis{Label: "importance"}},
		c.groupBy,
	)
	space := spaceOf(g, over)
	for _, cells := range groups {
		trials, reason, err := c.finalValues(ctx, cells)
		if err != nil {
			return nil, err
		}
		shares, said := weigh(space, trials, reason)
		dots := figure.Series{Marks: figure.Dots}
		for i, name := range over {
			t.Add(append(g.Key(cells[0], c.groupBy), name, shares[i], said)...)
			dots.Points = append(dots.Points, figure.XY{X: float64(i), Y: shares[i]})
		}
		b.add(cells[0], dots)
	}
	t.Notes = []string{"The shares are those of a model of the metric, over the whole ranges. A narrower range would matter less."}
	return &Report{Table: t, Figure: b.Figure}, context.Cause(ctx)
}

// spaceOf takes a search's own ranges, and for any other axis the values that it has had.
func spaceOf(g *series.Grid, axes []string) (space search.Space) {
	for _, axis := range axes {
		if at := slices.IndexFunc(g.Space(), func(d search.Dimension) bool { return d.Name == axis }); at >= 0 {
			space = append(space, g.Space()[at])
			continue
		}
		d := search.Dimension{Name: axis, Ordered: true}
		var numbers []float64
		for _, cells := range g.Group(g.Cells, []string{axis}) {
			x, numeric := value.Float(g.Coord(cells[0], axis))
			d.Choices = append(d.Choices, g.Coord(cells[0], axis))
			numbers = append(numbers, x)
			d.Ordered = d.Ordered && numeric
		}
		const fewValues = 20
		if d.Ordered && len(numbers) > fewValues {
			d = search.Dimension{Name: axis, From: slices.Min(numbers), To: slices.Max(numbers), Log: slices.Min(numbers) > 0 &&
				geometric(numbers)}
		}
		slices.SortFunc(d.Choices, value.Compare)
		space = append(space, d)
	}
	return space
}

// weigh withholds the shares where the trials cannot tell, with the reason.
func weigh(space search.Space, trials []search.Trial, reason string) (shares []float64, said []string) {
	if len(space) == 1 {
		return []float64{1}, nil
	}
	if needed := trialsForAnyName * (len(space) + 1); reason == "" && len(trials) < needed {
		reason = fmt.Sprintf("it needs %d trials, and has %d", needed, len(trials))
	}
	if reason == "" {
		shares, doubt := search.Importance(space, trials)
		if doubt <= search.MostDoubt {
			return shares, nil
		}
		reason = "the trials leave too much of the variation open; add trials, best with method: random"
	}
	return slices.Repeat([]float64{math.NaN()}, len(space)), []string{reason}
}

// finalValues returns the trials with their metric, or why they cannot stand for the whole space.
// A pruned trial counts as what finished trials came to from the same value at the same place.
func (c contests) finalValues(ctx context.Context, cells []*series.Cell) (trials []search.Trial, reason string, err error) {
	metric := series.MetricOf(cells[0], c.metrics)
	var finished, pruned []*series.Cell
	lacking := 0
	add := func(cell *series.Cell, y float64) {
		if value.Finite(y) {
			trials = append(trials, search.Trial{Values: c.Key(cell, c.Varying(c.over)), Loss: y})
		} else {
			lacking++
		}
	}
	for _, cell := range cells {
		switch mean, _ := wholeMean(cell, metric); {
		case cell.Pending > 0:
		case cell.Gap() == run.Pruned:
			pruned = append(pruned, cell)
		default:
			add(cell, mean)
			finished = append(finished, cell)
		}
	}

	if pruned != nil {
		var runs []int64
		for _, cell := range slices.Concat(finished, pruned) {
			runs = append(runs, cell.Run)
		}
		curves := make([][]float64, len(runs))
		err = c.Store().EachCurve(ctx, runs, metric.Name, store.ByStep, func(i int, curve store.Curve) { curves[i] = curve.Values })
		for i, cell := range pruned {
			add(cell, forecast(curves[len(finished)+i], curves[:len(finished)]))
		}
	}
	if series.AnyDiverged(cells) { // a search avoids such places, so even one may stand for much of a range
		reason = "trials diverged, so the metric has no finite variation over these ranges; narrow them, or leave those out with --where"
	} else if 10*lacking > len(cells) {
		reason = fmt.Sprintf("%s failed, or ended too early to foresee; narrow the ranges, or search without pruning",
			value.Count(lacking, "trial"))
	}
	return trials, reason, err
}

// forecast continues a curve along the line that leads from whole curves' values at its last point to their ends.
// It is NaN unless that line fits them closely.
func forecast(curve []float64, whole [][]float64) float64 {
	const fewest, leastFit = 4, 0.95
	var then, finally []float64
	for _, other := range whole {
		if len(curve) > 0 && len(other) >= len(curve) && value.Finite(other[len(curve)-1]+other[len(other)-1]) {
			then = append(then, other[len(curve)-1])
			finally = append(finally, other[len(other)-1])
		}
	}
	if len(then) < fewest {
		return math.NaN()
	}
	intercept, slope := stat.LinearRegression(then, finally, nil, false)
	if !(stat.RSquared(then, finally, nil, intercept, slope) >= leastFit) {
		return math.NaN()
	}
	return intercept + slope*curve[len(curve)-1]
}
