package series

import (
	"slices"

	"github.com/sweep/sweep/internal/run"
)

// unheard reports whether a cell could not compete only for want of results, so that it may yet be the best.
func (c Contest) unheard(cell *Cell) bool {
	gap := cell.Gap()
	return len(c.Cells) > 1 && (c.Barred[cell] || gap != "" && gap != run.Diverged && gap != run.Pruned)
}

// Awaits reports whether a grid has yet to run a setting of a contest. The best so far then stands for nothing.
func (g *Grid) Awaits(c Contest) bool {
	if g.Sweep.Settings.Outside || g.Sweep.Settings.Search != nil {
		return false
	}
	return slices.ContainsFunc(c.Cells, func(cell *Cell) bool { return cell.Pending > 0 && c.unheard(cell) })
}

// Undecided reports whether more runs may find a better setting than the winner. In a search, a trial that failed has lost.
func (g *Grid) Undecided(c Contest) bool {
	if g.followers == nil && g.Unspent(c.Cells) != nil {
		return true
	}
	return slices.ContainsFunc(c.Cells, func(cell *Cell) bool {
		return cell.provisional || c.unheard(cell) && (cell.Pending > 0 || g.Sweep.Settings.Search == nil)
	})
}
