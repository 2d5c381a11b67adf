package series

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// Pool makes one cell of those that agree on some axes, and forgets the other axes. Their runs become its replicates.
func (g *Grid) Pool(axes []string) {
	var pooled []*Cell
	for _, cells := range g.Group(g.Cells, axes) {
		whole := *cells[0]
		whole.Coords = g.Key(cells[0], axes)
		whole.values = slices.Clone(whole.values)
		for _, c := range cells[1:] {
			whole.values = append(whole.values, c.values...)
			whole.cutShort = slices.Concat(whole.cutShort, c.cutShort)
			whole.Pending += c.Pending
			whole.Diverged += c.Diverged
			whole.Failed += c.Failed
			whole.Marked += c.Marked
			whole.Mixed = true
		}
		if len(cells) > 1 {
			whole.seeds = make([]int, len(whole.values)/len(whole.fields))
			for i := range whole.seeds {
				whole.seeds[i] = i
			}
		}
		pooled = append(pooled, &whole)
	}
	g.Axes, g.Cells = axes, pooled
}

// FindSplit returns the axes that --by names. Only runs without a grid are pooled, so only they can be split.
func (s *Study) FindSplit(written []string) ([]string, error) {
	if len(written) > 0 && !s.Sweep.Settings.Outside {
		return nil, usage.Errorf(
			"--by is for recorded and imported runs; a grid is already split by its axes, and --where chooses among them",
		)
	}
	if slices.Equal(written, []string{byNone}) && !slices.Contains(s.Sweep.Settings.Axes, byNone) {
		return nil, nil
	}
	return s.FindAxes("by", written...)
}

// byNone in place of axes pools all runs.
const byNone = "none"

var countsRepeats = regexp.MustCompile(`(?i)seed|^(fold|trial|rep|repeat|repetition|replicate)(.?(id|idx|index))?$`)

// unlikeAxes returns the axes that part runs without a grid: those in which runs at the same x differ, at enough places for a fit.
// One with a value for nearly each run, such as a name, parts none. Of axes that go together, the one with the fewest values is enough.
func (g *Grid) unlikeAxes(x []names.Field, along, tuned []string) (split []string) {
	atPlace := map[string][]*Cell{}
	for _, c := range g.Cells {
		place := ""
		for _, field := range x {
			place += fmt.Sprint(c.Level(field), " ")
		}
		atPlace[place] = append(atPlace[place], c)
	}
	tunings := len(g.Group(g.Cells, tuned))
	candidates := slices.DeleteFunc(g.Varying(Without(g.Axes, slices.Concat(along, tuned)...)), func(axis string) bool {
		followsTuned := len(tuned) > 0 && tunings < len(g.Cells) && g.isNumeric(axis) &&
			tunings == len(g.Group(g.Cells, append(slices.Clip(tuned), axis)))
		return followsTuned || countsRepeats.MatchString(axis)
	})
	values := map[string]int{}
	for _, axis := range candidates {
		values[axis] = len(g.Group(g.Cells, []string{axis}))
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return values[a] - values[b] })

	stillDiffers := func(axis string) bool {
		differ := func(cells []*Cell) bool { return len(g.Group(cells, []string{axis})) > 1 }
		places := 0
		for _, cells := range atPlace {
			if slices.ContainsFunc(g.Group(cells, split), differ) {
				places++
			}
		}
		return places >= FewestPoints
	}
	for _, axis := range candidates {
		if values[axis]*FewestPoints <= len(g.Cells) && stillDiffers(axis) {
			split = append(split, axis)
		}
	}
	// Where a number is left that parts no groups, the others may only go along with it, as a batch size does with the tokens.
	if slices.ContainsFunc(candidates, func(axis string) bool { return g.isNumeric(axis) && stillDiffers(axis) }) {
		split = slices.DeleteFunc(split, g.isNumeric)
	}
	return only(g.Axes, split)
}

func (g *Grid) isNumeric(axis string) bool {
	return slices.ContainsFunc(g.Cells, func(c *Cell) bool {
		_, numeric := value.Float(g.Coord(c, axis))
		return numeric
	})
}
