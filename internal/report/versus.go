package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
)

var (
	methodOption   = settings.Option{Name: "over", Takes: settings.Axis, Doc: "the `AXIS` whose values are compared"}
	baselineOption = settings.Option{
		Name:  "baseline",
		Takes: settings.Text,
		Doc:   "the `VALUE` that the others are compared with (default: the first)",
	}
)

var versusKind = kind{settings.Kind{
	Name: "versus", Usage: "compare methods with a baseline, paired by seed", Example: "--over optimizer --baseline sgd --best-over lr",
	Options: []settings.Option{methodOption, baselineOption, metricOption, bestOverOption, maximizeOption, minimizeOption},
}, request.versus}

// A comparison sets each value of an axis against its baseline.
type comparison struct {
	request
	grid           *series.Grid
	metrics        []names.Field
	axis           string
	tuned, groupBy []string
	baseline       any
}

func (q request) readComparison(ctx context.Context) (c comparison, err error) {
	c.request = q
	if q.Text(methodOption) == "" {
		return c, usage.Errorf("name the axis to compare, as in --over optimizer --baseline sgd")
	}
	axes, overErr := q.FindAxes("over", q.Text(methodOption))
	c.tuned, err = q.FindAxes("best-over", q.List(bestOverOption)...)
	if err := cmp.Or(overErr, err); err != nil {
		return c, err
	}
	c.axis = axes[0]
	if slices.Contains(slices.Concat(c.tuned, q.Sweep.Settings.Searched()), c.axis) {
		return c, usage.Errorf("%s is compared, so it cannot be tuned too", c.axis)
	}
	if c.grid, c.metrics, err = q.load(ctx); err != nil {
		return c, err
	}
	c.groupBy = c.grid.Beside(append(slices.Clip(c.tuned), c.axis)...)
	var values []string
	found := false
	written := q.Text(baselineOption)
	number, _ := value.ParseNumber(written)
	for _, cells := range c.grid.Group(c.grid.Cells, []string{c.axis}) {
		v := c.grid.Coord(cells[0], c.axis)
		values = append(values, value.Text(v))
		if !found && (written == "" || written == value.Text(v) || number != nil && value.Compare(number, v) == 0) {
			c.baseline = v
			found = true
		}
	}
	if !found {
		return c, usage.Errorf("%s is never %q%s", c.axis, written, suggest.Hint(written, values))
	}
	return c, nil
}

func (q request) versus(ctx context.Context) (*Report, error) {
	c, err := q.readComparison(ctx)
	if err != nil {
		return nil, err
	}
	g := c.grid
	title := fmt.Sprintf("%s less that of %s = %s, paired by seed, with 95%% intervals", either(c.metrics), c.axis, value.Text(c.baseline))
	t := newTable(title, g, append(slices.Clip(c.groupBy), c.axis), table.Columns(table.Plain, "seeds"),
		table.Columns(table.Estimate, "mean", "baseline", "difference", "low",
			"high"), []table.Column{{Name: "better", Bold: true}}, notesColumn)
	t.Columns[len(c.groupBy)].Style = table.Plain
	x := newRuler(g, c.axis)
	b := autoBoard(g, &figure.Figure{X: x.Axis, Y: figure.Axis{Label: "difference in " + fieldLabel(c.metrics...)}}, c.groupBy)
	b.Keys = []figure.Series{{Name: "bars: 95% intervals", Colour: figure.Ink, Marks: figure.Dots}}
	groups := g.Group(g.Cells, c.groupBy)
	for k, cells := range groups {
		shift := 0.0
		if x.Names != nil { // so that no group's bars hide another's
			shift = 0.3 * (float64(k) - float64(len(groups)-1)/2) / float64(len(groups))
		}
		methods := g.Group(cells, []string{c.axis})
		at := slices.IndexFunc(methods, func(m []*series.Cell) bool { return value.JSON(g.Coord(m[0], c.axis)) == value.JSON(c.baseline) })
		if at < 0 {
			return nil, usage.Errorf("no run at %s has the baseline; name the axes that differ between the methods in --best-over",
				describe(g, cells[0], g.Varying(c.groupBy)))
		}
		baseline := c.tune(methods[at])
		dots := figure.Series{Marks: figure.Dots, Points: []figure.XY{{X: x.place(methods[at][0])}}}
		for _, method := range slices.Delete(slices.Clone(methods), at, at+1) {
			contest := c.tune(method)
			p := fit.Pair(contest.HeldOut, baseline.HeldOut, len(methods)-1)
			d := p.Difference
			t.Add(append(g.Key(method[0], append(slices.Clip(c.groupBy), c.axis)), p.Seeds, p.Mean, p.Baseline, d.Value, d.Low(), d.High(),
				c.better(d, contest, baseline), c.remarks(p, contest, baseline))...)
			dots.Points = append(dots.Points, figure.XY{X: x.place(method[0]) + shift, Y: d.Value, Spread: d.Margin})
		}
		b.add(cells[0], dots)
		if len(methods) > 2 {
			t.Notes = []string{"The intervals of the methods that share a baseline hold together with 95%."}
		}
	}
	if len(c.tuned) > 0 {
		t.Notes = append(t.Notes, "Each method takes the best "+strings.Join(c.tuned,
			", ")+", chosen on one half of the seeds and measured on the other.")
	}
	return &Report{Table: t, Figure: b.Figure}, nil
}

func (c comparison) tune(cells []*series.Cell) series.Contest {
	contest := series.Best(cells, series.MetricOf(cells[0], c.metrics), c.On(maximizeOption))
	if c.grid.Awaits(contest) {
		contest.HeldOut = fit.Sample{}
	}
	return contest
}

// better names the winner, if the interval supports one, it is known which way is better, and the loser has no setting left to try.
func (c comparison) better(d fit.Estimate, method, baseline series.Contest) any {
	winner, loser := baseline, method
	if d.Value > 0 == c.On(maximizeOption) {
		winner, loser = method, baseline
	}
	if c.checkDirection(c.metrics) != nil || !(d.Low() > 0 || d.High() < 0) || c.grid.Undecided(loser) {
		return nil
	}
	return cmp.Or(c.grid.Coord(winner.Cells[0], c.axis), any("null"))
}

func (c comparison) remarks(p fit.Pairing, contests ...series.Contest) []string {
	var said []notes.Note
	for _, contest := range contests {
		for _, edge := range c.grid.Edges(contest, c.tuned) {
			said = append(said, edge)
		}
		if contest.Winner == nil && !series.AnyDiverged(contest.Cells) && !contest.Metric.Censored {
			said = append(said, notes.NoWinner)
		}
		said = slices.Concat(said, series.Missing(contest.Cells...), contest.PassedOver())
	}
	undecided := slices.ContainsFunc(contests, c.grid.Undecided)
	if undecided && c.better(p.Difference, contests[0], contests[1]) == nil {
		said = append(said, notes.Undecided)
	}
	if math.IsNaN(p.Difference.Margin) && !undecided && contests[0].Winner != nil && contests[1].Winner != nil {
		said = append(said, notes.Fixed("an interval needs two seeds that both methods have; add replicates"))
	}
	if err := c.checkDirection(c.metrics); err != nil {
		said = append(said, notes.Fixed("to have the better one named, give --maximize or --minimize"))
	}
	return notes.Texts(said)
}
