package report

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
)

var overOption = settings.Option{
	Name:  "over",
	Takes: settings.Axes,
	Doc:   "the `AXES` to choose among (default: all that do not define the problem)",
}

var topOption = settings.Option{Name: "top", Takes: settings.Count, Doc: "list the best `COUNT` settings of each group"}

var bestKind = kind{settings.Kind{
	Name: "best", Usage: "find the settings with the best mean", Example: "--over schedule",
	Options: []settings.Option{metricOption, overOption, topOption, maximizeOption, minimizeOption},
}, request.best}

const searchSawAll = "The search itself saw all the seeds, so a little of its luck remains; for a final figure, " +
	"run the winners on new seeds"

// contests are a sweep's cells, with the axes to choose among and those that part the groups.
type contests struct {
	*series.Grid
	metrics       []names.Field
	over, groupBy []string
}

func (q request) contests(ctx context.Context) (c contests, err error) {
	if c.over, err = q.FindAxes("over", q.List(overOption)...); err != nil {
		return c, err
	}
	if c.Grid, c.metrics, err = q.loadTrials(ctx); err != nil {
		return c, err
	}
	c.over = append(c.over, q.Sweep.Settings.Searched()...)
	if len(c.over) == 0 {
		c.over = c.MethodAxes()
	}
	c.groupBy = c.Beside(c.over...)
	c.over = series.Without(c.Axes, c.groupBy...)
	return c, nil
}

func (q request) best(ctx context.Context) (*Report, error) {
	c, err := q.contests(ctx)
	if err != nil {
		return nil, err
	}
	if err := q.checkDirection(c.metrics); err != nil {
		return nil, err
	}
	g := c.Grid
	metrics := c.metrics
	over := c.over
	groupBy := c.groupBy
	extreme := "least"
	if q.On(maximizeOption) {
		extreme = "largest"
	}
	title := fmt.Sprintf("%s mean of %s", extreme, either(metrics))
	if len(over) > 0 {
		title += " over " + strings.Join(over, ", ")
	}
	t := newTable(title, g, slices.Concat(groupBy, over), table.Columns(table.Measured, "mean", "standard_error"),
		[]table.Column{{Name: "held_out", Style: table.Measured, Optional: true}},
		table.Optional(table.Plain, "rank"), table.Optional(table.ID, "run_id"), notesColumn)
	var listed []*series.Cell // behind each row
	for i := range over {
		t.Columns[len(groupBy)+i].Style = table.Plain
	}
	var winners []*series.Cell
	barred := map[*series.Cell]bool{}
	for _, cells := range g.Group(g.Cells, groupBy) {
		metric := series.MetricOf(cells[0], metrics)
		if i := slices.IndexFunc(cells, func(c *series.Cell) bool { return series.MetricOf(c, metrics) != metric }); i >= 0 {
			return nil, usage.Errorf("choosing over %s would set %s against %s; narrow --over, or give --metric",
				strings.Join(over, ", "), metric.Name, series.MetricOf(cells[i], metrics).Name)
		}
		contest := series.Best(cells, metric, q.On(maximizeOption))
		t.Add(append(g.Key(cells[0], groupBy), winnerRow(g, contest, over)...)...)
		listed = append(listed, contest.Winner)
		if top := int(q.Number(topOption)); top > 0 && contest.Winner != nil {
			t.Rows[len(t.Rows)-1][len(t.Columns)-3] = 1
			for i, rival := range contest.RunnersUp(top-1, q.On(maximizeOption)) {
				mean, standardError := rival.Mean(metric)
				t.Add(slices.Concat(g.Key(rival, groupBy), g.Key(rival, over),
					[]any{mean, standardError, nil, i + 2, nil, remarks(rival)})...)
				listed = append(listed, rival)
			}
		}
		maps.Copy(barred, contest.Barred)
		if contest.Winner != nil && len(cells) > 1 {
			winners = append(winners, contest.Winner)
		}
	}
	if err := addRunIDs(ctx, g, t, listed); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(g.Cells, func(c *series.Cell) bool { return !c.Exact }) {
		t.Notes = []string{
			"The winner's mean includes its luck. With replicates, held_out chooses on one half of the seeds and measures on the other.",
		}
	}
	if q.Sweep.Settings.Search != nil && slices.ContainsFunc(winners, func(c *series.Cell) bool { return c.Runs() > 1 }) {
		t.Notes = append(t.Notes, searchSawAll+".")
	}

	sampled := sampledAxes(g)
	if len(sampled) == 0 {
		return &Report{Table: t, Figure: q.favouring(q.drawBest(g, groupBy, over, metrics, barred))}, nil
	}
	if len(t.Rows) == len(g.Cells) && len(series.Without(sampled, over...)) < len(sampled) && len(t.Rows) > 1 {
		t.Notes = append(
			t.Notes,
			"No setting has a rival, since the sample draws its axes together; to choose among the draws, give --over "+strings.Join(
				sampled,
				",",
			)+".",
		)
	}
	return &Report{Table: t, Figure: q.favouring(drawScatter(g, [][]names.Field{metrics}, winners))}, nil
}

// addRunIDs fills in the id of the first run behind each row.
func addRunIDs(ctx context.Context, g *series.Grid, t *table.Table, listed []*series.Cell) error {
	tasks, err := g.Tasks(ctx, slices.DeleteFunc(slices.Clone(listed), func(c *series.Cell) bool { return c == nil }))
	for row := 0; row < len(listed) && err == nil; row++ {
		if listed[row] != nil {
			t.Rows[row][len(t.Columns)-2] = tasks[0].RunID
			tasks = tasks[1:]
		}
	}
	return err
}

func winnerRow(g *series.Grid, contest series.Contest, over []string) []any {
	winner := contest.Winner
	heldOut := contest.HeldOut
	if winner == nil && slices.ContainsFunc(contest.Cells, func(c *series.Cell) bool { return c.Infeasible }) {
		return append(make([]any, len(over)+5), []string{notes.NoneFeasible.String()})
	}
	if winner == nil {
		return append(make([]any, len(over)+5), append(remarks(contest.Cells...), notes.NoWinner.String()))
	}
	var said []notes.Note
	for _, edge := range g.Edges(contest, over) {
		said = append(said, edge)
	}
	said = slices.Concat(said, series.Missing(contest.Cells...), contest.PassedOver(), g.Unspent(contest.Cells),
		g.Untried(contest), series.Caveats(winner))
	mean, standardError := winner.Mean(contest.Metric)
	honest := heldOut.Mean()
	if len(heldOut.Values) < 2 {
		honest = math.NaN()
	}
	return append(g.Key(winner, over), mean, standardError, honest, nil, nil, notes.Texts(said))
}

// drawBest shows how sharp each optimum is: the metric along one of the axes, at the best of the others.
func (q request) drawBest(g *series.Grid, groupBy, over []string, metrics []names.Field, barred map[*series.Cell]bool) *figure.Figure {
	along, most := "", 0
	for _, axis := range over {
		if values := len(g.Group(g.Cells, []string{axis})); values >= most {
			along, most = axis, values
		}
	}
	x := newRuler(g, along)
	b := autoBoard(g, &figure.Figure{X: x.Axis, Y: figure.Axis{Label: fieldLabel(metrics...), Log: !q.On(maximizeOption)}}, groupBy)
	if others := series.Without(over, g.Sweep.Settings.WithZipped(along)...); len(others) > 0 {
		b.Title = "At the best " + label(others...)
	}
	for _, cells := range g.Group(g.Cells, groupBy) {
		metric := series.MetricOf(cells[0], metrics)
		var shown []*series.Cell
		for _, rivals := range g.Group(cells, []string{along}) {
			whole := slices.DeleteFunc(slices.Clone(rivals), func(c *series.Cell) bool { return barred[c] })
			if winner := series.Best(whole, metric, q.On(maximizeOption)).Winner; winner != nil {
				shown = append(shown, winner)
			} else {
				shown = append(shown, rivals[max(0, slices.IndexFunc(rivals, func(c *series.Cell) bool { return c.Diverged > 0 }))])
			}
		}
		b.add(cells[0], x.means(shown, metric))
	}
	return b.Figure
}

// favouring keeps the best values of a figure in view.
func (q request) favouring(f *figure.Figure) *figure.Figure {
	f.HighIsGood = q.On(maximizeOption)
	return f
}
