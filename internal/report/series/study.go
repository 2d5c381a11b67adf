// Package series gathers a sweep's runs into cells and groups, and fits a rate to each group.
package series

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

// A Study is a stored sweep, with the names that a report may ask of it.
type Study struct {
	Sweep    store.Sweep
	Declared spec.Declaration
	Names    names.Catalogue // the numbers that reports can show
	All      names.Catalogue // those, with the defaults, the texts and the curves of runs that are still going
	Curves   []string        // the metrics that have one
	Texts    []string        // the metrics that are no numbers

	Doubts []notes.Note // that every report must repeat

	ColourBy, PanelBy []string // the axes that the user wants a figure to tell apart so

	defaults map[string]map[string]any // by parameter and solver
	db       *store.Store
	anyDone  bool
	planned  run.Provenance

	mutex   sync.Mutex // guards the locator
	locator func() *spec.Locator
}

// Open finds out which names a sweep has.
func Open(ctx context.Context, db *store.Store, sweep store.Sweep) (*Study, error) {
	found, err := db.Names(ctx, sweep)
	if err != nil {
		return nil, err
	}
	s := &Study{
		Sweep: sweep, Declared: spec.Declare(sweep.Settings), Curves: found.Curves, Texts: found.Texts, db: db, anyDone: found.AnyDone,
		Names: names.Catalogue{Params: slices.Concat(sweep.Settings.Names(), found.Params), Metrics: found.Metrics},
	}
	s.locator = sync.OnceValue(s.reloadSpec)
	s.defaults = defaultsOf(sweep.Settings)

	s.All.Params = slices.Concat(s.Names.Params, Without(slices.Sorted(maps.Keys(s.defaults)), s.Names.Params...))
	s.All.Metrics = slices.Compact(slices.Sorted(slices.Values(slices.Concat(found.Metrics, found.Curves, found.Texts))))
	if s.Declared.External {
		files, err := db.MixedCode(ctx, sweep)
		if err != nil {
			return nil, err
		} else if files != nil {
			s.Doubts = append(s.Doubts, notes.MixedCode{Files: files})
		}
	}

	if after := sweep.Settings.After; after != nil && sweep.Points == 0 {
		s.Doubts = append(s.Doubts, notes.Fixed("This stage has no runs yet; `sweep resume` follows the results of "+after.Sweep+"."))
	}
	for after := sweep.Settings.After; after != nil; {
		earlier, _ := db.Status(ctx, after.Sweep) // a shard has none
		if len(earlier) == 0 {
			break
		}
		if stage := earlier[0]; stage.Points > stage.Done {
			s.Doubts = append(
				s.Doubts,
				notes.Blocked{Earlier: after.Sweep, Pending: stage.Pending + stage.Running, All: stage.Points - stage.Done},
			)
		}
		after = earlier[0].Settings.After
	}
	s.planned, err = db.Provenance(ctx, sweep)
	return s, err
}

// CheckOutput refuses a file that a report must not replace. It may be called after the database is closed.
func (s *Study) CheckOutput(path string) error {
	err := s.db.CheckOutput(context.Background(), path)
	if usage.Is(err) {
		return err
	}
	return store.RefuseDatabase(path)
}

// reloadSpec returns nil if this program cannot read the spec, as when it lacks the solver.
func (s *Study) reloadSpec() *spec.Locator {
	if s.Sweep.Settings.Outside {
		return nil
	}
	reloaded, err := spec.Reload(s.planned.SpecText, s.planned.SpecPath, s.planned.Words,
		filepath.Dir(s.planned.SpecPath), s.Sweep.Settings.After)
	if err != nil {
		return nil
	}
	return reloaded.Locator()
}

// derived returns a value that the spec derives at some coordinates, or nil. Helpers are stored nowhere else.
func (s *Study) derived(coordinates map[string]any, name string) any {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.locator() == nil {
		return nil
	}
	values, _ := s.locator().Values(coordinates)
	return values[name]
}

// resolve returns the spec's point at some coordinates, which need not lie on its grid.
func (s *Study) resolve(coordinates map[string]any) (spec.Resolved, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.locator() == nil {
		return spec.Resolved{}, false
	}
	point, err := s.locator().Resolve(coordinates)
	return point, err == nil
}

// derivation returns the expression of a derived name, or nil.
func (s *Study) derivation(name string) *expr.Expression {
	if _, derived := s.Sweep.Settings.Sources[name]; !derived || s.locator() == nil {
		return nil
	}
	return s.locator().Derivation(name)
}
