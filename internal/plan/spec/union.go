package spec

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/value"
)

// readGrids reads one grid, or a list of them. Each of a list becomes a spec of its own, with all other keys.
func (s *Spec) readGrids(keys map[string]*node, source Source) error {
	list := keys["grid"]
	if list == nil || list.kind != yaml.SequenceNode {
		return s.readGrid(keys, source)
	}
	axes, err := axesOfGrids(list)
	if err != nil {
		return err
	}
	var parts []*Spec
	for i, grid := range list.items {
		part, own := *s, maps.Clone(keys)
		part.places = maps.Clone(s.places)
		own["grid"] = grid
		part.places["grid"] = grid.place
		part.spellings = map[string]string{}
		part.firstSpelling = map[string]string{}
		part.absent = slices.DeleteFunc(slices.Concat(axes...), func(name string) bool { return slices.Contains(axes[i], name) })
		if err := part.readGrid(own, source); err != nil {
			return err
		}
		parts = append(parts, &part)
	}
	*s = *parts[0]
	s.parts = parts
	s.Settings.Axes = nil
	s.Settings.Varying = nil
	s.Settings.Sources = map[string][]string{}
	s.Settings.Sampled = maps.Clone(s.Settings.Sampled)
	var points float64
	for _, part := range parts {
		s.join(part)
		points += part.size()
	}
	if points > MaxPoints {
		return tooManyPoints(list.place, points)
	}
	s.declare()
	return nil
}

func axesOfGrids(list *node) (axes [][]string, err error) {
	if len(list.items) == 0 {
		return nil, list.errorf("the list of grids is empty")
	}
	lone := 0
	for _, grid := range list.items {
		entries, err := grid.entries("each grid of a list")
		if err != nil {
			return nil, err
		}
		var own []string
		for _, entry := range entries {
			if key := strings.ToLower(entry.key.raw); key == "solver" || key == "replicates" {
				return nil, entry.key.errorf("%s holds for all grids of a list, so put it at the top level", key)
			}
			own = append(own, names.Latin(entry.key.raw))
		}
		if len(own) == 1 && !slices.Contains(slices.Concat(axes...), own[0]) {
			lone++
		}
		axes = append(axes, own)
	}
	if lone == len(axes) && lone > 1 {
		return nil, list.errorf("each dash starts a grid of its own, and these have one axis each; to cross the axes, delete the dashes")
	}
	return axes, nil
}

// join adds what a part knows to the whole.
func (s *Spec) join(part *Spec) {
	whole := &s.Settings
	for _, name := range part.Settings.Axes {
		if !slices.Contains(whole.Axes, name) {
			whole.Axes = append(whole.Axes, name)
		}
		differs := func(other *Spec) bool {
			theirs := other.axisIndex(name)
			ours := part.axisIndex(name)
			return ours >= 0 && (theirs < 0 || value.JSON(other.axes[theirs].at(0)) != value.JSON(part.axes[ours].at(0)))
		}
		if !slices.Contains(whole.Varying, name) &&
			(slices.Contains(part.Settings.Varying, name) || slices.ContainsFunc(s.parts, differs)) {
			whole.Varying = append(whole.Varying, name)
		}
	}
	maps.Copy(whole.Sources, part.Settings.Sources)
	if whole.Sampled == nil {
		whole.Sampled = maps.Clone(part.Settings.Sampled)
	}
	maps.Copy(whole.Sampled, part.Settings.Sampled)
	for _, zip := range part.Settings.Zips {
		if !slices.ContainsFunc(whole.Zips, func(known []string) bool { return slices.Equal(known, zip) }) {
			whole.Zips = append(whole.Zips, zip)
		}
	}
	for _, warning := range part.Warnings {
		s.warn("%s", warning)
	}
}

// grids returns the specs whose points make up this one's.
func (s *Spec) grids() []*Spec {
	if s.parts == nil {
		return []*Spec{s}
	}
	return s.parts
}

// A visited set holds the points of the grids so far, so that a point in two of them counts once.
type visited map[[16]byte]bool

// repeats adds a point, and reports whether it was there. A nil set holds nothing.
func (v visited) repeats(coordinates string) bool {
	if v == nil {
		return false
	}
	sorted, _ := value.ParseObject(coordinates)
	sum := sha256.Sum256([]byte(value.JSON(sorted)))
	key := [16]byte(sum[:])
	repeated := v[key]
	v[key] = true
	return repeated
}

// dropAbsent removes the derived values and the clauses that use an axis of another grid, and those that depend on them.
func (s *Spec) dropAbsent() {
	usesAbsent := func(e *expression) bool {
		return slices.ContainsFunc(e.uses, func(name string) bool { return slices.Contains(s.absent, name) })
	}
	// A name that this grid derives is not absent, although another grid has it as an axis.
	s.absent = slices.DeleteFunc(s.absent, func(name string) bool { return slices.Contains(s.names(), name) })
	for i := slices.IndexFunc(s.derived, usesAbsent); i >= 0; i = slices.IndexFunc(s.derived, usesAbsent) {
		s.absent = append(s.absent, s.derived[i].name)
		s.derived = slices.Delete(s.derived, i, i+1)
	}
	for _, e := range s.where {
		if e.Expression = e.Without(func(f names.Field) bool { return slices.Contains(s.absent, f.Name) }); e.Expression != nil {
			e.uses = names.Bare(e.Fields...)
		}
	}
	s.where = slices.DeleteFunc(s.where, func(e *expression) bool { return e.Expression == nil })
}
