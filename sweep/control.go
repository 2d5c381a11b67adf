package sweep

import (
	"context"
	"fmt"
	"os"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/sweep/sweep/internal/work/slurm"
)

// pollEvery is how often a call looks whether another process has acted.
const pollEvery = 300 * time.Millisecond

// Retry makes a sweep's failed and stopped runs pending again, and returns how many there were.
func (db *DB) Retry(ctx context.Context, name string) (runs int64, err error) {
	sweep, err := db.store().Sweep(ctx, name)
	if err != nil {
		return 0, err
	}
	return db.store().Retry(ctx, sweep)
}

// Cancel stops a sweep in every process and on Slurm. Its unfinished runs stay pending.
func (db *DB) Cancel(ctx context.Context, name string, notice Notice) error {
	sweep, err := db.store().Sweep(ctx, name)
	if err != nil {
		return err
	}
	if err := db.store().SetCancelled(ctx, sweep, true); err != nil {
		return err
	}
	notice.say("cancelled %s; `sweep resume %s` goes on", sweep.Name, shellescape.Quote(sweep.Name))
	ids, err := slurm.Cancel(ctx, db.store(), sweep.Name)
	for _, id := range ids {
		notice.say("cancelled Slurm job %s; `sweep collect --wait` fetches what it finished", id)
	}
	if err != nil {
		return fmt.Errorf("its Slurm jobs may still be running: %w", err)
	}
	return nil
}

// Stop ends one run, keeps what it has reported, and returns its state once it has ended.
func (db *DB) Stop(ctx context.Context, runID string) (state string, err error) {
	found, err := db.store().Brief(ctx, runID)
	// Asking again covers a worker that dies or gives the run back before it has seen the request.
	for first := true; err == nil && (first || found.State == Running || found.State == Pending); first = false {
		if _, err := db.store().Recover(ctx); err != nil {
			return "", err
		}
		running, stopErr := db.store().Stop(ctx, found.RunID)
		if first && stopErr != nil {
			return "", stopErr
		}
		if running {
			time.Sleep(pollEvery)
		}
		found, err = db.store().Brief(ctx, found.RunID)
	}
	return found.State, err
}

// Remove deletes a sweep, and the runs that no other sweep holds with their files. It returns how many runs went.
func (db *DB) Remove(ctx context.Context, name string, notice Notice) (runs int64, err error) {
	sweep, err := db.store().Sweep(ctx, name)
	if err != nil {
		return 0, err
	}
	if runs, err = db.store().Remove(ctx, sweep); err != nil {
		return runs, err
	}
	if _, _, err := db.store().Shrink(ctx, false); err != nil {
		notice.say("the sweep is gone, but its space is not given back until `sweep compact`: %v", err)
	}
	if _, err := os.Stat(db.store().Beside("runs")); err == nil && db.store().FolderSharer() != "" {
		notice.say("note: the runs' files stay, since %s has the same folder of runs", db.store().FolderSharer())
	}
	return runs, nil
}

// Compact drops the content of files that earlier releases stored, and all that nothing uses. It returns the file's size before and after.
func (db *DB) Compact(ctx context.Context) (before, after int64, err error) {
	if err := db.store().Compact(ctx); err != nil {
		return 0, 0, err
	}
	return db.store().Shrink(ctx, true)
}
