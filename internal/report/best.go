package report

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/figure"
	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/usage"
)

func (q request) best(ctx context.Context) (*Report, error) {
	over, err := series.FindAxes(q.sweep.Settings, "over", q.Over...)
	if err != nil {
		return nil, err
	}
	g, metrics, err := q.load(ctx)
	if err != nil {
		return nil, err
	}
	if len(over) == 0 {
		over = g.Varying(beside(g, series.ProblemAxes(q.sweep.Settings)...))
	}
	groupBy := beside(g, over...)
	over = series.Without(g.Axes, groupBy...)
	title := fmt.Sprintf("%s mean of %s", map[bool]string{false: "least", true: "largest"}[q.Maximize], strings.Join(metrics, " or "))
	if len(over) > 0 {
		title += " over " + strings.Join(over, ", ")
	}
	t := newTable(title, slices.Concat(groupBy, over), table.Columns(table.Measured, "mean", "standard_error", "held_out"), notesColumn)
	for i := range over {
		t.Columns[len(groupBy)+i].Style = table.Plain
	}
	var winners []*series.Cell
	barred := map[*series.Cell]bool{}
	for _, cells := range g.Group(g.Cells, groupBy) {
		metric := metricOf(cells[0], metrics)
		if i := slices.IndexFunc(cells, func(c *series.Cell) bool { return metricOf(c, metrics) != metric }); i >= 0 {
			return nil, usage.Errorf("choosing over %s would set %s against %s; narrow --over, or give --metric", strings.Join(over, ", "), metric, metricOf(cells[i], metrics))
		}
		contest := g.Best(cells, metric, q.Maximize)
		t.Add(append(g.Key(cells[0], groupBy), winnerRow(g, cells, contest, over, metric)...)...)
		maps.Copy(barred, contest.Barred)
		if contest.Winner != nil && len(cells) > 1 {
			winners = append(winners, contest.Winner)
		}
	}
	t.Notes = []string{"The winner's mean includes its luck. held_out chooses on one half of the seeds and measures on the other."}
	if !q.Maximize && !slices.ContainsFunc(q.sweep.Settings.Fits, func(f settings.Fit) bool { return slices.Contains(metrics, f.Metric) }) {
		t.Notes = append(t.Notes, "If larger is better, add --maximize.")
	}
	sampled := sampledAxes(g)
	if len(sampled) == 0 {
		return &Report{Table: t, Figure: q.drawBest(g, groupBy, over, metrics, barred)}, nil
	}
	if len(t.Rows) == len(g.Cells) && len(series.Without(sampled, over...)) < len(sampled) && len(t.Rows) > 1 {
		t.Notes = append(t.Notes, "No setting has a rival, since the sample draws its axes together; to choose among the draws, give --over "+strings.Join(sampled, ",")+".")
	}
	return &Report{Table: t, Figure: drawScatter(g, [][]string{metrics}, winners)}, nil
}

func winnerRow(g *series.Grid, cells []*series.Cell, contest series.Contest, over []string, metric string) []any {
	winner, heldOut := contest.Winner, contest.HeldOut
	if winner == nil {
		return append(make([]any, len(over)+3), append(remarks(cells...), "no setting has a result"))
	}
	notes := series.Missing(cells...)
	if series.AnyDiverged(cells) {
		notes = append(notes, series.DivergedNote)
	}
	if len(contest.Barred) > 0 {
		notes = append(notes, series.BarredNote)
	}
	mean, standardError := g.Mean(winner, metric)
	honest := heldOut.Mean()
	if len(heldOut.Values) < 2 && !heldOut.Exact {
		honest = math.NaN()
	}
	return append(g.Key(winner, over), mean, standardError, honest, append(notes, series.Caveats(winner)...))
}

// drawBest shows how sharp each optimum is: the metric along one of the axes, at the best of the others.
func (q request) drawBest(g *series.Grid, groupBy, over, metrics []string, barred map[*series.Cell]bool) *figure.Figure {
	along, most := "", 0
	for _, axis := range over {
		if values := len(g.Group(g.Cells, []string{axis})); values >= most {
			along, most = axis, values
		}
	}
	x := newRuler(g, along)
	b := autoBoard(g, &figure.Figure{X: x.Axis, Y: figure.Axis{Label: label(metrics...), Log: !q.Maximize}}, groupBy)
	if others := series.Without(over, g.Sweep.Settings.WithZipped(along)...); len(others) > 0 {
		b.Title = "At the best " + label(others...)
	}
	for _, cells := range g.Group(g.Cells, groupBy) {
		metric := metricOf(cells[0], metrics)
		var shown []*series.Cell
		for _, rivals := range g.Group(cells, []string{along}) {
			rivals = slices.DeleteFunc(rivals, func(c *series.Cell) bool { return barred[c] })
			if winner := g.Best(rivals, metric, q.Maximize).Winner; winner != nil {
				shown = append(shown, winner)
			} else if i := slices.IndexFunc(rivals, func(c *series.Cell) bool { return c.Diverged > 0 }); i >= 0 {
				shown = append(shown, rivals[i])
			}
		}
		b.add(cells[0], x.means(shown, metric))
	}
	return b.Figure
}
