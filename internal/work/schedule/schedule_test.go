package schedule_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/internal/work/schedule"
	"github.com/sweep/sweep/solver"
	"github.com/sweep/sweep/sweep"
)

// scripted solves a run with whatever function the test has set.
type scripted struct{ studies.Echo }

var script func(ctx context.Context, k int64, run solver.Run) error

func (scripted) Describe() solver.Info { return solver.Info{Name: "scripted", Version: 1, Open: true} }

func (scripted) Solve(ctx context.Context, task solver.Task, run solver.Run) (solver.Result, error) {
	return solver.Result{Metrics: solver.Values{"loss": 1.0}}, script(ctx, task.Params.Int("k"), run)
}

func init() { solver.Register(scripted{}) }

func work(ctx context.Context, t *testing.T, db *sweep.DB, slots int) (schedule.Summary, error) {
	stored, _ := studies.Stored(t, db)
	return schedule.Work(ctx, stored, schedule.Options{Slots: slots, FilesDir: t.TempDir(), Notice: func(string) {}})
}

func TestEachRunIsSolvedOnceAndEachSlotHoldsOne(t *testing.T) {
	const slots = 3
	var solved sync.Map
	var held [slots]sync.Mutex
	script = func(_ context.Context, k int64, run solver.Run) error {
		if _, again := solved.LoadOrStore(k, true); again || !held[run.Slot].TryLock() {
			return errors.New("solved twice, or in a busy slot")
		}
		defer held[run.Slot].Unlock()
		time.Sleep(200 * time.Microsecond) // so that a second run in this slot would meet this one
		return nil
	}
	summary, err := work(t.Context(), t, studies.Plan(t, "{solver: scripted, grid: {k: {from: 1, to: 500, step: 1}}}"), slots)
	if err != nil || summary != (schedule.Summary{Done: 500}) {
		t.Error(summary, err)
	}
}

func TestFailuresPanicsAndTimeoutsTouchOnlyTheirRun(t *testing.T) {
	var flaky sync.Once
	script = func(ctx context.Context, k int64, _ solver.Run) (err error) {
		switch k {
		case 1:
			flaky.Do(func() { err = errors.New("only the first time") })
		case 2:
			panic("broken")
		case 3:
			<-ctx.Done()
			err = ctx.Err()
		}
		return err
	}
	summary, err := work(t.Context(), t, studies.Plan(t, "{solver: scripted, retries: 1, timeout: 200ms, grid: {k: [1, 2, 3, 4]}}"), 2)
	if err != nil || summary != (schedule.Summary{Done: 2, Failed: 2}) {
		t.Error(summary, err)
	}
}

func TestAStopKeepsWhatHasFinishedAndLeavesTheRestPending(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	calls := 0
	script = func(ctx context.Context, _ int64, _ solver.Run) error {
		calls++
		if calls == 3 {
			stop()
			<-ctx.Done()
		}
		return ctx.Err()
	}
	db := studies.Plan(t, "{solver: scripted, grid: {k: [1, 2, 3, 4, 5]}}")
	_, err := work(ctx, t, db, 1)
	status, _ := db.Status(t.Context())
	if !errors.Is(err, context.Canceled) || status[0].Done != 2 || status[0].Pending != 3 {
		t.Error(status, err)
	}
}
