package feedback

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

// precision adds seeds to each group whose interval is wider than the sweep's precision.
type precision struct{}

func (precision) applies(sweep store.Sweep, busy bool) bool {
	return sweep.Settings.Precision > 0 && !busy
}

// A need is the number of seeds that a cell should have.
type need struct {
	cell  *series.Cell
	seeds int
}

func (precision) propose(ctx context.Context, study *series.Study, locate func(witness) (*spec.Locator, error)) (round, error) {
	s := study.Sweep.Settings
	reports := slices.DeleteFunc(slices.Clone(s.Reports), func(r settings.Report) bool { return r.Kind() != "rates" })
	if len(reports) == 0 {
		reports = []settings.Report{{}}
	}
	var grid *series.Grid
	var needs []*need // in the grid's order
	byPoint := map[string]*need{}
	for _, options := range reports {
		rates, err := study.FitRates(ctx, report.RateOptions(options))
		if err != nil || slices.ContainsFunc(rates.Cells, func(c *series.Cell) bool { return c.Pending > 0 }) {
			return round{}, err
		}
		grid = rates.Grid
		for _, c := range rates.Cells {
			if byPoint[c.Point] == nil {
				byPoint[c.Point] = &need{cell: c}
				needs = append(needs, byPoint[c.Point])
			}
		}
		for _, rate := range rates.Rates {
			for _, c := range rate.Cells {
				if c.Seeded && c.Diverged == 0 && rate.Slope.Margin > s.Precision {
					byPoint[c.Point].seeds = max(byPoint[c.Point].seeds, seedsFor(c.Runs(), rate.Slope.Margin, s))
				}
			}
		}
	}
	return seedRound(ctx, grid, slices.DeleteFunc(needs, func(n *need) bool { return n.seeds <= n.cell.Runs() }), locate)
}

// seedsFor aims a little past the count at which the margin should reach the precision. It grows by
// a quarter at least, so that few looks are taken, and fourfold at most, since early margins are rough.
func seedsFor(have int, margin float64, s settings.Sweep) int {
	excess := margin / s.Precision
	growth := min(4, max(1.25, 1.1*excess*excess))
	return int(min(float64(s.MaxReplicates), math.Ceil(growth*float64(have))))
}

func seedRound(ctx context.Context, grid *series.Grid, needs []*need, locate func(witness) (*spec.Locator, error)) (round, error) {
	r := round{reason: fmt.Sprintf("where the interval is wider than ±%v", grid.Sweep.Settings.Precision)}
	var cells []*series.Cell
	for _, n := range needs {
		cells = append(cells, n.cell)
		r.points += int64(n.seeds - n.cell.Runs())
	}
	tasks, err := grid.Tasks(ctx, cells)
	if err != nil {
		return round{}, err
	}
	for i, task := range tasks {
		if _, err := locate(witness{cells[i].Point, task.ID, cells[i].Setup.Dir}); err != nil {
			return round{}, err
		}
	}
	r.each = func(propose func(proposal) error) error {
		for _, n := range needs {
			coordinates, err := value.ParseObject(n.cell.Point)
			for seed := n.cell.Runs() + 1; seed <= n.seeds && err == nil; seed++ {
				coordinates["seed"] = int64(seed)
				err = propose(proposal{coordinates: coordinates})
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return r, nil
}
