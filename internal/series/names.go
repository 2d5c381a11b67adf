package series

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/suggest"
	"github.com/sweep/sweep/internal/usage"
)

// ProblemAxes returns the axes that say what is being learnt, and not how.
// Choosing among them would only pick the easiest problem, or the metric that is smallest.
func ProblemAxes(s settings.Sweep) []string {
	names := []string{"r", "nu", "n", "d", "noise", "design", "data", "target", "loss", "solver"}
	if slices.Contains(s.Solvers, "descent") {
		names = append(names, "radius", "epsilon")
	}
	if len(Metrics(s, "")) > 1 {
		names = append(names, "method")
	}
	for _, f := range s.Fits {
		names = append(names, f.X)
	}
	for _, name := range names {
		names = append(names, s.Sources[name]...)
	}
	return names
}

// FindAxes returns the axes that the user's names mean. A derived name stands for the
// one varying axis behind it, apart from those of the problem and those that are named too.
func FindAxes(s settings.Sweep, flag string, written ...string) (axes []string, err error) {
	for _, name := range written {
		axis, ok := settings.Match(name, s.Axes)
		if derived, isDerived := settings.Match(name, slices.Collect(maps.Keys(s.Sources))); !ok && isDerived {
			behind := varyingSources(s, derived)
			if len(behind) > 1 {
				behind = Without(behind, append(ProblemAxes(s), written...)...)
			}
			if len(behind) != 1 {
				return nil, usage.Errorf("--%s takes axes, but %s is derived; name those behind it: %s", flag, derived, strings.Join(s.Sources[derived], ", "))
			}
			axis, ok = behind[0], true
		}
		switch {
		case !ok:
			return nil, usage.Errorf("--%s names %q, which is not an axis%s", flag, name, suggest.Hint(name, s.Axes))
		case axis == "seed":
			return nil, usage.Errorf("--%s cannot name the seed, since reports average over it", flag)
		case !slices.Contains(axes, axis):
			axes = append(axes, axis)
		}
	}
	return axes, nil
}

func varyingSources(s settings.Sweep, derived string) []string {
	return slices.DeleteFunc(slices.Clone(s.Sources[derived]), func(axis string) bool { return !slices.Contains(s.Varying, axis) })
}

// FindMetric returns the metric that the user's name means. With no name it returns "" if the
// solvers' own metrics will do, and else a program's only metric.
func FindMetric(s settings.Sweep, written string, have []string) (string, error) {
	isMain := func(f settings.Fit) bool { return slices.Contains(have, f.Metric) }
	switch name, ok := settings.Match(written, append(have[:len(have):len(have)], "seconds")); {
	case ok:
		return name, nil
	case len(have) == 0, written == "" && slices.ContainsFunc(s.Fits, isMain):
		return written, nil
	case written != "":
		return "", usage.Errorf("the runs have no metric %q%s", written, suggest.Hint(written, have))
	case len(have) == 1:
		return have[0], nil
	}
	return "", usage.Errorf("%w", MetricChoice(have))
}

// A MetricChoice is the error that a report needs one of these metrics, and none is the main one.
type MetricChoice []string

func (m MetricChoice) Error() string {
	return "choose a metric with --metric: " + strings.Join(m, ", ")
}

// Metrics returns the chosen metric, or else the main one of each solver.
func Metrics(s settings.Sweep, chosen string) (names []string) {
	for _, f := range s.Fits {
		if name := cmp.Or(chosen, f.Metric); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func findX(s settings.Sweep, written string, have store.Names) (string, error) {
	known := slices.Concat(s.Axes, slices.Sorted(maps.Keys(s.Sources)), have.Params, have.Metrics, []string{"seconds"})
	switch name, ok := settings.Match(written, known); {
	case name == "seed":
		return "", usage.Errorf("--x cannot be the seed, since reports average over it")
	case ok:
		return name, nil
	case written == "" || len(have.Metrics) == 0:
		return written, nil
	}
	return "", usage.Errorf("--x names %q, which is no axis, parameter or metric%s", written, suggest.Hint(written, slices.Compact(slices.Sorted(slices.Values(known)))))
}

// axisBehind returns the axis along which x moves, or "" if none does.
func axisBehind(s settings.Sweep, x string) (string, error) {
	if slices.Contains(s.Axes, x) {
		return x, nil
	}
	if _, derived := s.Sources[x]; derived {
		behind := varyingSources(s, x)
		if len(behind) == 0 {
			return "", nil
		} else if slices.ContainsFunc(behind, func(axis string) bool { return !slices.Contains(s.WithZipped(behind[0]), axis) }) {
			return "", usage.Errorf("%s is derived from %s; say with --along which of them to follow", x, strings.Join(behind, " and "))
		}
		return behind[0], nil
	}
	// The solver computed x, from the size of the problem.
	for _, size := range []string{"epsilon", "T", "n", "passes"} {
		if _, derived := s.Sources[size]; x != "n" && (derived || slices.Contains(s.Varying, size)) {
			return axisBehind(s, size)
		}
	}
	return "", nil
}
