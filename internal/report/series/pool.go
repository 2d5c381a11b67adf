package series

import (
	"slices"

	"github.com/sweep/sweep/internal/usage"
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
	return s.FindAxes("by", written...)
}
