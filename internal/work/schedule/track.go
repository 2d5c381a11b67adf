package schedule

import (
	"context"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/shutdown"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/solver"
)

// Track stores what solve reports of one claimed run, as it goes and at its end. If ctx ends, the run is stopped.
func Track(
	ctx context.Context, w *store.Worker, claim *run.Claim, snapshot string,
	solve func(context.Context, solver.Live) (solver.Result, error),
) (run.Finish, error) {
	j := &execute.Job{Claim: claim, Rules: &settings.Sweep{}, External: len(claim.Setup.Command) > 0}
	j.Activate()
	defer j.Cancel(nil)
	defer context.AfterFunc(ctx, func() { j.Cancel(ErrStopped) })()
	signal, dismiss := shutdown.OfThisProcess(ctx)
	defer dismiss()

	ended := make(chan run.Finish, 1)
	go func() {
		a := j.Try(func(ctx context.Context) (solver.Result, error) { return solve(ctx, &j.Feed) })
		a.Snapshot = snapshot
		ended <- settle(a, signal)
	}()
	lasting := context.WithoutCancel(ctx)
	for {
		select {
		case f := <-ended:
			f.Streamed = j.Feed.Streamed()
			return f, w.Exchange(lasting, func(e store.Exchange) { e.Finish([]run.Finish{f}) })
		case <-time.After(reportEvery):
			// A fault here must not end the user's work. The whole result is stored at the end, where a lasting fault shows.
			_ = w.Beat()
			if news, isNew := j.Feed.Drain(claim); isNew {
				_ = w.Exchange(lasting, func(e store.Exchange) { e.Report([]run.Progress{news}) })
			}
			if wanted, err := w.Wanted(lasting, claim); err == nil && !wanted {
				j.Cancel(ErrStopped)
			}
		}
	}
}
