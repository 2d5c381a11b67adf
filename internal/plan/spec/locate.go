package spec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// Reload reads a spec again from what its plan recorded: the text, the path that it had, and the JSON list of words.
func Reload(text, path, wordsJSON, dir string, earlier *settings.After) (*Spec, error) {
	recorded, err := value.ParseObject(`{"words":` + wordsJSON + `}`)
	if err != nil {
		return nil, err
	}
	source := Source{Text: text, Dir: dir, Earlier: earlier}
	if text != "" {
		source.File = path
	}
	words, _ := recorded["words"].([]any)
	for _, word := range words {
		// The flags --solver and --replicates mean what the words without dashes do.
		source.Words = append(source.Words, strings.TrimPrefix(value.Text(word), "--"))
	}
	return Load(source)
}

// A Locator resolves single points of a spec, which need not lie on its grid. It is not safe for concurrent use.
type Locator struct{ walks []*walk }

// Locator returns one for all of the spec's solvers.
func (s *Spec) Locator() *Locator {
	l := &Locator{}
	for _, grid := range s.grids() {
		for _, each := range grid.solvers {
			l.walks = append(l.walks, grid.newWalk(each, nil, nil))
		}
	}
	return l
}

// takes reports whether coordinates are of this walk's solver and grid.
func (w *walk) takes(coordinates map[string]any) bool {
	isGiven := func(name string) bool { _, given := coordinates[name]; return given }
	return (len(w.solvers) == 1 || w.info.Name == coordinates["solver"]) && !slices.ContainsFunc(w.absent, isGiven)
}

// moveTo sets the axes and the derived values. An axis that the coordinates lack takes its first value.
func (l *Locator) moveTo(coordinates map[string]any) (*walk, error) {
	i := slices.IndexFunc(l.walks, func(w *walk) bool { return w.takes(coordinates) })
	if i < 0 {
		return nil, fmt.Errorf("the spec has no grid for %s", value.JSON(coordinates))
	}
	w := l.walks[i]
	for _, other := range l.walks[i+1:] { // the grid with the fewest further axes fits best
		if other.takes(coordinates) && len(other.axes) < len(w.axes) {
			w = other
		}
	}
	for _, a := range w.axes {
		v, given := coordinates[a.name]
		if !given {
			v = a.at(0)
		}
		w.values[a.name] = v
	}
	w.derive()
	return w, nil
}

// Values returns the axes and the derived values at some coordinates.
func (l *Locator) Values(coordinates map[string]any) (map[string]any, error) {
	w, err := l.moveTo(coordinates)
	if err != nil {
		return nil, err
	}
	return maps.Clone(w.values), nil
}

// Resolve returns the point at some coordinates. It does not apply the spec's conditions.
func (l *Locator) Resolve(coordinates map[string]any) (Resolved, error) {
	w, err := l.moveTo(coordinates)
	if err != nil {
		return Resolved{}, err
	}
	for _, e := range w.derived {
		if x, _ := value.Float(w.values[e.name]); !value.Finite(x) {
			return Resolved{}, &solver.Error{Param: e.name, Reason: e.name + " is not finite"}
		}
	}
	task, err := w.resolve()
	if fault, ok := errors.AsType[*solver.Error](err); ok && !fault.Skip {
		return Resolved{}, w.placeOf(fault.Param).errorf("%w", fault)
	} else if err != nil {
		return Resolved{}, err
	}
	task.Notes = append(task.Notes, w.unlike...)
	point := Resolved{Solver: w.info, Implementation: w.solver, Task: task, Coordinates: w.spell(w.seedless)}
	if _, random := task.Params["seed"]; random || w.used("seed") {
		point.Coordinates = w.spell(w.coordinates)
	}
	return point, nil
}

// Derivation returns the expression of a derived name, or nil.
func (l *Locator) Derivation(name string) *expr.Expression {
	for _, w := range l.walks {
		if i := slices.IndexFunc(w.derived, func(e *expression) bool { return e.name == name }); i >= 0 {
			return w.derived[i].Expression
		}
	}
	return nil
}
