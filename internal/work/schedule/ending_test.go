package schedule

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/solver"
)

func TestWhatEachEndingMeans(t *testing.T) {
	broken := errors.New("broken")
	for i, c := range []struct {
		execute.Attempt
		signalled, outside bool
		want               string
	}{
		{want: "done"},
		{Attempt: execute.Attempt{Result: solver.Result{Diverged: true}}, want: "diverged"},
		{Attempt: execute.Attempt{Cancelled: context.Canceled}, want: "done"},
		{Attempt: execute.Attempt{Err: broken}, want: "failed broken"},
		{Attempt: execute.Attempt{Err: broken, TimedOut: true}, want: "failed timed out after 1m0s"},
		{Attempt: execute.Attempt{Err: broken, Cancelled: context.Canceled}, want: "interrupted"},
		{Attempt: execute.Attempt{Err: broken, Cancelled: ErrStopped}, want: "stopped"},
		{Attempt: execute.Attempt{Err: execute.ErrChildSignalled}, want: "interrupted"},
		{Attempt: execute.Attempt{Err: ErrLost}, want: "lost its process died"},
		{Attempt: execute.Attempt{Err: broken, Cancelled: broken, Pruned: true}, want: "pruned"},
		{signalled: true, want: "interrupted"},
		{signalled: true, outside: true, want: "stopped"},
	} {
		c.Job = &execute.Job{Claim: &run.Claim{Setup: &run.Setup{Outside: c.outside}}, Rules: &settings.Sweep{Timeout: time.Minute}}
		c.Started = time.Now()
		if f := judge(c.Attempt, c.signalled); strings.TrimSpace(f.Ending+" "+f.Error) != c.want {
			t.Errorf("case %d is %s %s, want %s", i, f.Ending, f.Error, c.want)
		}
	}
}
