package series

import (
	"cmp"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A Contest is the choice of the best among cells; see fit.Best.
type Contest struct {
	Cells   []*Cell
	Metric  names.Field
	Winner  *Cell // nil if no cell could compete
	HeldOut fit.Sample
	Barred  map[*Cell]bool       // the cells that had results, but too few
	ofSeed  func(seed int) *Cell // from which HeldOut has a seed; nil if all are the winner's
}

// Best holds a contest. A cell with a diverged or pruned replicate does not compete.
func Best(cells []*Cell, metric names.Field, maximize bool) Contest {
	contest := Contest{Cells: cells, Metric: metric}
	var eligible []*Cell
	var candidates []fit.Sample
	for _, c := range cells {
		if s := c.Sample(metric); c.Diverged == 0 && c.pruned == nil && !c.Infeasible && len(s.Values) > 0 {
			eligible = append(eligible, c)
			candidates = append(candidates, s)
		}
	}
	switch len(eligible) {
	case 0:
	case 1:
		contest.Winner = eligible[0]
		contest.HeldOut = candidates[0]
	default:
		choice := fit.Best(candidates, maximize)
		if choice.Barred != nil && cells[0].Setup.Outside { // no grid has asked for the seeds that these lack
			choice = fit.BestMean(candidates, maximize)
		}
		contest.Winner = eligible[choice.Winner]
		contest.HeldOut = choice.HeldOut
		contest.Barred = map[*Cell]bool{}
		if choice.OfSeed != nil {
			contest.ofSeed = func(seed int) *Cell { return eligible[choice.OfSeed(seed)] }
		}
		for _, i := range choice.Barred {
			contest.Barred[eligible[i]] = true
		}
	}
	return contest
}

// RunnersUp returns at most so many of the other cells that could compete. They are ranked on the seeds that they share.
func (c Contest) RunnersUp(most int, maximize bool) []*Cell {
	samples := map[*Cell]fit.Sample{}
	rivals := slices.DeleteFunc(slices.Clone(c.Cells), func(cell *Cell) bool {
		samples[cell] = cell.Sample(c.Metric)
		mean, _ := cell.Mean(c.Metric)
		return cell == c.Winner || c.Barred[cell] || cell.Infeasible || math.IsNaN(mean)
	})
	slices.SortStableFunc(rivals, func(a, b *Cell) int {
		return cmp.Compare(value.Sign(maximize)*fit.Gap(samples[a], samples[b]), 0)
	})
	return rivals[:min(most, len(rivals))]
}

// Edges returns the axes on which the winner has the last value that was tried in one direction.
// That is no edge if the parameter can go no further, or if the axis makes no difference there.
func (g *Grid) Edges(contest Contest, over []string) (edges []notes.OnEdge) {
	if contest.Winner == nil {
		return nil
	}
	best, _ := contest.Winner.Mean(contest.Metric)
	for _, axis := range over {
		if found, searched := g.rangeEdge(contest.Winner, axis); searched {
			edges = append(edges, found...)
			continue
		}
		own, numeric := value.Float(g.Coord(contest.Winner, axis))
		var smaller, larger, tied bool
		unheard := map[bool]bool{} // by whether the value is larger
		for _, c := range g.neighbours(contest, axis, over) {
			other, comparable := value.Float(g.Coord(c, axis))
			if !numeric || !comparable || other == own {
				continue
			}
			// A run that diverged shows that the optimum is not there. One that is unfinished shows nothing.
			if c.Diverged == 0 && len(c.seeds) == 0 {
				unheard[other > own] = true
				continue
			}
			mean, _ := c.Mean(contest.Metric)
			smaller = smaller || other < own
			larger = larger || other > own
			tied = tied || mean == best
		}
		if smaller != larger && !tied && !atLimit(contest.Winner.Setup.Solver, axis, own, smaller) {
			edges = append(edges, notes.OnEdge{Axis: axis, Largest: smaller, Unheard: unheard[smaller]})
		}
	}
	return edges
}

// neighbours returns the rivals that differ from the winner on one axis alone. Where there is none, as in a sample, it returns all.
func (g *Grid) neighbours(contest Contest, axis string, over []string) []*Cell {
	others := Without(over, axis)
	own := value.JSON(g.Key(contest.Winner, others))
	line := slices.DeleteFunc(slices.Clone(contest.Cells), func(c *Cell) bool { return value.JSON(g.Key(c, others)) != own })
	if len(line) < 2 {
		return contest.Cells
	}
	return line
}

// atLimit reports whether x is the largest, or the smallest, value that a solver's parameter can have.
func atLimit(solverName, name string, x float64, largest bool) bool {
	found, err := solver.Lookup(solverName)
	if err != nil {
		return false
	}
	param, _ := found.Describe().Param(name)
	return param.Range != nil && (largest && x == param.Range.Max || !largest && x == param.Range.Min)
}

// PassedOver says which cells could not compete.
func (c Contest) PassedOver() (all []notes.Note) {
	if AnyDiverged(c.Cells) && c.Winner != nil {
		all = append(all, notes.DivergedRivals)
	}
	if AnyDiverged(c.Cells) && c.Winner == nil {
		all = append(all, notes.NoMean)
	}
	if len(c.Cells) > 1 && c.Winner != nil && c.Winner.Failed > 0 {
		all = append(all, notes.WinnerFailed)
	}
	if c.Winner != nil {
		all = append(all, Lacking(c.Cells, c.Metric)...)
	}
	if len(c.Barred) > 0 {
		all = append(all, notes.BarredRivals)
	}
	return slices.Clip(all)
}
