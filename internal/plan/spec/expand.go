package spec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A Resolved is a grid point with its resolved task.
type Resolved struct {
	Solver         solver.Info
	Implementation solver.Solver
	Coordinates    string // JSON, in the spec's order
	Task           solver.Task
	Unrepeated     bool // the spec asks for several seeds, but the task takes none
	Reseeded       bool // it is the point before, with another seed
}

// A Tally counts the points of a grid.
type Tally struct {
	Points  int64
	LeftOut map[string]int64 // by reason
}

// Expand visits every point in turn, and holds only one at a time.
// An *solver.Error from visit is reported at its parameter's line.
func (s *Spec) Expand(ctx context.Context, visit func(Resolved) error) (Tally, error) {
	tally := Tally{LeftOut: map[string]int64{}}
	var seen visited
	if len(s.parts) > 1 {
		seen = visited{}
	}
	clear(s.memo)
	for _, grid := range s.grids() {
		for _, each := range grid.solvers {
			w := grid.newWalk(each, &tally, visit)
			before := tally.Points
			w.seen = seen
			if err := w.descend(ctx, w.dimensions, w.space != nil); err != nil {
				return Tally{}, err
			}
			if tally.Points == before && w.refusal != nil {
				return Tally{}, w.refusal
			}
		}
	}
	if tally.Points == 0 {
		reasons := strings.Join(slices.Sorted(maps.Keys(tally.LeftOut)), "; ")
		return Tally{}, s.placeOf("grid").errorf("the grid is empty, as every point was left out: %s", reasons)
	}
	return tally, nil
}

// A walk goes through the points of one solver.
type walk struct {
	*Spec
	solver     solver.Solver
	info       solver.Info
	seedParam  solver.Param
	dimensions []*dimension
	tally      *Tally
	visit      func(Resolved) error
	seen       visited

	coordinates, seedless []string
	given, varying        map[string]bool
	spans                 []solver.Dimension
	values                map[string]any
	unlike                []string // notes on defaults that another solver of the spec does not share
	lastSeedless          string
	replicating           bool      // the walk is in its innermost loop, where only a plain seed changes
	latest                *Resolved // the first of those replicates
	refusal               error     // the first that only left a point out
}

func (s *Spec) newWalk(of solver.Solver, tally *Tally, visit func(Resolved) error) *walk {
	w := &walk{
		Spec: s, solver: of, info: of.Describe(), dimensions: s.dimensions(of), tally: tally, visit: visit,
		given: map[string]bool{}, varying: map[string]bool{}, values: map[string]any{},
	}
	if len(s.solvers) > 1 {
		w.values["solver"] = w.info.Name
		w.coordinates = []string{"solver"}
	}
	w.seedParam, _ = findParam([]solver.Solver{of}, "seed")
	known := paramNames(of)
	for i, name := range s.names() {
		takes := w.info.Open || slices.Contains(known, name)
		if takes {
			w.given[name] = true
			w.varying[name] = s.changesAlong(s.axes, name)
		}
		if i < len(s.axes) && (takes || s.used(name)) {
			w.coordinates = append(w.coordinates, name)
		}
	}
	for _, d := range w.dimensions {
		if d.size > 1 && s.Settings.Resources == (settings.Resources{}) { // runs that book resources are solved alone
			sets := slices.DeleteFunc(s.names(), func(name string) bool { return !w.given[name] || !s.changesAlong(d.axes, name) })
			w.spans = append(w.spans, solver.Dimension{Size: d.size, Sets: sets})
		}
	}
	w.unlike = s.unlikeDefaults(w.info)
	w.seedless = slices.DeleteFunc(slices.Clone(w.coordinates), func(name string) bool { return name == "seed" })
	return w
}

func (s *Spec) changesAlong(axes []*axis, name string) bool {
	return slices.ContainsFunc(axes, func(a *axis) bool {
		return a.size > 1 && (a.name == name || slices.Contains(s.Settings.Sources[name], a.name))
	})
}

// descend walks some dimensions. With searching, a search's first trials come between the others and the seed's.
func (w *walk) descend(ctx context.Context, dimensions []*dimension, searching bool) error {
	if searching && (len(dimensions) == 0 || dimensions[0].isSeed()) {
		return w.firstTrials(ctx, dimensions)
	}
	if len(dimensions) == 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		return w.point()
	}
	w.replicating = dimensions[0].isSeed() && w.info.PlainSeed && w.seedParam.Kind == solver.Whole && !w.used("seed")
	defer func() { w.replicating, w.latest = false, nil }()
	for position := range dimensions[0].positions {
		for _, a := range dimensions[0].axes {
			w.values[a.name] = a.at(position)
		}
		if err := w.descend(ctx, dimensions[1:], searching); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) spell(names []string) string {
	return string(value.AppendObject(make([]byte, 0, 128), names, func(i int) any { return w.values[names[i]] }))
}

// reseed returns the latest point with the present seed, if that is all that changes.
func (w *walk) reseed() (point Resolved, ok bool) {
	if w.latest == nil || w.latest.Task.Params["seed"] == nil {
		return point, false
	}
	seed, err := w.seedParam.Check(w.values["seed"])
	point = *w.latest
	point.Task.Params = maps.Clone(point.Task.Params)
	point.Reseeded = true
	point.Task.Params["seed"] = seed
	return point, err == nil
}

func (w *walk) point() (err error) {
	point, reseeded := w.reseed()
	if !reseeded {
		if kept, err := w.evaluate(); !kept {
			return err
		}
		point = Resolved{Solver: w.info, Implementation: w.solver}
		point.Task, err = w.resolve()
		point.Task.Notes = append(point.Task.Notes, w.unlike...)
	}
	if err == nil {
		if _, random := point.Task.Params["seed"]; random || w.used("seed") {
			point.Coordinates = w.spell(w.coordinates)
		} else if point.Coordinates = w.spell(w.seedless); point.Coordinates == w.lastSeedless {
			return nil
		} else {
			point.Unrepeated = slices.Contains(w.Settings.Varying, "seed")
		}
		w.lastSeedless = point.Coordinates
		if w.seen.repeats(point.Coordinates) {
			return nil
		}
		if err = w.visit(point); err == nil {
			w.tally.Points++
			if w.replicating && !reseeded {
				w.latest = new(point)
			}
			return nil
		} else if !errors.As(err, new(*solver.Error)) {
			return err
		}
	}
	fault, ok := errors.AsType[*solver.Error](err)
	if !ok {
		fault = &solver.Error{Reason: err.Error()}
	}
	if !fault.Skip {
		refusal := cmp.Or(w.places[fault.Param], w.placeOf("grid")).errorf("%s", fault.Reason)
		if len(w.solvers) == 1 {
			return refusal
		}
		// Another solver may well take what this one refuses.
		w.refusal = cmp.Or(w.refusal, refusal)
	}
	w.leaveOut(fault.Reason)
	return nil
}

func (w *walk) leaveOut(reason string) {
	const mostReasons = 20
	if len(w.tally.LeftOut) >= mostReasons && w.tally.LeftOut[reason] == 0 {
		reason = "other reasons"
	}
	w.tally.LeftOut[reason]++
}

func (w *walk) derive() {
	for _, e := range w.derived {
		v := e.Eval(w.valueOf)
		// A program's float stays one when it is only given another name.
		if w.info.External && (pointed.MatchString(e.Text) || len(e.uses) == 1 && e.Text == e.uses[0] && isReal(w.values[e.Text])) {
			v = value.AsReal(v)
		}
		w.values[e.name] = v
	}
}

// evaluate computes the derived values, and reports whether the point meets every condition.
func (w *walk) evaluate() (kept bool, err error) {
	w.derive()
	for _, e := range w.where {
		if !e.Holds(w.valueOf) {
			w.leaveOut("where " + e.Text)
			return false, nil
		}
	}
	for _, e := range w.derived {
		switch x, _ := value.Float(w.values[e.name]); {
		case math.IsNaN(x):
			return false, e.errorf("%s = %s is no number at %s", e.name, e.Text, w.spell(w.seedless))
		case math.IsInf(x, 0):
			return false, e.errorf("%s = %s is %v at %s", e.name, e.Text, x, w.spell(w.seedless))
		}
	}
	return true, nil
}

func (w *walk) resolve() (solver.Task, error) {
	values := make(solver.Values, max(len(w.given), len(w.info.Params)))
	for name := range w.given {
		values[name] = w.values[name]
	}
	for _, p := range w.info.Params {
		if !w.given[p.Name] {
			if p.Default != nil {
				values[p.Name] = value.Plain(p.Default)
			}
			continue
		}
		var err error
		if values[p.Name], err = p.Check(values[p.Name]); err != nil {
			if w.axisIndex(p.Name) < 0 {
				err = fmt.Errorf("%w (derived at %s)", err, w.spell(w.seedless))
				if x, _ := value.Float(w.values[p.Name]); p.Kind == solver.Whole && x != math.Trunc(x) {
					err = fmt.Errorf("%w; round it with ceil", err)
				}
			}
			return solver.Task{}, &solver.Error{Param: p.Name, Reason: err.Error()}
		}
	}
	point := w.solverPoint(values)
	point.Given = w.given
	point.Varying = w.varying
	point.Dimensions = w.spans
	point.Timeout = w.Settings.Timeout
	return w.solver.Resolve(point)
}

func (w *walk) valueOf(field names.Field) any {
	if field.Name == "solver" {
		return w.info.Name
	}
	return w.values[field.Name]
}
