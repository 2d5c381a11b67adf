package series

import (
	"slices"

	"github.com/sweep/sweep/internal/formula"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/suggest"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// keep drops the cells whose coordinates fail a condition.
func (g *Grid) keep(where string) error {
	condition, err := formula.Compile(where)
	if err != nil {
		return usage.Errorf("bad --where %q: %w", where, err)
	}
	axes := make([]string, len(condition.Names))
	for i, written := range condition.Names {
		var ok bool
		if axes[i], ok = settings.Match(written, g.Axes); !ok {
			return usage.Errorf("--where names %q, which is not an axis (a word needs quotes)%s", written, suggest.Hint(written, g.Axes))
		}
	}
	var kept []*Cell
	for _, c := range g.Cells {
		switch holds, err := condition.Eval(func(i int) any { return g.Coord(c, axes[i]) }); {
		case err != nil:
			return usage.Errorf("cannot evaluate --where %q: %w", where, err)
		case holds == true:
			kept = append(kept, c)
		case holds != false:
			return usage.Errorf("--where %q is %s, but must be true or false", where, value.JSON(holds))
		}
	}
	if len(kept) == 0 {
		return usage.Errorf("--where %q holds at no point of %s", where, g.Sweep.Name)
	}
	isConstant := func(axis string) bool { return len(g.Group(kept, []string{axis})) == 1 }
	g.Cells, g.Sweep.Settings.Varying = kept, slices.DeleteFunc(slices.Clone(g.Sweep.Settings.Varying), isConstant)
	return nil
}
