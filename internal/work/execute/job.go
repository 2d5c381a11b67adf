// Package execute solves the jobs that a scheduler hands it: in this process, in a child, or as a user's program.
// It reports what happened, and neither judges that nor knows a database.
package execute

import (
	"context"
	"errors"
	"time"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/solver"
)

// A Job is a claimed run with the means to stop it.
type Job struct {
	*run.Claim
	Rules    *settings.Sweep
	External bool             // it runs a user's code
	AtOnce   int              // how many runs of its sweep this worker can have going
	Earlier  []run.Checkpoint // what earlier attempts reported of the metric of its hurdles
	Group    *Groupable       // nil unless it may be solved with others
	Version  *project.Version // of its sweep
	Feed     Feed

	ctx     context.Context
	cancel  context.CancelCauseFunc
	memory  int64
	referee *referee // nil unless it may be pruned
}

// Activate makes the job ready to be solved or cancelled.
func (j *Job) Activate() {
	j.ctx, j.cancel = context.WithCancelCause(context.Background())
	j.Feed.ended = j.ctx
}

// Cancel ends the job. The cause may be nil.
func (j *Job) Cancel(cause error) { j.cancel(cause) }

// An Attempt is what happened to a job.
type Attempt struct {
	Job     *Job
	Started time.Time     // zero if the job was not started
	Ended   time.Time     // if that is not Took after Started
	Took    time.Duration // in a group, its share of the time

	Result    solver.Result
	Err       error // that the solver returned
	Cancelled error // the cause, if the job had been cancelled by its end
	TimedOut  bool  // its time was up
	Pruned    bool  // it failed a hurdle
	Refusal   error // why this process cannot work on the job's sweep at all

	Place string // the slot or the GPUs, if a user's code ran there

}

// Try calls solve under the job's timeout, and notes what happened.
func (j *Job) Try(solve func(context.Context) (solver.Result, error)) Attempt {
	ctx := j.ctx
	if j.Rules.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, j.Rules.Timeout)
		defer cancel()
	}
	a := Attempt{Job: j, Started: time.Now()}
	a.Result, a.Err = solve(ctx)
	a.Took = time.Since(a.Started)
	a.Cancelled = context.Cause(j.ctx)
	a.TimedOut = errors.Is(ctx.Err(), context.DeadlineExceeded)
	a.Pruned = j.referee != nil && j.referee.pruned
	return a
}
