package schedule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/solver"
)

// A job is a claim with the means to stop it.
type job struct {
	*store.Claim
	ctx      context.Context
	cancel   context.CancelCauseFunc
	rules    *settings.Sweep
	external bool // it runs a user's code
	atOnce   int  // how many runs of its sweep this worker can have going
	claimed  time.Time
	estimate float64
	memory   int64
	feed     Feed
	referee  *referee // nil unless it may be pruned
	turn     *turn
	kin      *store.Kin // nil unless it may be solved in a group
}

// ErrStopped is the cause when a user ends one run.
var ErrStopped = errors.New("stopped by `sweep stop`")

func (j *job) stop() { j.cancel(nil) }

// An ending is a finished job, with the reason if this worker cannot run its sweep at all.
type ending struct {
	store.Finish
	refusal error
	place   string // where a user's code ran
	settled time.Time
}

// hasResult reports whether an attempt ran to its end without failing.
func hasResult(f store.Finish) bool { return f.Ending == store.Done || f.Ending == store.Diverged }

// attempt calls solve, and says how that ended.
func (j *job) attempt(solve func(context.Context) (solver.Result, error)) (store.Finish, error) {
	ctx := j.ctx
	if j.rules.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, j.rules.Timeout)
		defer cancel()
	}
	var err error
	f := store.Finish{Claim: j.Claim, Started: time.Now()}
	f.Result, err = solve(ctx)
	f.Took = time.Since(f.Started)
	j.judge(&f, err, ctx.Err() != nil)
	return f, err
}

// judge sets the ending of an attempt that returned err.
func (j *job) judge(f *store.Finish, err error, timedOut bool) {
	switch {
	case j.referee != nil && j.referee.pruned:
		j.referee.cut(f)
	case err == nil && f.Result.Diverged:
		f.Ending = store.Diverged
	case err == nil:
		f.Ending = store.Done
	case errors.Is(context.Cause(j.ctx), ErrStopped), errors.Is(err, ErrStopped):
		f.Ending = store.Stopped
	case j.ctx.Err() != nil || errors.Is(err, errSignalled):
		f.Ending = store.Interrupted
	case timedOut:
		f.Ending, f.Error = store.Failed, fmt.Sprintf("timed out after %v", j.rules.Timeout)
	default:
		f.Ending, f.Error = store.Failed, err.Error()
	}
}
