package schedule

import (
	"os"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/store"
)

// A scheduler or a shutdown signals every process, in no fixed order. So a user's program may be cut short and exit
// with any status, 0 included, just before this worker learns why. Its ending is believed only once it has settled.

// settleShare bounds the delay outside Slurm, where such signals are rare and the next round may be waiting.
const settleShare = 50

// settlingTime returns how long after a job's end an interruption of the worker still voids its result.
func settlingTime(j *job, f store.Finish) time.Duration {
	switch {
	case !j.external || !hasResult(f) && f.Ending != store.Failed:
		return 0
	case os.Getenv("SLURM_JOB_ID") != "":
		return program.SignalGrace
	}
	return min(program.SignalGrace, f.Took/settleShare).Truncate(time.Millisecond)
}

// settle concludes the endings that had settled by a given time.
func (p *pool) settle(by time.Time) {
	p.settling = slices.DeleteFunc(p.settling, func(e ending) bool {
		if e.settled.After(by) {
			return false
		}
		p.sweep(e.Sweep).settling--
		p.conclude(e)
		return true
	})
}

// untilSettled returns the time until another ending settles, or most if that is less.
func (p *pool) untilSettled(most time.Duration) time.Duration {
	now := time.Now()
	for _, e := range p.settling {
		most = min(most, e.settled.Sub(now))
	}
	return most
}

// settleAll concludes every ending. Those that had not settled when the worker was interrupted, if it was, count as interrupted too.
func (p *pool) settleAll(interrupted time.Time) {
	for _, e := range p.settling {
		if !interrupted.IsZero() && e.settled.After(interrupted) {
			e.Ending, e.Error = store.Interrupted, ""
		}
		p.conclude(e)
	}
	p.settling = nil
}
