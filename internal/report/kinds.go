package report

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/names"
	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/settings"
)

// A kind of report is one file, which declares its name, its own options and its builder.
type kind struct {
	settings.Kind
	build func(request, context.Context) (*Report, error)
}

// kinds lists them all. The first is the default.
var kinds = []kind{ratesKind, gridKind, bestKind, curvesKind, boundsKind, meansKind}

// Options that several kinds take.
var (
	metricOption   = settings.Option{Name: "metric", Takes: settings.Metric, Doc: "the `NAME` of the metric (default: the solver's main one)"}
	maximizeOption = settings.Option{Name: "maximize", Takes: settings.Switch, Doc: "larger values of the metric are better"}
)

// Options that every kind takes.
var (
	whereOption = settings.Option{Name: "where", Takes: settings.Formula, Doc: "use only the points that meet a `CONDITION` such as 'r < 1 and b == 16'"}
	plotOption  = settings.Option{Name: "plot", Takes: settings.PlotFile, Doc: "also draw the report in `FILE`: .svg, .png or .pdf"}
	widthOption = settings.Option{Name: "width", Takes: settings.Inches, Doc: "make the plot so many `INCHES` wide, with its text at the same size"}
)

func (k kind) declaration() settings.Kind {
	declared := k.Kind
	declared.Options = slices.Concat(k.Options, []settings.Option{whereOption, plotOption, widthOption})
	return declared
}

// Kinds declares every kind of report, with all its options.
func Kinds() (declared []settings.Kind) {
	for _, k := range kinds {
		declared = append(declared, k.declaration())
	}
	return declared
}

// A request is one report to be made of one sweep.
type request struct {
	settings.Report
	*series.Study
}

// load reads the sweep with the chosen metric, or each solver's main one.
func (q request) load(ctx context.Context) (g *series.Grid, metrics []names.Field, err error) {
	if metrics, err = q.FindMetrics(q.Text(metricOption)); err != nil {
		return nil, nil, err
	}
	g, err = q.Load(ctx, q.Text(whereOption), metrics...)
	return g, metrics, err
}
