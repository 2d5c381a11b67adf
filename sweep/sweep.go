// Package sweep plans grids of experiments into an SQLite database and works them off.
//
// A program registers its solvers with package solver, calls [ServeChild], and then goes
// through [Load], [Open], [DB.Plan] and [DB.Work]. [DB.Results] reads what that gave, and package reports fits it.
// Package commandline does all of this for a program that wants the commands of sweep.
package sweep

import (
	"context"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/work/schedule"
)

// A DB is an open database. It is safe for concurrent use, and any number of processes on
// one host may have the same file open.
type DB store.Store

// Open opens the database at path, and creates it if there is none. A file that is not
// a sweep database, or is of a newer format, is refused untouched.
func Open(ctx context.Context, path string) (*DB, error) {
	db, err := store.Open(ctx, path, store.Create)
	return (*DB)(db), err
}

// OpenToRead opens a database that exists, and never changes it, not even to a newer format.
func OpenToRead(ctx context.Context, path string) (*DB, error) {
	db, err := store.Open(ctx, path, store.Read)
	return (*DB)(db), err
}

// IsUsage reports whether an error lies in what was asked for, such as a bad spec, option or name.
// Other errors are failures of the work. The command line exits with 2 for the first, and 1 for the second.
func IsUsage(err error) bool { return usage.Is(err) }

// Close closes the database.
func (db *DB) Close() error { return db.store().Close() }

func (db *DB) store() *store.Store { return (*store.Store)(db) }

// ServeChild lets [DB.Work] isolate a run that may have killed an earlier worker, by starting
// this executable again. Call it first in main, after registering solvers: in such a child
// it does not return. Without it, suspect runs are simply run again in this process.
func ServeChild() { schedule.ServeChild() }
