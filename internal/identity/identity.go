// Package identity turns resolved points into the members of a sweep, and gives each its run id.
package identity

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/arithmetic"
	"github.com/sweep/sweep/internal/digest"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/spec"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A Resolver turns the points of one spec into members. It reads each input once, and shares equal setups.
type Resolver struct {
	dir      string
	accepted []settings.Edit
	digests  map[string]string
	setups   map[string]*store.Setup
	latest   *store.Setup
	shared   map[string]bool // the shared work that a member has been charged with
}

// NewResolver returns one for a spec in the given folder.
func NewResolver(dir string, accepted []settings.Edit) *Resolver {
	return &Resolver{dir, accepted, map[string]string{}, map[string]*store.Setup{}, &store.Setup{}, map[string]bool{}}
}

// Member returns what is stored of a point.
func (r *Resolver) Member(point spec.Point) (store.Member, error) {
	task, theory := point.Task, point.Solver.Complete(point.Task.Theory)
	setup := store.Setup{
		Solver: point.Solver.Name, Version: point.Solver.Version, Dir: r.dir, Command: task.Command, Notes: task.Notes,
		Launch: task.Launch, Spellings: task.Spellings, Form: task.Form,
		Fit: settings.Fit{X: theory.X, Metric: theory.Metric},
	}
	for _, path := range task.Inputs {
		setup.Inputs = append(setup.Inputs, settings.Input{Path: filepath.ToSlash(filepath.Clean(path))})
	}
	slices.SortFunc(setup.Inputs, func(a, b settings.Input) int { return strings.Compare(a.Path, b.Path) })
	setup.Inputs = slices.Compact(setup.Inputs)
	for _, p := range point.Solver.Params {
		if p.Kind == solver.File && task.Params[p.Name] != nil {
			setup.Inputs = append(setup.Inputs, settings.Input{Path: task.Params.Text(p.Name), Param: p.Name})
		}
	}
	for i, input := range setup.Inputs {
		if r.digests[input.Path] == "" {
			var err error
			if r.digests[input.Path], err = digest.File(digest.Path(r.dir, input.Path)); err != nil {
				return store.Member{}, &solver.Error{Param: cmp.Or(input.Param, "inputs"), Reason: "cannot read an input: " + err.Error()}
			}
		}
		setup.Inputs[i].Digest = r.digests[input.Path]
	}
	if i := slices.IndexFunc(r.accepted, func(e settings.Edit) bool { return slices.Equal(e.Now, setup.Inputs) }); i >= 0 {
		setup.Inputs = r.accepted[i].Was
	}
	m := store.Member{Point: point.Coordinates, Setup: r.share(setup), Params: task.Params, Cost: 1, Slope: task.Theory.Slope}
	if grouper, ok := point.Implementation.(solver.GroupSolver); ok && task.Form != "" {
		m.Group = grouper.Group(task)
	}
	if task.Cost > 0 {
		m.Cost = min(task.Cost, 1e100)
	}
	if task.Shared.Cost > 0 && !r.shared[task.Shared.Key] {
		r.shared[task.Shared.Key] = true
		m.Cost += task.Shared.Cost
	}
	if x := task.Params.Float(setup.Fit.X); m.Slope != nil && x > 0 {
		m.Rate = new(arithmetic.Standard.Pow(x, *m.Slope))
	}
	m.ParamsJSON = value.JSON(m.Params)
	m.RunID = m.ID()
	return m, nil
}

// share returns the one pointer to an equal setup. Most points have that of the point before.
func (r *Resolver) share(s store.Setup) *store.Setup {
	old := r.latest
	plain := s.Launch.IsZero() && old.Launch.IsZero() && s.Spellings == nil && old.Spellings == nil
	if plain && s.Solver == old.Solver && s.Fit == old.Fit && s.Form == old.Form &&
		slices.Equal(s.Command, old.Command) && slices.Equal(s.Notes, old.Notes) && slices.Equal(s.Inputs, old.Inputs) {
		return old
	}
	key := fmt.Sprintf("%q %q %q %q %q %q", s.Solver, s.Fit, s.Form, s.Command, s.Notes, s.Inputs)
	if !s.Launch.IsZero() || s.Spellings != nil {
		key += fmt.Sprint(s.Launch, s.Spellings)
	}
	if r.setups[key] == nil {
		r.setups[key] = new(s)
	}
	r.latest = r.setups[key]
	return r.latest
}
