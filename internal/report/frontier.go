package report

import (
	"cmp"
	"context"
	"fmt"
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

var (
	budgetOption = settings.Option{
		Name:  "budget",
		Takes: settings.Text,
		Doc:   "what a run costs, as an `EXPRESSION`; with step in it, or the name of --x, along curves",
	}
	sizeOption = settings.Option{Name: "over", Takes: settings.Quantity, Doc: "the `NAME` of the size to choose at each budget"}
)

var frontierKind = kind{
	settings.Kind{
		Name:    "frontier",
		Usage:   "fit the best metric and the best size against a budget",
		Example: "--budget '6*N*D' --over N",
		Options: []settings.Option{
			budgetOption,
			sizeOption,
			curveXOption,
			metricOption,
			byOption,
			bestOverOption,
			showOption,
			maximizeOption,
			minimizeOption,
		},
	},
	request.frontier,
}

func (q request) frontier(ctx context.Context) (*Report, error) {
	counter, err := q.curveX()
	if err != nil {
		return nil, err
	}
	f, err := q.FindFrontiers(ctx, series.FrontierOptions{
		Budget: q.Text(budgetOption), Over: q.Text(sizeOption), Metric: q.Text(metricOption), Where: q.Text(whereOption),
		By: q.List(byOption), BestOver: q.List(bestOverOption), Maximize: q.On(maximizeOption), Counter: counter,
	})
	if err != nil {
		return nil, err
	}
	shown, err := q.shownPanels([]string{"metric", "winner"}, 2)
	if err := cmp.Or(err, q.checkDirection([]names.Field{f.Metric})); err != nil {
		return nil, err
	}
	title := fmt.Sprintf("exponents of the best %s and the best %s against %s, with 95%% intervals",
		f.Metric.Name, f.Size.Name, q.Text(budgetOption))
	t := newTable(title, f.Grid, f.GroupBy, table.Columns(table.Plain, "term"),
		table.Columns(table.Slope, "estimate", "low", "high"), table.Optional(table.Slope, "predicted"), notesColumn)
	b := newBoard(f.Grid, &figure.Figure{}, nil, f.GroupBy)
	if width := q.Number(widthOption); width > 0 && width <= widestColumn {
		b.Columns = 1
	}
	b.x = figure.Axis{Label: q.Text(budgetOption), Log: true}
	if len(f.Frontiers) == 1 {
		b.Keys = []figure.Series{
			{Name: "runs", Colour: figure.Ink, Marks: figure.Dots},
			{Name: "best at each budget", Marks: figure.Dots | figure.Line},
		}
	}
	for _, each := range f.Frontiers {
		add := func(term string, of names.Field, samples []fit.Sample, e fit.Estimate, predicted float64) {
			t.Add(append(f.Key(each.Cells[0], f.GroupBy), term, e.Value, e.Low(), e.High(), predicted, notes.Texts(each.Notes))...)
			if !slices.Contains(shown, term) {
				return
			}
			b.y = figure.Axis{Label: fieldLabel(of), Log: true}
			b.add(each.Cells[0], frontierSeries(each, term, samples, e.Value, len(f.Frontiers) == 1)...)
			b.noteExponent(each.Cells[0], e.Value)
		}
		add("metric", f.Metric, each.Metrics, each.Metric, each.Predicted.Metric)
		add("winner", f.Size, each.Winners, each.Winner, each.Predicted.Winner)
	}
	return &Report{Table: t, Figure: b.Figure}, nil
}

// frontierSeries colours the winners, among the runs if those would not hide other groups.
func frontierSeries(f *series.Frontier, term string, best []fit.Sample, slope float64, withRuns bool) []figure.Series {
	all := []figure.Series{{Marks: figure.Dots}}
	for _, s := range best {
		all[0].Points = append(all[0].Points, figure.XY{X: s.X, Y: s.Mean()})
	}
	if !math.IsNaN(slope) {
		all = append(all, figure.Series{Marks: figure.Line, Points: powerLine(best, slope, 0)})
	}
	if withRuns {
		runs := figure.Series{Marks: figure.Dots, Colour: figure.Ink}
		for _, s := range f.Spent {
			runs.Points = append(runs.Points, figure.XY{X: s.Budget, Y: map[string]float64{"metric": s.Metric, "winner": s.Size}[term]})
		}
		all = append([]figure.Series{runs}, all...)
	}
	return all
}
