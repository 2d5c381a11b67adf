package spec

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
)

// Unbound reports whether the spec is a later stage that has not been shown its earlier sweep.
// It then has only its name and After, and must be loaded again with [Source.Earlier].
func (s *Spec) Unbound() bool { return s.After != "" && s.Settings.After == nil }

// AfterErrorf returns an error at the line of the key after.
func (s *Spec) AfterErrorf(format string, args ...any) error {
	return s.placeOf("after").errorf(format, args...)
}

// inherit adds the axes of the earlier sweep, which take their values from its runs.
func (s *Spec) inherit(keys map[string]*node) error {
	after := s.Settings.After
	switch {
	case after == nil:
		return nil
	case !s.external():
		return s.AfterErrorf("a later stage runs your own code on the earlier one's results, so it needs a command or a function")
	case keys["search"] != nil || keys["precision"] != nil:
		return s.AfterErrorf("a later stage takes a grid, and no search or precision; tune with --best-over, or search in the first stage")
	}
	var inherited []*axis
	for _, name := range after.Axes {
		if at := s.axisIndex(name); at >= 0 {
			return s.axes[at].errorf(
				"%s is an axis of the earlier stage %s too; give it in one of them, and choose among its values with where",
				name,
				after.Sweep,
			)
		}
		inherited = append(
			inherited,
			&axis{name: name, place: s.placeOf("after"), size: 1, searched: true, at: func(int) any { return nil }},
		)
		s.places[name] = s.placeOf("after")
	}
	s.axes = append(inherited, s.axes...)
	s.launch.Inherited = after.Axes
	s.Settings.Varying = slices.Clone(after.Varying)
	s.Settings.Zips = slices.Clone(after.Zips)
	return nil
}

// isInherited reports whether a name is an axis or a metric of the earlier stage.
func (s *Spec) isInherited(name string) bool {
	after := s.Settings.After
	return after != nil && (strings.HasPrefix(name, run.AfterPrefix) || slices.Contains(after.Axes, name))
}

// Follow visits the points that a finished run of the earlier sweep gives, and counts them.
func (l *Locator) Follow(ctx context.Context, earlier run.Earlier, tally *Tally, visit func(Resolved) error) error {
	coordinates, err := value.ParseObject(earlier.Point)
	if err != nil {
		return err
	}
	metrics, _ := value.ParseObject(earlier.Metrics) // a run may have none
	for _, w := range l.walks {
		maps.DeleteFunc(w.given, func(name string, _ bool) bool { return strings.HasPrefix(name, run.AfterPrefix) })
		maps.DeleteFunc(w.values, func(name string, _ any) bool { return w.isInherited(name) })
		set := func(name string, v any) {
			w.values[name] = v
			w.given[name] = true
		}
		for _, name := range w.Settings.After.Axes {
			set(name, coordinates[name])
		}
		for name, v := range metrics {
			set(run.AfterPrefix+name, v)
		}
		set(run.AfterID, earlier.RunID)
		w.tally = tally
		w.visit = visit
		w.lastSeedless = ""
		if err := w.descend(ctx, w.dimensions, false); err != nil {
			return err
		}
	}
	return nil
}

// CheckInherited refuses a name after.NAME that none of the earlier stage's results has.
func (s *Spec) CheckInherited(metrics []string) error {
	for _, e := range slices.Concat(s.derived, s.where) {
		for _, used := range e.uses {
			if name, is := strings.CutPrefix(used, run.AfterPrefix); is && used != run.AfterID && !slices.Contains(metrics, name) {
				return e.errorf("no run of %s has the metric %q%s", s.Settings.After.Sweep, name, suggest.Hint(name, metrics))
			}
		}
	}
	return nil
}
