package report

import (
	"cmp"
	"context"
	"errors"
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
	"github.com/sweep/sweep/internal/value"
)

var (
	xOption = settings.Option{
		Name:  "x",
		Takes: settings.Quantity,
		Doc:   "fit against `NAME`: an axis, a parameter or a metric (default: that of the solver's theory)",
	}
	alongOption     = settings.Option{Name: "along", Takes: settings.Axis, Doc: "the helper `AXIS` from which x is derived"}
	fromOption      = settings.Option{Name: "from", Takes: settings.Positive, Doc: "fit only where x is at least `X`"}
	toOption        = settings.Option{Name: "to", Takes: settings.Positive, Doc: "fit only where x is at most `X`"}
	toleranceOption = settings.Option{
		Name:  "tolerance",
		Takes: settings.Positive,
		Doc:   "how far from theory a `SLOPE` may lie and agree (default: 0.05)",
	}
	theoryOption = settings.Option{
		Name:  "theory",
		Takes: settings.Formula,
		Doc:   "the slope to compare with, as an `EXPRESSION` such as '-1/(1+p)'",
	}
	bestOverOption = settings.Option{Name: "best-over", Takes: settings.Axes, Doc: "at each x, take the best value of these `AXES`"}
	floorOption    = settings.Option{Name: "floor", Takes: settings.Switch, Doc: "fit a floor plus a power of x"}
	winnerOption   = settings.Option{
		Name:  "winner",
		Takes: settings.Quantity,
		Doc:   "fit the winning value of `NAME` in place of the metric, with --best-over or a search",
	}
	withinOption = settings.Option{
		Name:  "within",
		Takes: settings.Positive,
		Doc:   "the winner is the largest value whose metric is within this `SHARE` of the best",
	}
	localOption = settings.Option{
		Name:  "local",
		Takes: settings.Switch,
		Doc:   "show the slope between each two neighbouring values of x",
	}
	checkOption = settings.Option{
		Name:  "check",
		Takes: settings.Switch,
		Doc:   "exit with status 1 unless the sweep is finished and every verdict is agrees",
	}
)

var ratesKind = kind{settings.Kind{
	Name: "rates", Usage: "fit a slope in each group, and compare it with theory", Example: "--from 1e4 --format latex",
	Options: []settings.Option{
		xOption, alongOption, metricOption, fromOption, toOption, toleranceOption, theoryOption, bestOverOption, byOption,
		floorOption, winnerOption, withinOption, localOption, checkOption, maximizeOption, minimizeOption,
	},
}, request.rates}

var slopeColumns = []table.Column{
	{Name: "slope", Style: table.Slope}, {Name: "slope_low", Style: table.Slope, Unless: "slope"},
	{Name: "slope_high", Style: table.Slope, Unless: "slope"},
	{Name: "theory", Style: table.Slope},
}

// RateOptions reads the options of a rates report.
func RateOptions(r settings.Report) series.RateOptions {
	return series.RateOptions{
		X: r.Text(xOption), Along: r.Text(alongOption), Metric: r.Text(metricOption),
		Theory: r.Text(theoryOption), Where: r.Text(whereOption),
		From: r.Number(fromOption), To: r.Number(toOption), Tolerance: r.Number(toleranceOption),
		BestOver: r.List(bestOverOption), By: r.List(byOption), Maximize: r.On(maximizeOption),
		Floor: r.On(floorOption), Winner: r.Text(winnerOption), Within: r.Number(withinOption),
	}
}

func (q request) rates(ctx context.Context) (*Report, error) {
	rates, err := q.FitRates(ctx, RateOptions(q.Report))
	if err != nil {
		return nil, err
	}
	return q.tabulateRates(ctx, rates)
}

func (q request) tabulateRates(ctx context.Context, rates *series.Rates) (*Report, error) {
	if err := rates.Judge(ctx); err != nil {
		return nil, err
	}
	var xs, metrics []names.Field
	for _, rate := range rates.Rates {
		if !slices.Contains(xs, rate.X) {
			xs = append(xs, rate.X)
		}
		if !slices.Contains(metrics, rate.Metric) {
			metrics = append(metrics, rate.Metric)
		}
	}
	title := fmt.Sprintf("slope of log %s against log %s, with its 95%% interval", either(metrics), either(xs))
	r := &Report{Table: slopes(title, rates), Figure: drawRates(rates, xs, metrics)}
	if q.On(floorOption) {
		addFloors(r.Table, rates)
		r.Table.Title = fmt.Sprintf("%s = floor + scale · %s^slope, with 95%% intervals", either(metrics), either(xs))
	}
	if q.On(localOption) && (q.On(floorOption) || q.Text(winnerOption) != "") {
		return nil, usage.Errorf("--local takes neither --floor nor --winner")
	}
	if q.On(localOption) {
		r.Table = localSlopes("local "+title, rates)
	}
	if len(rates.BestOver) > 0 && q.Text(winnerOption) == "" {
		r.Table.Notes = append(r.Table.Notes, bestOverNote(rates))
		r.Figure.Title = "At the best " + label(rates.BestOver...)
	}
	if q.On(checkOption) {
		r.Unmet = q.check(rates)
	}
	return r, nil
}

func slopes(title string, rates *series.Rates) *table.Table {
	t := newTable(title, rates.Grid, rates.GroupBy, table.Columns(table.Plain, "points"), slopeColumns,
		table.Optional(table.Slope, "predicted"), table.Columns(table.Outcome,
			"verdict"), table.Optional(table.Size, "n_needed"), notesColumn)
	for _, rate := range rates.Rates {
		var verdict any
		if rate.Verdict != "" {
			verdict = rate.Verdict
		}
		t.Add(append(rates.Key(rate.First, rates.GroupBy), len(rate.Samples), rate.Slope.Value, rate.Slope.Low(), rate.Slope.High(),
			rate.Theory, rate.Predicted, verdict, rate.Needed, notes.Texts(rate.Notes))...)
	}
	return t
}

func addFloors(t *table.Table, rates *series.Rates) {
	after := "slope_high"
	for i, name := range []string{"floor", "floor_low", "floor_high"} {
		t.Insert(after, table.Column{Name: name, Style: table.Estimate, Optional: true}, func(row int) any {
			fitted := rates.Rates[row].Law
			if fitted.Fit == nil {
				return nil
			}
			floor := fitted.FloorInterval()
			return []float64{floor.Value, floor.Low, floor.High}[i]
		})
		after = name
	}
}

// check returns the reason why the fits cannot be taken to confirm theory, if there is one.
func (q request) check(rates *series.Rates) error {
	var agreeing, unfinished int
	for _, rate := range rates.Rates {
		if rate.Verdict == fit.Agrees {
			agreeing++
		}
		for _, c := range rate.Cells {
			unfinished += c.Pending
			if q.Sweep.Settings.Search == nil { // a trial that fails is one that lost
				unfinished += c.Failed
			}
		}
		if i := slices.IndexFunc(rate.Notes, func(n notes.Note) bool { _, is := n.(notes.Unspent); return is }); i >= 0 {
			return fmt.Errorf("the check failed: %s", rate.Notes[i])
		}
	}
	switch {
	case unfinished > 0:
		return fmt.Errorf("the check failed: the sweep is not finished, with %s pending or failed", value.Count(unfinished, "run"))
	case q.Sweep.Partial:
		return errors.New("the check failed: this database has the sweep only from shards, so it may not be finished")
	case agreeing < len(rates.Rates):
		return fmt.Errorf("the check failed: %d of %s agree with theory within %v",
			agreeing, value.Count(len(rates.Rates), "slope"), cmp.Or(q.Number(toleranceOption), series.DefaultTolerance))
	}
	return nil
}

func bestOverNote(rates *series.Rates) string {
	note := "Each point takes the best " + strings.Join(rates.BestOver, ", ")
	if slices.ContainsFunc(rates.Cells, func(c *series.Cell) bool { return c.Runs() > 1 }) {
		note += ", chosen on one half of the seeds and measured on the other. The interval allows for that choice"
		if rates.Sweep.Settings.Search != nil {
			note += ". " + searchSawAll
		}
	}
	return note + "."
}

func localSlopes(title string, rates *series.Rates) *table.Table {
	t := newTable(title, rates.Grid, rates.GroupBy, table.Columns(table.Plain, "from", "to"), slopeColumns, notesColumn)
	for _, rate := range rates.Rates {
		key := slices.Clip(rates.Key(rate.First, rates.GroupBy))
		for i := 1; i < len(rate.Samples); i++ {
			slope := fit.Slope(rate.Samples[i-1 : i+1])
			said := append(notes.Texts(rates.EdgeNotes(rate, i-1, i+1)), remarks(rate.Winners()[i-1:i+1]...)...)
			t.Add(append(key, rate.Samples[i-1].X, rate.Samples[i].X, slope.Value, slope.Low(), slope.High(), rate.Theory, said)...)
		}
		if len(rate.Samples) < 2 {
			t.Add(append(key, nil, nil, nil, nil, nil, rate.Theory, notes.Texts(rate.Notes))...)
		}
	}
	return t
}

func drawRates(rates *series.Rates, xs, metrics []names.Field) *figure.Figure {
	b := autoBoard(rates.Grid, &figure.Figure{
		X: figure.Axis{Label: fieldLabel(xs...), Log: true}, Y: figure.Axis{Label: fieldLabel(metrics...), Log: true},
		Keys: []figure.Series{{Name: "fitted line", Colour: figure.Ink, Marks: figure.Line}},
	}, rates.GroupBy)
	if slices.ContainsFunc(rates.Rates, func(r *series.Rate) bool { return r.Verdict != "" && r.Law == nil }) {
		b.Keys = append(b.Keys, figure.Series{Name: "slope of theory", Colour: figure.Ink, Marks: figure.Dashed})
	}
	for _, rate := range rates.Rates {
		dots := figure.Series{Marks: figure.Dots}
		dots.Gaps = gapsOf(rate)
		for _, s := range rate.Samples {
			dots.Points = append(dots.Points, figure.XY{X: s.X, Y: s.Mean(), Spread: s.StandardError()})
		}
		if math.IsNaN(rate.Slope.Value) {
			b.add(rate.First, dots)
			continue
		}
		if rate.Law != nil {
			b.add(
				rate.First,
				dots,
				figure.Series{Marks: figure.Line, Points: trace(dots.Points, func(x float64) float64 { return rate.Law.At([]float64{x}) })},
			)
			continue
		}
		// The dashed line reaches further, so that it shows where the fitted one covers it.
		b.add(rate.First, dots,
			figure.Series{Marks: figure.Line, Points: powerLine(rate.Samples, rate.Slope.Value, 0)},
			figure.Series{Marks: figure.Dashed, Points: powerLine(rate.Samples, rate.Theory, 0.09)})
	}
	return b.Figure
}

// gapsOf marks the values of x that have no point, each once for each reason.
func gapsOf(rate *series.Rate) (gaps []figure.Gap) {
	for _, c := range rate.Cells {
		gap := figure.Gap{X: c.Level(rate.X), Reason: c.Gap()}
		if gap.Reason != "" && !slices.Contains(gaps, gap) &&
			!slices.ContainsFunc(rate.Samples, func(s fit.Sample) bool { return s.X == gap.X }) {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// powerLine passes through the samples' centre, and overshoots each end by a share of their span.
func powerLine(samples []fit.Sample, slope, overshoot float64) (ends []figure.XY) {
	x, y := fit.Centre(samples)
	first := samples[0].X
	last := samples[len(samples)-1].X
	reach := math.Pow(last/first, overshoot)
	for _, end := range []float64{first / reach, last * reach} {
		ends = append(ends, figure.XY{X: end, Y: y * math.Pow(end/x, slope)})
	}
	return ends
}
