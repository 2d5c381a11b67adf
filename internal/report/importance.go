package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/plan/search"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

var importanceKind = kind{settings.Kind{
	Name: "importance", Usage: "say how much each parameter matters to the metric", Example: "--metric accuracy",
	Options: []settings.Option{metricOption, overOption, maximizeOption, minimizeOption},
}, request.importance}

const (
	leastSkill       = 0.3 // below which the model behind the shares is not believed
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
		shares, said := q.weigh(g, space, cells, c)
		dots := figure.Series{Marks: figure.Dots}
		for i, name := range over {
			t.Add(append(g.Key(cells[0], c.groupBy), name, shares[i], said)...)
			dots.Points = append(dots.Points, figure.XY{X: float64(i), Y: shares[i]})
		}
		b.add(cells[0], dots)
	}
	t.Notes = []string{"The shares are those of a model of the trials' ranks, over the whole ranges. A narrower range would matter less."}
	return &Report{Table: t, Figure: b.Figure}, context.Cause(ctx)
}

func (q request) weigh(g *series.Grid, space search.Space, cells []*series.Cell, c contests) (shares []float64, said []string) {
	var trials []search.Trial
	for _, cell := range cells {
		loss, _ := wholeMean(cell, series.MetricOf(cell, c.metrics))
		if q.On(maximizeOption) {
			loss = -loss
		}
		if math.IsNaN(loss) {
			loss = math.Inf(1)
		}
		if cell.Pending == 0 {
			trials = append(trials, search.Trial{Values: g.Key(cell, c.Varying(c.over)), Loss: loss})
		}
	}
	if needed := trialsForAnyName * (len(space) + 1); len(trials) < needed {
		return slices.Repeat([]float64{math.NaN()},
			len(space)), []string{fmt.Sprintf("it needs %d trials, and has %d", needed, len(trials))}
	}
	shares, skill := search.Importance(space, trials)
	if !(skill >= leastSkill) {
		said = []string{
			fmt.Sprintf(
				"do not believe these: the model predicts only %.0f%% of the variation between trials that it has not seen",
				100*max(0, skill),
			),
		}
	}
	return shares, said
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
