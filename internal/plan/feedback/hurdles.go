package feedback

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

const (
	remembered = 200 // trials, which bounds the cost of a round
	compared   = 8   // finished trials, whose curves tell what to go by
)

// hurdles returns those of each replicate, which is compared with the same replicate of earlier trials.
func (t tuner) hurdles(ctx context.Context, earlier []*series.Cell, metric names.Field, replicates int) ([]*settings.Hurdles, error) {
	all := make([]*settings.Hurdles, replicates)
	var finished []int64
	for _, c := range earlier {
		if value.Finite(t.Loss(c, metric)) && len(finished) < compared {
			finished = append(finished, c.Run)
		}
	}
	if t.Prune == nil || finished == nil {
		return all, nil
	}
	metric.Name = t.ShownMetric(metric.Name)
	if metric.SQL != "" && !slices.Contains(t.Curves, metric.Name) {
		return nil, usage.Errorf("the search stops, since prune compares the curves of one metric, and %s is none; "+
			"leave out prune, or have the program report that value at each step", metric.Name)
	}
	by, steps, err := t.rungs(ctx, finished, metric.Name)
	if err != nil || steps == nil {
		return all, err
	}

	rungs := fmt.Sprint(steps)
	for replicate := range all {
		values := make([][]float64, len(steps))
		for _, c := range earlier[max(0, len(earlier)-remembered):] {
			if c.Infeasible { // it cannot win, so nobody has to beat it
				continue
			}
			key := reading{t.Sweep.ID, c.Members[min(replicate, len(c.Members)-1)], metric.Name, by, rungs}
			reached, err := t.reached(ctx, c, key, steps)
			if err != nil {
				return nil, err
			}
			for k, x := range reached {
				if !math.IsNaN(x) {
					values[k] = append(values[k], x)
				}
			}
		}
		all[replicate] = t.limits(metric.Name, by, steps, values)
	}
	return all, nil
}

// A reading is what one run has reached at the rungs.
type reading struct {
	sweep, run int64 // a run's number may come again once its sweep is removed
	metric, by string
	rungs      string
}

// reached returns a trial's values at the rungs that it has come to.
func (t tuner) reached(ctx context.Context, trial *series.Cell, key reading, steps []float64) (values []float64, err error) {
	if values, known := t.readings[key]; known {
		return values, nil
	}
	err = t.eachCurve(ctx, []int64{key.run}, key.metric, key.by, func(c store.Curve) {
		for _, step := range steps {
			if at, _ := slices.BinarySearch(c.Steps, step); at < len(c.Steps) {
				values = append(values, c.Values[at])
			}
		}
	})
	if err == nil && trial.Settled() {
		t.readings[key] = values
	}
	return values, err
}

// limits lets the best share of the earlier values pass at each step, as far as there are enough of them.
func (t tuner) limits(metric, by string, steps []float64, values [][]float64) *settings.Hurdles {
	h := &settings.Hurdles{Goal: settings.Goal{Metric: metric, Maximize: t.sign() < 0}}
	if by != store.ByStep {
		h.By = by
	}
	for k, reached := range values {
		if len(reached) < t.Prune.After {
			break
		}
		slices.SortFunc(reached, func(a, b float64) int { return cmp.Compare(t.sign()*a, t.sign()*b) })
		h.Steps = append(h.Steps, steps[k])
		h.Limits = append(h.Limits, reached[int(math.Ceil(float64(len(reached))/t.Prune.Factor))-1])
	}
	if h.Steps == nil {
		return nil
	}
	return h
}

// eachCurve reads curves as a referee sees them: by sequence, that is by the number of the metric's own points.
func (t tuner) eachCurve(ctx context.Context, runs []int64, metric, by string, visit func(store.Curve)) error {
	counts := by == store.BySequence
	if counts {
		by = store.ByStep
	}
	return t.Store().EachCurve(ctx, runs, metric, by, func(_ int, c store.Curve) {
		for i := 0; counts && i < len(c.Steps); i++ {
			c.Steps[i] = float64(i + 1)
		}
		visit(c)
	})
}

// rungs says what trials are compared by, and where. Unless the spec chooses, that is the epoch if they report one,
// and else the number of their reports, if the finished ones have equally many. Failing that, their steps must be the same.
func (t tuner) rungs(ctx context.Context, finished []int64, metric string) (by string, steps []float64, err error) {
	var curves []store.Curve
	if err := t.eachCurve(ctx, finished, metric, store.ByStep, func(c store.Curve) { curves = append(curves, c) }); err != nil {
		return "", nil, err
	}
	own := curves[0].Steps
	if len(own) < 2 && t.Declared.External {
		return "", nil, usage.Errorf(
			`the search stops, since prune needs a curve of %s, and the trials have none; report it with a step, as {"step": 1, `+
				`%[1]q: 0.5}`,
			metric,
		)
	} else if len(own) < 2 {
		return "", nil, nil
	}

	by = t.Prune.By
	switch {
	case by != "" && !slices.Contains(append([]string{store.ByStep, store.BySequence}, t.Curves...), by):
		return "", nil, usage.Errorf("the search stops, since prune goes by %s, which the trials do not report with a step", by)
	case by != "":
	case slices.Contains(t.Curves, "epoch"):
		by = "epoch"
	case !slices.ContainsFunc(curves, func(c store.Curve) bool { return len(c.Steps) != len(own) }):
		for _, step := range spaced(*t.Prune, own) {
			at, _ := slices.BinarySearch(own, step)
			steps = append(steps, float64(at+1))
		}
		return store.BySequence, slices.Compact(steps), nil
	case slices.ContainsFunc(curves, func(c store.Curve) bool { return !startAlike(c.Steps, own) }):
		return "", nil, nil
	default:
		by = store.ByStep
	}
	err = t.eachCurve(ctx, finished[:1], metric, by, func(c store.Curve) { steps = spaced(*t.Prune, c.Steps) })
	return by, steps, err
}

func startAlike(a, b []float64) bool {
	common := min(len(a), len(b))
	return slices.Equal(a[:common], b[:common])
}

// spaced returns the places at which runs are judged, given those of a finished curve.
// Unless the first is set, there are up to three: for a factor of 3, at 1/27, 1/9 and 1/3 of the way.
func spaced(p settings.Pruning, curve []float64) (steps []float64) {
	if len(curve) < 2 {
		return nil
	}
	last := curve[len(curve)-1]
	for step := cmp.Or(p.First, last/math.Pow(p.Factor, 3)); step > 0 && step < 0.75*last; step *= p.Factor {
		if value.Tidy(step) >= curve[0] {
			steps = append(steps, value.Tidy(step))
		}
	}
	return steps
}
