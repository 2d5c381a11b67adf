// Package sweep plans grids of experiments into an SQLite database and works them off.
//
// A program registers its solvers with package solver, calls [ServeChild], and then goes
// through [Load], [Open], [DB.Plan] and [DB.Work]. [DB.Results] reads what that gave, and package reports fits it.
// The two packages can do all that the commands can. Package commandline gives a program those commands.
//
// Where a method takes a sweep's name, an empty one means the sweep that was planned last.
// Where it takes a run's id, the start of one will do.
package sweep

import (
	"context"
	"fmt"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/work/execute"
)

// A DB is an open database. It is safe for concurrent use, and any number of processes on
// one host may have the same file open.
type DB struct{ handle }

type handle = store.Handle

func (db *DB) store() *store.Store { return store.Of(db) }

func open(ctx context.Context, path string, access store.Access) (*DB, error) {
	opened, err := store.Open(ctx, path, access)
	if err != nil {
		return nil, err
	}
	return &DB{opened.Handle()}, nil
}

// Open opens the database at path, and creates it if there is none. A file that is not
// a sweep database, or is of a newer format, is refused untouched.
func Open(ctx context.Context, path string) (*DB, error) { return open(ctx, path, store.Create) }

// OpenToWrite is Open for a database that must exist.
func OpenToWrite(ctx context.Context, path string) (*DB, error) { return open(ctx, path, store.Write) }

// OpenToRead opens a database that exists, and never changes it, not even to a newer format.
func OpenToRead(ctx context.Context, path string) (*DB, error) { return open(ctx, path, store.Read) }

// RemoveIfEmpty deletes a database that holds nothing and is open nowhere, as one is that was made for an import that failed.
func RemoveIfEmpty(ctx context.Context, path string) { store.RemoveIfEmpty(ctx, path) }

// Close closes the database.
func (db *DB) Close() error { return db.store().Close() }

// Warnings says what a user should know of the database's file, such as that it lies on a network.
func (db *DB) Warnings() []string { return db.store().Warnings() }

// IsUsage reports whether an error lies in what was asked for, such as a bad spec, option or name.
// Other errors are failures of the work. The command line exits with 2 for the first, and 1 for the second.
func IsUsage(err error) bool { return usage.Is(err) }

// ServeChild lets [DB.Work] isolate a run that may have killed an earlier worker, by starting
// this executable again. Call it first in main, after registering solvers: in such a child
// it does not return. Without it, suspect runs are simply run again in this process.
func ServeChild() { execute.ServeChild() }

// A Notice hears, in a sentence, of what happens during a long call. It may be nil.
type Notice func(text string)

func (n Notice) say(format string, args ...any) {
	if n != nil {
		n(fmt.Sprintf(format, args...))
	}
}

func (n Notice) tell(text string) { n.say("%s", text) }

// TellWaits has notice hear of each long wait for another process. Call it before any other method.
func (db *DB) TellWaits(notice Notice) { db.store().Waiting = notice }
