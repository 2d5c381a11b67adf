package series

import (
	"maps"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/solver"
)

// problemAxes returns the names that say what is being learnt, and not how.
// Choosing among them would only pick the easiest problem.
func (s *Study) problemAxes() []string {
	problem := append(s.Declared.With(solver.RoleProblem, solver.RoleExponent, solver.RoleSize), "solver")
	for _, f := range s.Sweep.Settings.Fits {
		problem = append(problem, f.X)
	}
	for _, name := range problem {
		problem = append(problem, s.Sweep.Settings.Sources[name]...)
	}
	return problem
}

// FindAxes returns the axes that the user's names mean. A derived name stands for the
// one varying axis behind it, apart from those of the problem and those that are named too.
func (s *Study) FindAxes(flag string, written ...string) (axes []string, err error) {
	for _, name := range written {
		axis, err := s.findAxis(flag, name, written)
		switch {
		case err != nil:
			return nil, err
		case axis == "seed":
			return nil, usage.Errorf("--%s cannot name the seed, since reports average over it", flag)
		case !slices.Contains(axes, axis):
			axes = append(axes, axis)
		}
	}
	return axes, nil
}

func (s *Study) findAxis(flag, name string, others []string) (string, error) {
	settings := s.Sweep.Settings
	if axis, ok := names.MatchParam(name, settings.Axes); ok {
		return axis, nil
	}
	derived, ok := names.MatchParam(name, slices.Sorted(maps.Keys(settings.Sources)))
	if !ok {
		return "", usage.Errorf("--%s names %q, which is not an axis%s", flag, name, suggest.Hint(name, settings.Axes))
	}
	behind := s.varyingSources(derived)
	if len(behind) > 1 {
		behind = Without(behind, append(s.problemAxes(), others...)...)
	}
	if len(behind) != 1 {
		return "", usage.Errorf("--%s takes axes, but %s is derived; name those behind it: %s", flag,
			derived, strings.Join(settings.Sources[derived], ", "))
	}
	return behind[0], nil
}

func (s *Study) varyingSources(derived string) []string {
	return only(s.Sweep.Settings.Sources[derived], s.Sweep.Settings.Varying)
}

// MainMetrics returns the main metric of each of the sweep's solvers and methods.
func (s *Study) MainMetrics() (fields []names.Field) {
	for _, f := range s.Sweep.Settings.Fits {
		if field := (names.Field{Source: names.Metric, Name: f.Metric}); !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// MainSuffices reports whether a report should show the main metrics, given those that the runs have.
// A run that diverged may lack its main metric, and that is no reason to show another.
func (s *Study) MainSuffices(have []string) bool {
	return len(have) == 0 || len(only(names.Bare(s.MainMetrics()...), have)) > 0 || !s.anyDone && !s.Declared.External
}

// FindMetrics returns the metric that the user's name means. With no name it returns
// the main metrics, or else a program's only metric.
func (s *Study) FindMetrics(written string) ([]names.Field, error) {
	return s.findMetrics(written, s.Names)
}

// FindCurves is FindMetrics among the metrics that have a curve.
func (s *Study) FindCurves(written string) ([]names.Field, error) {
	fields, err := s.findMetrics(written, names.Catalogue{Metrics: s.Curves})
	if err == nil && fields[0].SQL != "" {
		return nil, usage.Errorf("%s is one number for each run, and has no curve%s", written, suggest.Hint(written, s.Curves))
	}
	return fields, err
}

func (s *Study) findMetrics(written string, known names.Catalogue) ([]names.Field, error) {
	field, found := known.ResolveMetric(written)
	switch {
	case written == "" && s.MainSuffices(known.Metrics):
		return s.MainMetrics(), nil
	case written == "" && len(known.Metrics) == 1:
		return names.Of(names.Metric, known.Metrics...), nil
	case written == "":
		return nil, usage.Errorf("%w", MetricChoice(known.Metrics))
	case found:
		return []names.Field{field}, nil
	case expr.IsFormula(written) && s.anyDone && !slices.Contains(s.All.Metrics, written):
		field, err := s.computed(written)
		return []names.Field{field}, err
	case len(known.Metrics) == 0 || !s.anyDone: // it is too early to tell
		return names.Of(names.Metric, written), nil
	}
	return nil, usage.Errorf("the runs have no metric %q%s", written, suggest.Hint(written, known.Metrics))
}

// A MetricChoice is the error that a report needs one of these metrics, and none is the main one.
type MetricChoice []string

func (m MetricChoice) Error() string {
	return "choose a metric with --metric: " + strings.Join(m, ", ")
}

// MetricOf returns the one of a report's metrics that is a cell's.
func MetricOf(c *Cell, metrics []names.Field) names.Field {
	if own := (names.Field{Source: names.Metric, Name: c.Setup.Fit.Metric}); slices.Contains(metrics, own) {
		return own
	}
	return metrics[0]
}

// FindQuantity returns the axis, parameter or metric that the user's name means.
func (s *Study) FindQuantity(flag, written string) (names.Field, error) {
	field, found := s.Names.Resolve(written)
	switch {
	case field == seedField:
		return field, usage.Errorf("--%s cannot be the seed, since reports average over it", flag)
	case found:
		return field, nil
	case !s.anyDone: // it is too early to tell
		return names.Field{Source: names.Metric, Name: written}, nil
	case expr.IsFormula(written):
		return s.computed(written)
	}
	return field, usage.Errorf("--%s names %q, which is no axis, parameter or metric%s", flag, written, s.Names.Hint(written))
}

// axisBehind returns the axis along which x moves, or "" if none does.
func (s *Study) axisBehind(x names.Field) (string, error) {
	settings := s.Sweep.Settings
	_, derived := settings.Sources[x.Name]
	switch {
	case x.Source == names.Param && slices.Contains(settings.Axes, x.Name):
		return x.Name, nil
	case x.Source == names.Param && derived:
		behind := s.varyingSources(x.Name)
		if len(behind) == 0 {
			return "", nil
		}
		if len(Without(behind, settings.WithZipped(behind[0])...)) > 0 {
			return "", usage.Errorf("%s is derived from %s; say with --along which of them to follow",
				x.Name, strings.Join(behind, " and "))
		}
		return behind[0], nil
	case x.Source == names.Param && s.Declared.Roles[x.Name] == solver.RoleSize:
		return "", nil
	}
	// The solver computed x, from the effort or the size of the problem.
	for _, name := range s.growingNames() {
		if _, derived := settings.Sources[name]; derived || slices.Contains(settings.Varying, name) {
			return s.axisBehind(names.Field{Source: names.Param, Name: name})
		}
	}
	return "", nil
}

// growingNames lists the efforts, the sizes, and last the efforts that count in units of a size, as passes do.
func (s *Study) growingNames() []string {
	efforts := s.Declared.With(solver.RoleEffort)
	indirect := only(efforts, slices.Collect(maps.Keys(s.Declared.Sets)))
	return slices.Concat(Without(efforts, indirect...), s.Declared.With(solver.RoleSize), indirect)
}

// Without returns the names that are not among those to drop.
func Without(all []string, drop ...string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(drop, name) })
}

// only returns the names that are also among those to keep.
func only(all, keep []string) []string { return Without(all, Without(all, keep...)...) }
