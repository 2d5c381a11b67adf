// Package identity turns resolved points into the members of a sweep, and gives each its run id.
package identity

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/digest"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/spec"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// identify sets a member's stored parameters and its run id: a hash of the solver, its version, the
// parameters, the command's words and the content of the inputs. A file that a parameter names counts
// by content alone. Stored ids depend on this recipe, so it must never change.
func identify(m *store.Member) {
	m.ParamsJSON = value.JSON(m.Params)
	params, others := m.ParamsJSON, []any{}
	if len(m.Setup.Inputs) > 0 {
		byContent := maps.Clone(m.Params)
		for _, input := range m.Setup.Inputs {
			if input.Param != "" {
				byContent[input.Param] = input.Digest
			} else {
				others = append(others, []any{input.Path, input.Digest})
			}
		}
		params = value.JSON(byContent)
	}
	words := []any{}
	for _, word := range m.Setup.Command {
		words = append(words, word)
	}
	text := value.AppendJSON(make([]byte, 0, 512), []any{m.Setup.Solver, int64(m.Setup.Version), words, others})
	sum := sha256.Sum256(append(text, params...))
	m.RunID = hex.EncodeToString(sum[:12])
}

// A Resolver turns the points of one spec into members. It reads each input once, and shares equal setups.
type Resolver struct {
	dir     string
	digests map[string]string
	setups  map[string]*store.Setup
}

// NewResolver returns one for a spec in the given folder.
func NewResolver(dir string) *Resolver {
	return &Resolver{dir, map[string]string{}, map[string]*store.Setup{}}
}

// Member returns what is stored of a point.
func (r *Resolver) Member(point spec.Point) (store.Member, error) {
	task, theory := point.Task, point.Solver.Complete(point.Task.Theory)
	setup := store.Setup{
		Solver: point.Solver.Name, Version: point.Solver.Version, Dir: r.dir, Command: task.Command, Notes: task.Notes,
		Fit: settings.Fit{X: theory.X, Metric: theory.Metric},
	}
	for _, path := range task.Inputs {
		setup.Inputs = append(setup.Inputs, store.Input{Path: filepath.ToSlash(filepath.Clean(path))})
	}
	slices.SortFunc(setup.Inputs, func(a, b store.Input) int { return strings.Compare(a.Path, b.Path) })
	setup.Inputs = slices.Compact(setup.Inputs)
	for _, p := range point.Solver.Params {
		if p.Kind == solver.File && task.Params[p.Name] != nil {
			setup.Inputs = append(setup.Inputs, store.Input{Path: task.Params.Text(p.Name), Param: p.Name})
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
	key := fmt.Sprintf("%q %q %q %q %q", setup.Solver, setup.Fit, setup.Command, setup.Notes, setup.Inputs)
	if r.setups[key] == nil {
		r.setups[key] = &setup
	}
	m := store.Member{Point: point.Coordinates, Setup: r.setups[key], Params: task.Params, Cost: 1, Slope: task.Theory.Slope}
	if task.Cost > 0 {
		m.Cost = min(task.Cost, 1e100)
	}
	if x := task.Params.Float(setup.Fit.X); m.Slope != nil && x > 0 {
		m.Rate = new(math.Pow(x, *m.Slope))
	}
	identify(&m)
	return m, nil
}
