package report

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
)

// A kind of report is one file, which declares its name, its own options and its builder.
type kind struct {
	settings.Kind
	build func(request, context.Context) (*Report, error)
}

// kinds lists them all. The first is the default.
var kinds = []kind{
	ratesKind,
	gridKind,
	bestKind,
	curvesKind,
	boundsKind,
	meansKind,
	lawKind,
	frontierKind,
	versusKind,
	paretoKind,
	phaseKind,
	progressKind,
	importanceKind,
}

// Options that several kinds take.
var (
	metricOption = settings.Option{
		Name:  "metric",
		Takes: settings.Metric,
		Doc:   "the `NAME` of the metric (default: the solver's main one)",
	}
	byOption = settings.Option{
		Name:  "by",
		Takes: settings.Axes,
		Doc:   "split recorded or imported runs by these `AXES` or by none, and pool the rest (default: what differs at the same x)",
	}
	minimizeOption = settings.Option{
		Name:  "minimize",
		Takes: settings.Switch,
		Doc:   "smaller values of the metric are better",
	}
	maximizeOption = settings.Option{Name: "maximize", Takes: settings.Switch, Doc: "larger values of the metric are better"}
)

var whereOption = settings.Option{
	Name: "where", Takes: settings.Condition, Doc: "use only the runs that meet a `CONDITION` such as 'r < 1 and b = 16'",
}

// declaration adds the options that every kind takes.
func (k kind) declaration() settings.Kind {
	declared := k.Kind
	declared.Options = slices.Concat(k.Options, []settings.Option{whereOption}, figureOptions)
	return declared
}

// Kinds declares every kind of report, with all its options.
func Kinds() (declared []settings.Kind) {
	for _, k := range kinds {
		declared = append(declared, k.declaration())
	}
	return declared
}

func kindNamed(name string) (kind, error) {
	at := slices.IndexFunc(kinds, func(k kind) bool { return k.Name == name })
	if at < 0 {
		return kind{}, usage.Errorf("there is no report %q%s", name, suggest.Hint(name, settings.KindNames(Kinds())))
	}
	return kinds[at], nil
}

// KindNamed declares one kind of report.
func KindNamed(name string) (settings.Kind, error) {
	k, err := kindNamed(name)
	return k.declaration(), err
}
