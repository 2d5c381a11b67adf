package feedback

import (
	"context"
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/plan/search"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// tuning adds the next round of trials at each point whose earlier rounds have finished. Points do not wait for each other.
// What it remembers only saves time.
type tuning struct {
	memories map[int64]*search.Memory // by the run of a point's first trial
	readings map[reading][]float64    // of runs that will not be tried again
}

func newTuning() tuning { return tuning{map[int64]*search.Memory{}, map[reading][]float64{}} }

func (tuning) applies(sweep store.Sweep, _ bool) bool { return sweep.Settings.Search != nil }

// A tuner holds what the points of one search share.
type tuner struct {
	tuning
	*series.Grid
	*settings.Search
	metrics []names.Field
	locator *spec.Locator
}

func (own tuning) propose(ctx context.Context, study *series.Study, locate func(witness) (*spec.Locator, error)) (round, error) {
	metrics, err := study.GoalMetrics()
	if err != nil {
		return round{}, usage.Errorf("the search stops, since %w", err)
	}
	g, err := study.Load(ctx, "", metrics...)
	if err != nil {
		return round{}, err
	}
	t := tuner{tuning: own, Grid: g, Search: study.Sweep.Settings.Search, metrics: metrics}
	var proposals []proposal
	for _, trials := range g.Group(g.Cells, series.Without(g.Axes, t.Names...)) {
		earlier := trials[:len(trials)/t.Parallel*t.Parallel]
		if len(trials) >= t.Trials || slices.ContainsFunc(earlier, func(c *series.Cell) bool { return c.Pending > 0 }) {
			continue
		}
		if t.locator == nil {
			tasks, err := g.Tasks(ctx, trials[:1])
			if err != nil {
				return round{}, err
			}
			if t.locator, err = locate(witness{trials[0].Point, tasks[0].ID, trials[0].Setup.Dir}); err != nil {
				return round{}, err
			}
		}
		next, err := t.nextRound(ctx, earlier, trials)
		if err != nil {
			return round{}, err
		}
		proposals = append(proposals, next...)
	}
	return round{points: int64(len(proposals)), each: func(propose func(proposal) error) error {
		for _, p := range proposals {
			if err := propose(p); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

// nextRound completes the round that follows the earlier trials. A smaller budget may have left a part of it in all.
func (t tuner) nextRound(ctx context.Context, earlier, all []*series.Cell) (proposals []proposal, err error) {
	metric := series.MetricOf(all[0], t.metrics)
	point := t.Coordinates(all[0])
	history, err := t.history(earlier, metric)
	if err != nil {
		return nil, err
	}
	seeds := t.locator.Seeds(point)
	if !all[0].Seeded {
		seeds = seeds[:1]
	}
	hurdles, err := t.hurdles(ctx, earlier, metric, len(seeds))
	if err != nil {
		return nil, err
	}
	round, err := t.locator.Round(point)
	if err != nil {
		return nil, err
	}
	if t.memories[all[0].Run] == nil {
		t.memories[all[0].Run] = &search.Memory{}
	}
	round.Memory = t.memories[all[0].Run]
	round.Start(history)
	for _, c := range all[len(earlier):] {
		round.Add(t.Key(c, t.Names))
	}
	for range min(len(earlier)+t.Parallel, t.Trials) - len(all) {
		values := round.Next()
		if values == nil { // every setting has been tried
			break
		}
		for replicate, seed := range seeds {
			coordinates := maps.Clone(point)
			for i, name := range t.Names {
				coordinates[name] = values[i]
			}
			if seed != nil {
				coordinates["seed"] = seed
			}
			proposals = append(proposals, proposal{coordinates, hurdles[replicate]})
		}
	}
	return proposals, context.Cause(ctx)
}

// history counts a pruned trial as its last value, or as the median finished trial if that is worse.
func (t tuner) history(cells []*series.Cell, metric names.Field) (trials []search.Trial, err error) {
	var finished []float64
	silent := 0
	for _, c := range cells {
		loss := t.Loss(c, metric)
		trials = append(trials, search.Trial{Values: t.Key(c, t.Names), Loss: loss, Excesses: c.Excesses})
		if value.Finite(loss) {
			finished = append(finished, loss)
		} else if c.Diverged+c.Failed == 0 {
			silent++
		}
	}
	const patience = 3
	if len(finished) == 0 && silent >= min(patience, t.Trials) {
		return nil, usage.Errorf("the search stops, since none of its first %s gave a number for %s",
			value.Count(silent, "trial"), metric.Name)
	}
	slices.Sort(finished)
	for i, c := range cells {
		if last := t.sign() * c.LastBeforePruning(metric); value.Finite(last) && len(finished) > 0 {
			trials[i].Loss = max(last, finished[len(finished)/2])
		}
	}
	return trials, nil
}

func (t tuner) sign() float64 {
	return value.Sign(t.Sweep.Settings.Goal.Maximize)
}
