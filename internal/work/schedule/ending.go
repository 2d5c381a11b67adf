package schedule

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/shutdown"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/solver"
)

// The causes with which a job is cancelled, or its source of results ends.
var (
	ErrStopped = errors.New("stopped by `sweep stop`")
	ErrLost    = errors.New("its process died")
)

// An ending is an attempt that has been judged.
type ending struct {
	run.Finish
	place string // where a user's code ran
}

// judge is the one place that says what an attempt's end means for its run.
// With signalled, the worker got a signal before the attempt had settled.
func judge(a execute.Attempt, signalled bool) run.Finish {
	f := run.Finish{
		Claim:   a.Job.Claim,
		Output:  outputOf(a.Result),
		Started: a.Started,
		Ended:   a.Ended,
		Took:    a.Took,
	}
	a.Job.Feed.Complete(&f)
	switch {
	case a.Started.IsZero():
		f.Ending = run.Unstarted
	case a.Pruned:
		// It keeps what it had reported when it failed its hurdle.
		f.Ending = run.Pruned

		f.Metrics = nil

	case signalled && a.Job.Setup.Outside:
		f.Ending = run.Stopped // no worker could take it up again
	case signalled:
		f.Ending = run.Interrupted
	case a.Err == nil && a.Result.Diverged:
		f.Ending = run.Diverged
	case a.Err == nil:
		f.Ending = run.Done
	case errors.Is(a.Cancelled, ErrStopped), errors.Is(a.Err, ErrStopped):
		f.Ending = run.Stopped
	case errors.Is(a.Err, ErrLost):
		f.Ending = run.Lost
		f.Error = a.Err.Error()
	case a.Cancelled != nil, errors.Is(a.Err, execute.ErrChildSignalled):
		f.Ending = run.Interrupted
	default:
		f.Ending = run.Failed
		f.Error = a.Err.Error()
		f.Retry = f.Failures < a.Job.Rules.Retries
		if a.TimedOut {
			f.Error = fmt.Sprintf("timed out after %v", a.Job.Rules.Timeout)
		}
	}
	return f
}

func outputOf(r solver.Result) run.Output {
	return run.Output{Metrics: r.Metrics, Curve: r.Curve, Log: r.Log, Kernel: r.Kernel, Command: r.Command, Warnings: r.Warnings}
}

// settleShare bounds the delay outside Slurm, where signals to all are rare and the next round may be waiting.
const settleShare = 50

// settlingTime returns how long after its end a signal to the worker still voids an attempt.
// A shutdown may reach a user's program first, and that may then exit with any status, 0 included.
func settlingTime(a execute.Attempt) time.Duration {
	switch {
	case !a.Job.External || a.Started.IsZero() || a.Cancelled != nil && a.Err != nil:
		return 0
	case shutdown.Marked(a.Err), os.Getenv("SLURM_JOB_ID") != "":
		return shutdown.Spread
	}
	return min(shutdown.Spread, a.Took/settleShare).Truncate(time.Millisecond)
}

// settle waits until an attempt can be believed, and judges it.
func settle(a execute.Attempt, signal *shutdown.Witness) run.Finish {
	signalled := false
	if wait := settlingTime(a); wait > 0 {
		_, signalled = signal.Await(a.Started.Add(a.Took + wait))
	}
	return judge(a, signalled)
}
