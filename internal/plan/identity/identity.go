// Package identity turns resolved points into the members of a sweep, and gives each its run id.
package identity

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/numeric/arithmetic"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A Resolver turns the points of one spec into members. It reads each input once, and shares equal setups.
type Resolver struct {
	EarlierRuns string // see run.Setup

	dir      string
	digests  map[string]string
	setups   map[string]*run.Setup
	latest   *run.Setup
	previous run.Member
	shared   map[string]bool // the shared work that a member has been charged with
}

// NewResolver returns one for a spec in the given folder.
func NewResolver(dir string) *Resolver {
	return &Resolver{
		dir:     dir,
		digests: map[string]string{},
		setups:  map[string]*run.Setup{},
		latest:  &run.Setup{},
		shared:  map[string]bool{},
	}
}

// Member returns what is stored of a point.
func (r *Resolver) Member(point spec.Resolved) (run.Member, error) {
	if point.Reseeded {
		return r.reseeded(point), nil
	}
	task := point.Task
	theory := point.Solver.Complete(point.Task.Theory)
	setup := run.Setup{
		Solver: point.Solver.Name, Version: point.Solver.Version + task.Revision, Dir: r.dir, Command: task.Command, Notes: task.Notes,
		Launch: task.Launch, Spellings: task.Spellings, Form: task.Form,
		Fit: settings.Fit{X: theory.X, Metric: theory.Metric},
	}
	setup.Unpassed = task.Unpassed
	setup.EarlierRuns = r.EarlierRuns
	setup.Launch.Env = secret.SealAll(task.Launch.Env)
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
		if setup.ReadsFiles() { // each run records them as it finds them
			break
		}
		if r.digests[input.Path] == "" {
			var err error
			if r.digests[input.Path], err = digest.File(digest.Path(r.dir, input.Path)); err != nil {
				return run.Member{}, &solver.Error{Param: cmp.Or(input.Param, "inputs"), Reason: "cannot read an input: " + err.Error()}
			}
		}
		setup.Inputs[i].Digest = r.digests[input.Path]
	}

	m := run.Member{Point: point.Coordinates, Setup: r.share(setup), Params: task.Params, Cost: 1, Slope: task.Theory.Slope}
	if task.Cost > 0 {
		m.Cost = min(task.Cost, 1e100)
	}
	if x := task.Params.Float(setup.Fit.X); m.Slope != nil && x > 0 {
		m.Rate = new(arithmetic.Pow(x, *m.Slope))
	}
	m.ParamsJSON = value.JSON(m.Params)
	m.RunID, m.Group = m.ID(), groupOf(point)
	r.previous = m
	m.Group = withSeed(m.Group, point)
	if task.Shared.Cost > 0 && !r.shared[task.Shared.Key] {
		r.shared[task.Shared.Key] = true
		m.Cost += task.Shared.Cost
	}
	return m, nil
}

// groupOf leaves out a plain seed, so that the key serves all replicates.
func groupOf(point spec.Resolved) string {
	grouper, ok := point.Implementation.(solver.GroupSolver)
	if !ok || point.Task.Form == "" {
		return point.Task.Neighbours
	}
	if seed := point.Task.Params["seed"]; seed != nil && point.Solver.PlainSeed {
		point.Task.Params["seed"] = int64(0)
		defer func() { point.Task.Params["seed"] = seed }()
	}
	return point.Solver.Name + " " + grouper.Group(point.Task)
}

func withSeed(group string, point spec.Resolved) string {
	if group == "" || !point.Solver.PlainSeed {
		return group
	}
	return group + " " + strconv.FormatInt(point.Task.Params.Int("seed"), 10)
}

// reseeded makes a member from the previous one. Spelling all its parameters again would be the larger part of the work.
func (r *Resolver) reseeded(point spec.Resolved) run.Member {
	const key = `"seed":`
	m := r.previous
	m.Point = point.Coordinates
	m.Params = point.Task.Params
	if before, after, _ := strings.Cut(m.ParamsJSON, key); strings.Contains(after, key) {
		m.ParamsJSON = value.JSON(m.Params) // a nested value has the same key
	} else {
		m.ParamsJSON = before + key + strconv.FormatInt(point.Task.Params.Int("seed"), 10) + after[strings.IndexAny(after, ",}"):]
	}
	m.RunID = m.ID()
	m.Group = withSeed(m.Group, point)
	return m
}

// share returns the one pointer to an equal setup. Most points have that of the point before.
func (r *Resolver) share(s run.Setup) *run.Setup {
	old := r.latest
	plain := s.Launch.IsZero() && old.Launch.IsZero() && s.Spellings == nil &&
		old.Spellings == nil && slices.Equal(s.Unpassed, old.Unpassed)
	if plain && s.Solver == old.Solver && s.Version == old.Version && s.Fit == old.Fit && s.Form == old.Form &&
		slices.Equal(s.Command, old.Command) && slices.Equal(s.Notes, old.Notes) && slices.Equal(s.Inputs, old.Inputs) {
		return old
	}
	key := fmt.Sprintf("%q %q %q %q %q %q %q", s.Solver, s.Fit, s.Form, s.Command, s.Notes, s.Inputs, s.Unpassed)
	if !s.Launch.IsZero() || s.Spellings != nil {
		key += fmt.Sprint(s.Launch, s.Spellings)
	}
	if r.setups[key] == nil {
		r.setups[key] = new(s)
	}
	r.latest = r.setups[key]
	return r.latest
}
