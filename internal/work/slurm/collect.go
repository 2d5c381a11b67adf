package slurm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/solver"
)

// lockName keeps a collection or a cancellation from taking a job that is still being submitted for one that has ended.
const lockName = "slurm"

// A Collection says what came back.
type Collection struct {
	store.Merger
	Sweeps   []string // that submitted the jobs, once for each
	Released int64    // unfinished runs of tasks that have ended, now pending again
	LogDirs  []string // of the jobs that left those
	Live     int      // tasks
}

// Collect merges the shards of a sweep's jobs, or with no name of all jobs, as far as they have come.
func Collect(ctx context.Context, db *store.Store, sweep string) (Collection, error) {
	unlock, err := db.Lock(ctx, lockName)
	if err != nil {
		return Collection{}, err
	}
	defer unlock()
	return collect(ctx, db, sweep)
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func collect(ctx context.Context, db *store.Store, sweep string) (c Collection, err error) {
	jobs, err := db.Jobs(ctx, sweep)
	if err != nil || len(jobs) == 0 {
		return c, err
	}
	// Slurm is asked first: a task that had ended by then has published its last snapshot.
	live, askErr := ask(ctx, jobs)
	var shards []string
	for _, job := range jobs {
		if job.SlurmID != "" && missing(job.Dir) {
			return c, fmt.Errorf(
				"%s, which has the results of job %s, is missing; put it back, or make it anew to have its runs queued again",
				job.Dir,
				job.SlurmID,
			)
		}
		for _, task := range slices.Sorted(maps.Keys(job.Open)) {
			if !missing(shardPath(job.Dir, task)) {
				shards = append(shards, shardPath(job.Dir, task))
			}
		}
	}
	if c.Merger, err = db.Collect(ctx, shards, solver.DiagnosticsOf); err != nil {
		return Collection{}, fmt.Errorf("%w; nothing was collected. Delete a damaged shard to have its runs queued again", err)
	}
	if askErr != nil {
		return c, fmt.Errorf("cannot tell which jobs have ended, so all are kept: %w", askErr)
	}
	for _, job := range live {
		c.Sweeps = append(c.Sweeps, job.Sweep)
		if err := c.release(ctx, db, job); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c *Collection) release(ctx context.Context, db *store.Store, job liveJob) error {
	ended := slices.DeleteFunc(slices.Collect(maps.Keys(job.Open)), func(task int) bool { return job.states[task] != "" })
	over := len(job.states) == 0
	died := slices.DeleteFunc(slices.Clone(ended), func(task int) bool { return missing(busyPath(shardPath(job.Dir, task))) })
	released, err := db.Release(ctx, job.Job, ended, died, over)
	c.Live += len(job.states)
	c.Released += released
	if released > 0 {
		c.LogDirs = append(c.LogDirs, Logs(job.Job))
	}
	if err != nil || !over {
		return err
	}
	// The logs stay. So do shards with runs missing, in case a file system showed them late.
	_ = os.Remove(programPath(job.Dir))
	entries, _ := os.ReadDir(job.Dir)
	for _, entry := range entries {
		if released == 0 && filepath.Ext(entry.Name()) == ".db" {
			_ = os.Remove(filepath.Join(job.Dir, entry.Name()))
		}
	}
	return nil
}
