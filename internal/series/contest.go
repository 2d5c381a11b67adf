package series

import (
	"slices"

	"github.com/sweep/sweep/internal/fit"
)

// A Contest is the choice of the best among cells; see fit.Best.
type Contest struct {
	Winner  *Cell // nil if no cell could compete
	HeldOut fit.Sample
	Barred  map[*Cell]bool // the cells that had results, but too few
}

// What reports say of the cells that a contest passed over.
const (
	DivergedNote = "settings with a diverged run did not compete"
	BarredNote   = "settings with too few finished seeds did not compete"
)

// AnyDiverged reports whether a run of any of the cells diverged.
func AnyDiverged(cells []*Cell) bool {
	return slices.ContainsFunc(cells, func(c *Cell) bool { return c.Diverged > 0 })
}

// Best holds a contest. A cell with a diverged replicate does not compete.
func (g *Grid) Best(cells []*Cell, metric string, maximize bool) Contest {
	var eligible []*Cell
	var candidates []fit.Sample
	for _, c := range cells {
		if s := g.Sample(c, metric); c.Diverged == 0 && len(s.Values) > 0 {
			eligible, candidates = append(eligible, c), append(candidates, s)
		}
	}
	switch len(eligible) {
	case 0:
		return Contest{}
	case 1:
		return Contest{Winner: eligible[0], HeldOut: candidates[0]}
	}
	choice := fit.Best(candidates, maximize)
	barred := map[*Cell]bool{}
	for _, i := range choice.Barred {
		barred[eligible[i]] = true
	}
	return Contest{eligible[choice.Winner], choice.HeldOut, barred}
}
