package sweep

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"

	"github.com/sweep/sweep/internal/plan/feedback"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/work/schedule"
)

// WorkOptions say what to work on. The zero value works off every sweep that is not cancelled, on all cores.
type WorkOptions struct {
	Sweeps  []string // naming a cancelled sweep revives it
	Workers int
	SpecDir string // where the spec's folder lies now, if it has moved
	FileDir string // holds each run's own folder; beside the database if empty
	Notice  Notice // hears of recoveries, waits and rounds of seeds
}

// MaxWorkers is the most runs that one process works on at once.
const MaxWorkers = schedule.MaxSlots

// Work counts the runs that one call of [DB.Work] finished.
type Work struct{ Done, Diverged, Failed, Pruned, Stopped int64 }

// Work runs what is pending until nothing is, and takes back the runs of workers that died.
// A run that fails is a stored outcome, not an error. When ctx ends, finished runs are stored
// and the others are left pending.
func (db *DB) Work(ctx context.Context, o WorkOptions) (Work, error) {
	if o.Workers < 0 || o.Workers > MaxWorkers {
		return Work{}, usage.Errorf("workers is %d, but must lie in [1, %d]", o.Workers, MaxWorkers)
	}
	options := schedule.Options{
		Slots: cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), FilesDir: cmp.Or(o.FileDir, db.store().Beside("runs")), Notice: o.Notice.tell,
	}
	var err error
	if options.FilesDir, err = filepath.Abs(options.FilesDir); err == nil && o.SpecDir != "" {
		options.SpecDir, err = filepath.Abs(o.SpecDir)
	}
	if err != nil {
		return Work{}, err
	}
	var names []string
	for _, name := range o.Sweeps {
		sweep, err := db.store().Sweep(ctx, name)
		if err == nil && sweep.Cancelled {
			err = db.store().SetCancelled(ctx, sweep, false)
		}
		if err != nil {
			return Work{}, err
		}
		options.Sweeps = append(options.Sweeps, sweep.ID)
		names = append(names, sweep.Name)
	}
	loop := feedback.Loop{Sweeps: names, SpecDir: options.SpecDir, Notice: options.Notice}
	options.Extend = func(busy bool) (bool, error) { return loop.Extend(ctx, db.store(), busy) }
	summary, err := schedule.Work(ctx, db.store(), options)
	return Work(summary), err
}
