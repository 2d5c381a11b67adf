package spec

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A dimension is one or more axes that walk together.
type dimension struct {
	axes     []*axis
	size     int
	distinct []int // the positions that repeat no earlier one; nil if there are too many to list
}

// listable is the most positions that are searched for repeats in advance. No written list is longer.
// A longer dimension is a range, whose repeats are neighbours, or a sample, which may repeat.
const listable = maxBytes / 2

func (s *Spec) readZips(n *node) error {
	groups := n.list()
	if len(groups) > 0 && groups[0].kind == yaml.ScalarNode {
		groups = []*node{n}
	}
	var zipped []string
	for _, group := range groups {
		written, err := group.texts("a name in zip")
		if err != nil {
			return err
		}
		var names []string
		for _, name := range written {
			param, _ := findParam(s.solvers, name)
			i := s.axisIndex(param.Name)
			switch {
			case slices.Contains(s.absent, param.Name):
				continue
			case i < 0:
				return group.errorf("zip names %q, which is not an axis of the grid%s", name, suggest.Hint(name, s.names()[:len(s.axes)]))
			case s.axes[i].sampled || s.axes[i].searched || slices.Contains(zipped, param.Name):
				return group.errorf("zip names %s, which is already zipped, sampled or searched", param.Name)
			case len(names) > 0 && s.axes[i].size != s.axes[s.axisIndex(names[0])].size:
				return group.errorf("zip needs axes of one length, but %s has %s and %s has %d",
					names[0], value.Count(s.axes[s.axisIndex(names[0])].size, "value"), param.Name, s.axes[i].size)
			}
			names = append(names, param.Name)
			zipped = append(zipped, param.Name)
		}
		s.Settings.Zips = append(s.Settings.Zips, names)
	}
	return nil
}

// dimensions returns those that matter to a solver, with the seed's last.
func (s *Spec) dimensions(of solver.Solver) []*dimension {
	var dimensions []*dimension
	byFirstName := map[string]*dimension{}
	known := paramNames(of)
	for _, a := range s.axes {
		if a.searched || !s.open() && !slices.Contains(known, a.name) && !s.used(a.name) {
			continue
		}
		key := slices.Min(s.Settings.WithZipped(a.name))
		if a.sampled {
			key = ""
		}
		if byFirstName[key] == nil {
			byFirstName[key] = &dimension{size: a.size}
			dimensions = append(dimensions, byFirstName[key])
		}
		byFirstName[key].axes = append(byFirstName[key].axes, a)
	}
	for _, d := range dimensions {
		d.dropRepeats()
	}
	if i := slices.IndexFunc(dimensions, (*dimension).isSeed); i >= 0 {
		seed := dimensions[i]
		dimensions = append(slices.Delete(dimensions, i, i+1), seed)
	}
	return dimensions
}

func (d *dimension) isSeed() bool { return len(d.axes) == 1 && d.axes[0].name == "seed" }

func (d *dimension) spell(position int) string {
	var text []byte
	for _, a := range d.axes {
		text = append(value.AppendJSON(text, a.at(position)), ',')
	}
	return string(text)
}

func (d *dimension) dropRepeats() {
	if d.size*len(d.axes) > listable {
		return
	}
	seen := map[string]bool{}
	for position := range d.size {
		if text := d.spell(position); !seen[text] {
			seen[text] = true
			d.distinct = append(d.distinct, position)
		}
	}
	d.size = len(d.distinct)
}

// positions yields each position whose values are new.
func (d *dimension) positions(yield func(int) bool) {
	if d.distinct != nil {
		slices.Values(d.distinct)(yield)
		return
	}
	before := ""
	for position := range d.size {
		if text := d.spell(position); text != before {
			if before = text; !yield(position) {
				return
			}
		}
	}
}

// valuesAt returns those of one axis, at the positions where the others have the given coordinates.
func (d *dimension) valuesAt(of *axis, coordinates map[string]any) (values []any) {
	for position := range d.positions {
		differs := func(a *axis) bool { return a != of && value.JSON(a.at(position)) != value.JSON(coordinates[a.name]) }
		if !slices.ContainsFunc(d.axes, differs) {
			values = append(values, of.at(position))
		}
	}
	return values
}
