package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/executable"
	"github.com/sweep/sweep/internal/value"
)

// A worker is alive exactly while it holds a lock on its file in the lock folder. The system drops the
// lock when the process dies or the machine restarts, and keeps it through sleep and clock changes.

func (s *Store) lockPath(name string) string { return filepath.Join(s.path+"-locks", name) }

// Lock waits for a lock that is shared by all processes on this database.
// The file and its folder exist only while someone needs them.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	path := s.lockPath(name)
	for {
		lock := flock.New(path, flock.SetPermissions(0o666))
		if err = os.Mkdir(filepath.Dir(path), 0o777); err == nil || errors.Is(err, fs.ErrExist) {
			if _, err = lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, fs.ErrNotExist) {
				continue // the last user removed the folder just now
			}
		}
		if ctx.Err() != nil && err != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			return nil, fmt.Errorf("cannot write beside %s, as its folder is read-only or full: %w", s.name, err)
		}
		held, _ := lock.Stat()
		if current, err := os.Stat(path); err != nil || !os.SameFile(held, current) {
			_ = lock.Unlock() // the last holder removed this file
			continue
		}
		return func() {
			if os.Remove(path) != nil { // Windows removes no open file
				_ = lock.Unlock()
				_ = os.Remove(path)
			}
			_ = lock.Unlock()
			_ = os.Remove(filepath.Dir(path))
		}, nil
	}
}

// alive errs on the side of life, since a live worker's runs must never be taken.
func (s *Store) alive(worker string) bool {
	lock := flock.New(s.lockPath(worker), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Unlock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}

// A Worker is one process's membership of the pool that works on a database.
type Worker struct {
	store  *Store
	id     string
	unlock func()
	setups map[int64]*run.Setup
}

// Join registers a worker with the given number of slots, for some sweeps or else for all.
func (s *Store) Join(ctx context.Context, slots int, sweeps ...int64) (*Worker, error) {
	w := &Worker{store: s, id: rand.Text()[:16], setups: map[int64]*run.Setup{}}
	var err error
	if w.unlock, err = s.Lock(ctx, w.id); err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	err = s.write(ctx, func(q *session) {
		q.put(`INSERT INTO workers VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, '[]'))`,
			w.id, host, os.Getpid(), executable.Version(), runtime.GOOS+"/"+runtime.GOARCH, slots, stamp(time.Now()),
			value.JSON(append([]int64{}, sweeps...)))
	})
	if err != nil {
		w.unlock()
		return nil, err
	}
	return w, nil
}

// Leave ends the membership. Claims that remain can be taken back at once.
func (w *Worker) Leave() { w.unlock() }

// Beat shows others that this worker is not suspended. It has no bearing on its claims.
// It fails if the worker's lock is gone, since everyone would then take it for dead.
func (w *Worker) Beat() error {
	path := w.store.lockPath(w.id)
	if err := os.Chtimes(path, time.Now(), time.Now()); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s was moved or deleted during the work; `sweep resume` goes on, wherever the database is now",
			filepath.Dir(path))
	}
	return nil
}

// LastBeat returns a value that changes whenever the given worker beats.
func (s *Store) LastBeat(worker string) int64 {
	if info, err := os.Stat(s.lockPath(worker)); err == nil {
		return info.ModTime().UnixNano()
	}
	return 0
}

// Recover makes the runs of dead workers pending again, and returns how many there were.
func (s *Store) Recover(ctx context.Context) (runs int64, err error) {
	var dead []string
	err = s.read(ctx, func(q *session) { dead = q.deadWorkers() })
	if err != nil || len(dead) == 0 {
		return 0, err
	}
	var rescues []string
	defer func() {
		for _, path := range rescues {
			if err == nil {
				_ = os.Remove(path)
			}
		}
	}()
	err = s.write(ctx, func(q *session) {
		for _, worker := range dead {
			rescues = append(rescues, q.loseOutsideRuns(worker)...)
			q.exec(`INSERT OR IGNORE INTO other_attempts (run, id, worker, ending, started_at, finished_at)
				SELECT run, attempt, worker, 'lost', started_at, ?2 FROM claims WHERE worker = ?1`, worker, stamp(time.Now()))
			q.exec(`UPDATE runs SET losses = losses + 1 WHERE id IN (SELECT run FROM claims WHERE worker = ?)`, worker)
			runs += q.exec(`DELETE FROM claims WHERE worker = ?`, worker)
			_ = os.Remove(s.lockPath(worker))
		}
	})
	return runs, err
}
