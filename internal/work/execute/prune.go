package execute

import (
	"errors"

	"github.com/sweep/sweep/internal/run/settings"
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

// watchHurdles gives a job that has hurdles a referee, who first sees the curve of earlier attempts.
func (j *Job) watchHurdles() {
	if j.Setup.Hurdles == nil {
		return
	}
	j.referee = &referee{Hurdles: j.Setup.Hurdles}
	for _, c := range j.Earlier {
		j.referee.see(c)
	}
	j.referee.rejoin = j.Continues
	j.Feed.watch = func(c solver.Checkpoint) {
		j.referee.see(c)
		if j.referee.pruned {
			j.cancel(errPruned)
		}
	}
}
