package sweep

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/spec"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// addSeeds plans the next round of each finished sweep that has not reached its precision.
// A round depends on the stored results alone, so an interrupted sweep takes the same ones.
func (db *DB) addSeeds(ctx context.Context, names []string, notice func(string)) (added bool, err error) {
	sweeps, err := db.store().Sweeps(ctx)
	for _, sweep := range sweeps {
		if sweep.Settings.Precision == 0 || sweep.Partial || sweep.Cancelled || len(names) > 0 && !slices.Contains(names, sweep.Name) {
			continue
		}
		round, err := db.nextRound(ctx, sweep)
		if usage.Is(err) && len(names) == 0 {
			notice(fmt.Sprintf("%s: no seeds are added, as its report cannot be made: %v", sweep.Name, err))
		} else if err != nil {
			return false, err
		}
		if round.runs == 0 {
			continue
		}
		notice(fmt.Sprintf("%s: adding %s where the interval is wider than ±%v", sweep.Name, value.Count(round.runs, "run"), sweep.Settings.Precision))
		if err := db.store().Extend(ctx, sweep, round.produce); err != nil {
			return false, err
		}
		added = true
	}
	return added, err
}

// checkSeedOnly refuses a task that differs from that of the seed before in more than the seed, since rounds copy tasks.
func checkSeedOnly(before, m store.Member) error {
	if seed, _ := m.Params["seed"].(int64); seed < 2 || before.Setup == nil {
		return nil
	}
	copied := maps.Clone(before.Params)
	if copied["seed"] = m.Params["seed"]; before.Setup != m.Setup || value.JSON(copied) != m.ParamsJSON {
		return &solver.Error{Param: "precision", Reason: "precision adds seeds later, so no input or other parameter may depend on the seed"}
	}
	return nil
}

// A round is the seeds to add to some cells.
type round struct {
	cells  []*series.Cell
	tasks  []store.Member // one of each cell
	target map[int64]int  // seeds, by the cell's run
	runs   int64
}

func (db *DB) nextRound(ctx context.Context, sweep store.Sweep) (r round, err error) {
	reports := slices.DeleteFunc(slices.Clone(sweep.Settings.Reports), func(r settings.Report) bool { return r.Kind != "rates" })
	if len(reports) == 0 {
		reports = []settings.Report{{}}
	}
	r.target = map[int64]int{}
	var cells []*series.Cell
	seen := map[string]bool{}
	for _, report := range reports {
		rates, err := series.FitRates(ctx, db.store(), sweep, report)
		if err != nil || slices.ContainsFunc(rates.Cells, func(c *series.Cell) bool { return c.Pending > 0 }) {
			return round{}, err
		}
		for _, c := range rates.Cells {
			if key := value.JSON(c.Coords); !seen[key] {
				seen[key], cells = true, append(cells, c)
			}
		}
		for _, rate := range rates.Rates {
			for _, c := range rate.Cells {
				if c.Seeded && c.Diverged == 0 && rate.Slope.Margin > sweep.Settings.Precision {
					r.target[c.Run] = max(r.target[c.Run], seedsFor(c.Runs(), rate.Slope.Margin, sweep.Settings))
				}
			}
		}
	}
	var runs []int64
	for _, c := range cells {
		if more := int64(r.target[c.Run] - c.Runs()); more > 0 {
			r.cells, runs, r.runs = append(r.cells, c), append(runs, c.Run), r.runs+more
		}
	}
	if sweep.Points+r.runs > spec.MaxPoints {
		return round{}, fmt.Errorf("the precision of %s would take it past the limit of 20,000,000 points", sweep.Name)
	}
	planned, err := db.store().Provenance(ctx, sweep)
	if err != nil {
		return round{}, err
	}
	r.tasks, err = db.store().Members(ctx, runs)
	for _, task := range r.tasks {
		if planned.SpecPath != "" { // the finished runs may be from before the folder moved
			task.Setup.Dir = filepath.Dir(planned.SpecPath)
		}
	}
	return r, err
}

// seedsFor aims a little past the count at which the margin should reach the precision. It grows by
// a quarter at least, so that few looks are taken, and fourfold at most, since early margins are rough.
func seedsFor(have int, margin float64, s settings.Sweep) int {
	excess := margin / s.Precision
	growth := min(4, max(1.25, 1.1*excess*excess))
	return int(min(float64(s.MaxReplicates), math.Ceil(growth*float64(have))))
}

// produce copies each cell's stored task with new seeds. Nothing is resolved again.
func (r round) produce(add func(store.Member) error) error {
	for i, c := range r.cells {
		m := r.tasks[i]
		params, err := value.ParseObject(m.ParamsJSON)
		if err != nil {
			return err
		}
		for seed := c.Runs() + 1; seed <= r.target[c.Run]; seed++ {
			m.Params = maps.Clone(params)
			m.Params["seed"], m.Point = int64(seed), c.PointWithSeed(seed)
			identify(&m)
			if err := add(m); err != nil {
				return err
			}
		}
	}
	return nil
}
