package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
)

var phaseKind = kind{settings.Kind{
	Name: "phase", Usage: "map the slopes over two axes, beside theory and their difference",
	Example: "--rows r --cols nu --plot phase.pdf",
	Options: []settings.Option{
		rowsOption, colsOption, xOption, alongOption, metricOption, fromOption, toOption, toleranceOption,
		theoryOption, bestOverOption, floorOption, maximizeOption, minimizeOption,
	},
}, request.phase}

func (q request) phase(ctx context.Context) (*Report, error) {
	rows, err := q.FindAxes("rows", q.List(rowsOption)...)
	if err != nil {
		return nil, err
	}
	cols, err := q.FindAxes("cols", q.List(colsOption)...)
	if err != nil {
		return nil, err
	}
	options := RateOptions(q.Report)
	if q.Sweep.Settings.Outside {
		options.By = slices.Concat(rows, cols)
	}
	rates, err := q.FitRates(ctx, options)
	if err != nil {
		return nil, err
	}
	free := series.Without(rates.Varying(rates.GroupBy), slices.Concat(rows, cols)...)
	for _, side := range []*[]string{&rows, &cols} {
		if len(*side) == 0 && len(free) > 0 {
			*side, free = free[:1], free[1:]
		}
	}
	if moving := series.Without(slices.Concat(rows, cols), rates.GroupBy...); len(moving) > 0 ||
		len(rows) == 0 || len(cols) == 0 || slices.Contains(rows, cols[0]) {
		return nil, usage.Errorf("phase needs two different axes beside the one that moves x, as in --rows r --cols nu")
	}
	r, err := q.tabulateRates(ctx, rates)
	if err != nil {
		return nil, err
	}
	r.Table.Insert("theory", table.Column{Name: "difference", Style: table.Slope, Optional: true}, func(row int) any {
		return rates.Rates[row].Slope.Value - rates.Rates[row].Theory
	})
	r.Figure, err = drawPhase(rates, rows, cols)
	return r, err
}

func drawPhase(rates *series.Rates, rows, cols []string) (*figure.Figure, error) {
	// Each group stands on the map through its first cell.
	g := *rates.Grid
	byCell := map[*series.Cell]*series.Rate{}
	g.Cells = nil
	for _, rate := range rates.Rates {
		g.Cells = append(g.Cells, rate.First)
		byCell[rate.First] = rate
	}
	p := pivot{
		Grid:   &g,
		rows:   rows,
		cols:   cols,
		blocks: series.Without(rates.GroupBy, g.Sweep.Settings.WithZipped(slices.Concat(rows, cols)...)...),
	}
	if count := len(p.Group(p.Cells, cols)); count > mostPivotColumns {
		return nil, usage.Errorf("%s has %d values, but the limit is %d columns", cols[0], count, mostPivotColumns)
	}
	f := &figure.Figure{X: figure.Axis{Label: label(cols...)}, Y: figure.Axis{Label: label(rows...)}, Columns: 3}
	views := []struct {
		title, scale string
		of           func(*series.Rate) float64
	}{
		{"measured", "slope", func(r *series.Rate) float64 { return r.Slope.Value }},
		{"theory", "slope", func(r *series.Rate) float64 { return r.Theory }},
		{"difference", "measured − theory", func(r *series.Rate) float64 { return r.Slope.Value - r.Theory }},
	}
	if !slices.ContainsFunc(rates.Rates, func(r *series.Rate) bool { return !math.IsNaN(r.Theory) }) {
		views, f.Columns = views[:1], 0
	}
	for _, block := range p.Group(p.Cells, p.blocks) {
		for _, view := range views {
			heat := p.heatOf(block, func(c *series.Cell) (float64, string) {
				rate := byCell[c]
				if x := view.of(rate); !math.IsNaN(x) || !math.IsNaN(rate.Slope.Value) || view.title == "theory" {
					return math.Round(1000*x) / 1000, ""
				}
				if rate.Diverged != nil {
					return math.NaN(), run.Diverged
				}
				return math.NaN(), "no fit"
			})
			heat.Scale = view.scale
			heat.Centred = view.title == "difference"
			title := view.title
			if place := describe(p.Grid, block[0], p.Varying(p.blocks)); place != "" {
				title = fmt.Sprintf("%s, %s", title, place)
			}
			f.Panels = append(f.Panels, figure.Panel{Title: title, Heat: heat})
		}
	}
	return f, nil
}
