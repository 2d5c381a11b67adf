package schedule

import (
	"context"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/shutdown"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/solver"
)

// Track stores what solve reports of one claimed run, as it goes and at its end. If ctx ends, the run is stopped.
// With accepted, it counts as of its sweep's latest version, whatever has changed.
func Track(
	ctx context.Context, w *store.Worker, claim *run.Claim, accepted bool,
	solve func(context.Context, *execute.Feed) (solver.Result, error),
) (run.Finish, error) {
	j := &execute.Job{Claim: claim, Rules: &settings.Sweep{}, External: len(claim.Setup.Command) > 0}
	j.Activate()
	defer j.Cancel(nil)
	defer context.AfterFunc(ctx, func() { j.Cancel(ErrStopped) })()
	signal, dismiss := shutdown.OfThisProcess(ctx)
	defer dismiss()

	ended := make(chan execute.Attempt, 1)
	go func() {
		a := j.Try(func(ctx context.Context) (solver.Result, error) { return solve(ctx, &j.Feed) })

		ended <- a
	}()
	lasting := context.WithoutCancel(ctx)
	for {
		select {
		case a := <-ended:
			f := settle(a, signal)

			if err := w.Exchange(lasting, func(e store.Exchange) { e.FinishRecorded(f, accepted) }); err != nil {
				return f, w.Rescue(f, err)
			}
			return f, nil
		case <-j.Feed.Due(reportEvery):
			// A fault here must not end the user's work. What is not stored now is at the end, where a lasting fault shows.
			_ = w.Beat()
			if news, isNew := j.Feed.Drain(claim); isNew {
				if w.Exchange(lasting, func(e store.Exchange) { e.Report([]run.Progress{news}) }) != nil {
					j.Feed.PutBack(news)
				}
			}
			if wanted, err := w.Wanted(lasting, claim); err == nil && !wanted {
				j.Cancel(ErrStopped)
			}
		}
	}
}
