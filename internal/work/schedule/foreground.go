package schedule

import (
	"context"
	"errors"
	"time"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/solver"
)

// ErrLost is for a source of results that ended without saying how.
var ErrLost = errors.New("its process died")

// Solve solves a stored task once, outside any pool.
func Solve(ctx context.Context, setup *store.Setup, params string, run solver.Run) (solver.Result, error) {
	if run.Seat != nil {
		defer func() {
			if run.Seat.Kept != nil {
				_ = run.Seat.Kept.Close()
			}
		}()
	}
	return request{Setup: setup, Params: params, Run: run}.solve(ctx)
}

// Check says why this process would not work on a stored task, if there is a reason.
func Check(setup *store.Setup, dir string) error {
	return request{Setup: setup, Run: solver.Run{SpecDir: dir}}.check()
}

// Track stores what solve reports of one claimed run, as it goes and at its end. If ctx ends, the run is stopped.
func Track(ctx context.Context, w *store.Worker, claim *store.Claim, snapshot string, solve func(context.Context, solver.Live) (solver.Result, error)) (store.Finish, error) {
	j := &job{Claim: claim, rules: &settings.Sweep{}, external: len(claim.Setup.Command) > 0}
	j.ctx, j.cancel = context.WithCancelCause(context.Background())
	defer j.stop()
	defer context.AfterFunc(ctx, func() { j.cancel(ErrStopped) })()
	ended := make(chan store.Finish, 1)
	go func() {
		f, err := j.attempt(func(ctx context.Context) (solver.Result, error) { return solve(ctx, &j.feed) })
		if errors.Is(err, ErrLost) {
			f.Ending = store.Lost
		}
		if wait := settlingTime(j, f); wait > 0 {
			select {
			case <-ctx.Done():
				f.Ending, f.Error = store.Stopped, ""
			case <-time.After(wait):
			}
		}
		ended <- f
	}()
	lasting := context.WithoutCancel(ctx)
	for {
		select {
		case f := <-ended:
			f.Snapshot, f.Streamed = snapshot, j.feed.Streamed()
			return f, w.Exchange(lasting, func(e store.Exchange) { e.Finish([]store.Finish{f}) })
		case <-time.After(reportEvery):
			// A fault here must not end the user's work. The whole result is stored at the end, where a lasting fault shows.
			_ = w.Beat()
			if news, isNew := j.feed.Drain(claim); isNew {
				_ = w.Exchange(lasting, func(e store.Exchange) { e.Report([]store.Progress{news}) })
			}
			if wanted, err := w.Wanted(lasting, claim); err == nil && !wanted {
				j.cancel(ErrStopped)
			}
		}
	}
}
