package schedule

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/solver"
)

var errPruned = errors.New("pruned")

// A referee holds a run's curve to its hurdles. It judges each by the first point at or past its step,
// so the verdict does not depend on how soon the run can be stopped.
type referee struct {
	*settings.Hurdles
	next   int
	pruned bool
	at     float64 // the step of the point that failed
	rejoin bool    // the next point is the first of an attempt that may go on from a checkpoint
}

func (r *referee) see(c solver.Checkpoint) {
	if c.Metric != r.Metric || r.pruned {
		return
	}
	for ; r.next < len(r.Steps) && c.Step >= r.Steps[r.next]; r.next++ {
		passes := !r.Maximize && c.Value <= r.Limits[r.next] || r.Maximize && c.Value >= r.Limits[r.next]
		missed := r.rejoin && c.Step > r.Steps[r.next] // a kill took the point that counts
		if !passes && !missed {
			r.pruned, r.at = true, c.Step
		}
	}
	r.rejoin = false
}

// referee starts one for a job that has hurdles, and shows it the curve of earlier attempts.
func (p *pool) referee(j *job) error {
	if j.Setup.Hurdles == nil {
		return nil
	}
	j.referee = &referee{Hurdles: j.Setup.Hurdles}
	if j.Continues {
		curve, err := p.db.Curve(context.Background(), j.RunID, j.referee.Metric, math.MaxInt)
		if err != nil {
			return err
		}
		for i, step := range curve.Steps {
			j.referee.see(solver.Checkpoint{Step: step, Metric: j.referee.Metric, Value: curve.Values[i]})
		}
		j.referee.rejoin = true
	}
	j.feed.watch = func(c solver.Checkpoint) {
		j.referee.see(c)
		if j.referee.pruned {
			j.cancel(errPruned)
		}
	}
	return nil
}

// cut leaves a pruned run what it had reported when it failed its hurdle.
func (r *referee) cut(f *store.Finish) {
	f.Ending, f.Error, f.PrunedAt, f.Result.Metrics = store.Pruned, "", r.at, nil
	f.Result.Curve = slices.DeleteFunc(f.Result.Curve, func(c solver.Checkpoint) bool { return c.Step > r.at })
}
