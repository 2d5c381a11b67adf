package sweep

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/sweep/sweep/internal/plan/feedback"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/processors"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/work/execute"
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
		Slots: cmp.Or(o.Workers, processors.Count()), FilesDir: cmp.Or(o.FileDir, db.store().Beside("runs")), Notice: o.Notice.tell,
	}
	var err error
	if options.FilesDir, err = filepath.Abs(options.FilesDir); err == nil && o.SpecDir != "" {
		options.SpecDir, err = filepath.Abs(o.SpecDir)
	}
	if err != nil {
		return Work{}, err
	}
	if o.Sweeps, err = db.Stages(ctx, o.Sweeps...); err != nil {
		return Work{}, err
	}
	if options.SpecDir == "" {
		if options.SpecDir, err = db.movedDir(ctx, o.Sweeps); err != nil {
			return Work{}, err
		}
	}
	l := db.locator(options.SpecDir)
	l.runsDir = options.FilesDir
	sweeps, refusals, err := db.chooseSweeps(ctx, o, l)
	if err != nil || refusals != nil && sweeps == nil {
		return Work{}, cmp.Or(err, refusals)
	}

	loop := feedback.Loop{SpecDir: options.SpecDir, Notice: options.Notice, Projects: l.projects}
	for _, sweep := range sweeps {
		if len(o.Sweeps) > 0 || refusals != nil {
			options.Sweeps = append(options.Sweeps, sweep.ID)
			loop.Sweeps = append(loop.Sweeps, sweep.Name)
		}
		if sweep.Settings.External() && o.FileDir == "" {
			if err := db.store().MakeFolder("runs"); err != nil {
				return Work{}, err
			}
		}
	}
	options.Extend = func(busy bool) (bool, error) { return loop.Extend(ctx, db.store(), busy) }
	summary, err := schedule.Work(ctx, db.store(), options)
	for _, sweep := range sweeps {
		if sweep.Settings.Notify != nil && !sweep.Cancelled && ctx.Err() == nil {
			db.announce(ctx, []string{sweep.Name}, err, o.Notice)
		}
	}
	return Work(summary), errors.Join(err, refusals)
}

// chooseSweeps returns those that can be worked on, and why the others cannot.
func (db *DB) chooseSweeps(ctx context.Context, o WorkOptions, l locator) (sweeps []store.Sweep, refusals, err error) {
	all, err := db.statusOf(ctx, o.Sweeps)
	for _, s := range all {
		if s.Cancelled && len(o.Sweeps) > 0 {
			s.Cancelled = false
			err = cmp.Or(err, db.store().SetCancelled(ctx, s.Sweep, false))
		}
		var fault error
		if !s.Cancelled && s.Pending+s.Running > s.Submitted {
			fault = db.prepare(ctx, s.Sweep, l, o.Notice)
		}
		if errors.As(fault, new(execute.EditError)) {
			refusals = errors.Join(refusals, fault)
			continue
		}
		err = cmp.Or(err, fault)
		sweeps = append(sweeps, s.Sweep)
	}
	return sweeps, refusals, err
}
