package slurm

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/internal/system/private"
	"github.com/sweep/sweep/internal/system/processors"
)

// Cores returns how many cores Slurm gave this task.
func Cores() int {
	for _, name := range []string{"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"} {
		if cores, _ := strconv.Atoi(os.Getenv(name)); cores > 0 {
			return cores
		}
	}
	return processors.Count()
}

// RunTask has work run on a local copy of a shard. It publishes snapshots meanwhile, and
// one more at the end even if ctx has ended, so a task that is requeued goes on from there.
func RunTask(ctx context.Context, shard string, work func(*store.Store) error, notice func(string)) error {
	scratch, err := os.MkdirTemp(os.Getenv("SLURM_TMPDIR"), "sweep-task-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	local := filepath.Join(scratch, "shard.db")
	if err := atomicfile.Copy(local, shard, private.FileMode(shard)); err != nil {
		return err
	}
	db, err := store.Open(ctx, local, store.Write)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := shareVersion(ctx, db, shard); err != nil {
		return err
	}
	publish := func() error {
		if err := shareVersion(context.WithoutCancel(ctx), db, shard); err != nil {
			return err
		}
		snapshot := filepath.Join(scratch, "snapshot.db")
		defer os.Remove(snapshot)
		if err := db.Snapshot(context.WithoutCancel(ctx), snapshot); err != nil {
			return err
		}
		return atomicfile.Copy(shard, snapshot, private.FileMode(shard))
	}
	if err := os.WriteFile(busyPath(shard), nil, private.FileMode(shard)); err != nil {
		return err
	}
	defer os.Remove(busyPath(shard))
	ended := make(chan error, 1)
	go func() { ended <- work(db) }()
	// Early snapshots come quickly. Later ones take a twentieth of the time at most.
	for start, pause := time.Now(), time.Second; ; {
		select {
		case err := <-ended:
			return errors.Join(err, publish())
		case <-time.After(pause):
			began := time.Now()
			if err := publish(); err != nil {
				notice("cannot publish a snapshot yet: " + err.Error())
			}
			pause = max(20*time.Since(began), min(time.Minute, time.Second+time.Since(start)/4))
		}
	}
}

// shareVersion keeps the tasks of a job to one version of a user's code: that of the first to have a result.
func shareVersion(ctx context.Context, db *store.Store, shard string) error {
	sweep, err := db.Sweep(ctx, "")
	if err != nil || sweep.Code == "" {
		return err
	}
	own, err := db.Version(ctx, sweep)
	if err != nil {
		return err
	}

	path := filepath.Join(filepath.Dir(shard), "version.json")
	var shared run.Files
	if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &shared) == nil {
		return db.Pin(ctx, sweep, shared)
	}
	if len(own) == 0 {
		return nil
	}
	return atomicfile.Write(path, private.FileMode(shard), func(w io.Writer) error { return json.NewEncoder(w).Encode(own) })
}
