package slurm

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/atomicfile"
)

// Cores returns how many cores Slurm gave this task.
func Cores() int {
	for _, name := range []string{"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"} {
		if cores, _ := strconv.Atoi(os.Getenv(name)); cores > 0 {
			return cores
		}
	}
	return runtime.GOMAXPROCS(0)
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
	if err := atomicfile.Copy(local, shard, 0o666); err != nil {
		return err
	}
	db, err := store.Open(ctx, local, store.Write)
	if err != nil {
		return err
	}
	defer db.Close()
	publish := func() error {
		snapshot := filepath.Join(scratch, "snapshot.db")
		defer os.Remove(snapshot)
		if err := db.Snapshot(context.WithoutCancel(ctx), snapshot); err != nil {
			return err
		}
		return atomicfile.Copy(shard, snapshot, 0o666)
	}
	if err := os.WriteFile(busyPath(shard), nil, 0o666); err != nil {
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
