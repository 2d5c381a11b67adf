package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/figure"
	"github.com/sweep/sweep/internal/fit"
	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/value"
)

var slopeColumns = table.Columns(table.Slope, "slope", "slope_low", "slope_high", "theory")

func (q request) rates(ctx context.Context) (*Report, error) {
	rates, err := series.FitRates(ctx, q.db, q.sweep, q.Report)
	if err != nil {
		return nil, err
	}
	return q.tabulateRates(rates), nil
}

func (q request) tabulateRates(rates *series.Rates) *Report {
	var xs, metrics []string
	agreeing := 0
	for _, rate := range rates.Rates {
		if !slices.Contains(xs, rate.X) {
			xs = append(xs, rate.X)
		}
		if !slices.Contains(metrics, rate.Metric) {
			metrics = append(metrics, rate.Metric)
		}
		if rate.Verdict == fit.Agrees {
			agreeing++
		}
	}
	title := fmt.Sprintf("slope of log %s against log %s, with its 95%% interval", strings.Join(metrics, " or "), strings.Join(xs, " or "))
	r := &Report{Figure: drawRates(rates, xs, metrics)}
	if q.Local {
		r.Table = localSlopes("local "+title, rates)
	} else {
		r.Table = newTable(title, rates.GroupBy, table.Columns(table.Plain, "points"), slopeColumns, table.Columns(table.Outcome, "verdict"), notesColumn)
		for _, rate := range rates.Rates {
			var verdict any
			if rate.Verdict != "" {
				verdict = rate.Verdict
			}
			r.Table.Add(append(rates.Key(rate.First, rates.GroupBy),
				len(rate.Samples), rate.Slope.Value, rate.Slope.Low(), rate.Slope.High(), rate.Theory, verdict, rate.Notes)...)
		}
	}
	if len(rates.BestOver) > 0 {
		r.Table.Notes = append(r.Table.Notes, bestOverNote(rates))
		r.Figure.Title = "At the best " + label(rates.BestOver...)
	}
	if q.Check && agreeing < len(rates.Rates) {
		r.Unmet = fmt.Errorf("the check failed: %d of %s agree with theory within %v",
			agreeing, value.Count(len(rates.Rates), "slope"), cmp.Or(q.Tolerance, series.DefaultTolerance))
	}
	return r
}

func bestOverNote(rates *series.Rates) string {
	note := "Each point takes the best " + strings.Join(rates.BestOver, ", ")
	if slices.ContainsFunc(rates.Cells, func(c *series.Cell) bool { return c.Runs() > 1 }) {
		note += ", chosen on one half of the seeds and measured on the other. Where settings nearly tie, the interval is somewhat too narrow"
	}
	return note + "."
}

func localSlopes(title string, rates *series.Rates) *table.Table {
	t := newTable(title, rates.GroupBy, table.Columns(table.Plain, "from", "to"), slopeColumns, notesColumn)
	for _, rate := range rates.Rates {
		key := slices.Clip(rates.Key(rate.First, rates.GroupBy))
		for i := 1; i < len(rate.Samples); i++ {
			slope := fit.Slope(rate.Samples[i-1 : i+1])
			t.Add(append(key, rate.Samples[i-1].X, rate.Samples[i].X, slope.Value, slope.Low(), slope.High(), rate.Theory, remarks(rate.Winners[i-1:i+1]...))...)
		}
		if len(rate.Samples) < 2 {
			t.Add(append(key, nil, nil, nil, nil, nil, rate.Theory, rate.Notes)...)
		}
	}
	return t
}

func drawRates(rates *series.Rates, xs, metrics []string) *figure.Figure {
	b := autoBoard(rates.Grid, &figure.Figure{
		X: figure.Axis{Label: label(xs...), Log: true}, Y: figure.Axis{Label: label(metrics...), Log: true},
		Keys: []figure.Series{{Name: "fitted line", Colour: figure.Ink, Marks: figure.Line}},
	}, rates.GroupBy)
	if slices.ContainsFunc(rates.Rates, func(r *series.Rate) bool { return r.Verdict != "" }) {
		b.Keys = append(b.Keys, figure.Series{Name: "slope of theory", Colour: figure.Ink, Marks: figure.Dashed})
	}
	for _, rate := range rates.Rates {
		dots := figure.Series{Marks: figure.Dots}
		dots.Diverged = slices.DeleteFunc(slices.Clone(rate.Diverged), math.IsNaN)
		for _, s := range rate.Samples {
			dots.Points = append(dots.Points, figure.Point{X: s.X, Y: s.Mean(), Spread: s.StandardError()})
		}
		if math.IsNaN(rate.Slope.Value) {
			b.add(rate.First, dots)
			continue
		}
		// The dashed line reaches further, so that it shows where the fitted one covers it.
		b.add(rate.First, dots,
			figure.Series{Marks: figure.Line, Points: powerLine(rate.Samples, rate.Slope.Value, 0)},
			figure.Series{Marks: figure.Dashed, Points: powerLine(rate.Samples, rate.Theory, 0.09)})
	}
	return b.Figure
}

// powerLine passes through the samples' centre, and overshoots each end by a share of their span.
func powerLine(samples []fit.Sample, slope, overshoot float64) (ends []figure.Point) {
	x, y := fit.Centre(samples)
	first, last := samples[0].X, samples[len(samples)-1].X
	reach := math.Pow(last/first, overshoot)
	for _, end := range []float64{first / reach, last * reach} {
		ends = append(ends, figure.Point{X: end, Y: y * math.Pow(end/x, slope)})
	}
	return ends
}
