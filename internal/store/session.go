package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/sweep/sweep/internal/run"
)

// A session runs statements on one connection. After the first error it does nothing more,
// so that a transaction reads as its SQL and is checked once.
type session struct {
	store *Store
	ctx   context.Context
	*link
	setups   map[int64]*run.Setup // a cache
	noted    map[notedName]bool
	stencils map[stencil]any // the ids of some that it has stored
	err      error
}

// session lends a connection to use. With scratch, the connection is not used again,
// so its temporary tables and attachments go with it.
func (s *Store) session(ctx context.Context, scratch bool, use func(*session)) error {
	return s.sessionOn(ctx, s.pool, scratch, use)
}

func (s *Store) sessionOn(ctx context.Context, pool *sql.DB, scratch bool, use func(*session)) error {
	q := &session{
		store: s, ctx: ctx,
		setups: map[int64]*run.Setup{},
		noted:  map[notedName]bool{}, stencils: map[stencil]any{},
	}
	if err := s.checkPlace(); err != nil {
		return err
	}
	if err := s.retry(ctx, func() (err error) { q.link, err = s.takeLink(ctx, pool); return err }); err != nil {
		return s.explain(err)
	}

	use(q)
	s.giveBack(q.link, scratch || q.err != nil)
	if q.err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if q.err != nil {
		q.err = cmp.Or(s.checkPlace(), q.err)
	}
	return s.explain(q.err)
}

// read runs body on one snapshot of the database.
func (s *Store) read(ctx context.Context, body func(*session)) error {
	return s.session(ctx, false, func(q *session) { q.read(func() { body(q) }) })
}

// write runs body as one durable transaction.
func (s *Store) write(ctx context.Context, body func(*session)) error {
	return s.session(ctx, false, func(q *session) { q.write(func() { body(q) }) })
}

func (q *session) read(body func()) {
	q.transaction("BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1", body)
}

// write counts as done only what went into the file that the user named.
func (q *session) write(body func()) {
	if !q.store.writes {
		q.fail(fmt.Errorf("%s was opened to be read only", q.store.name))
	}
	q.tendLog()
	q.transaction("BEGIN IMMEDIATE", body)
	q.fail(q.store.checkPlace())
}

func (q *session) transaction(begin string, body func()) {
	if q.err != nil {
		return
	}
	always := func(statement string) error {
		_, err := q.conn.ExecContext(context.Background(), statement)
		return err
	}
	q.err = q.store.retry(q.ctx, func() error {
		err := always(begin)
		if err != nil {
			_ = always("ROLLBACK")
		}
		return err
	})
	if q.err != nil {
		return
	}
	body()
	if q.err == nil {
		q.err = always("COMMIT")
	}
	if q.err != nil {
		_ = always("ROLLBACK") // SQLite may have rolled back already
	}
}

func (q *session) fail(err error) {
	if q.err == nil {
		q.err = err
	}
}

func (q *session) prepare(query string) *sql.Stmt {
	if q.err == nil && q.prepared[query] == nil {
		if statement, err := q.conn.PrepareContext(q.ctx, query); err == nil {
			q.prepared[query] = statement
		} else {
			q.err = err
		}
	}
	return q.prepared[query]
}

// exec runs a statement that may take long, and returns the number of rows that it changed.
func (q *session) exec(query string, args ...any) int64 { return q.execUnder(q.ctx, query, args) }

// put is exec for one row. It cannot be interrupted, which saves a goroutine for each call.
func (q *session) put(query string, args ...any) int64 {
	return q.execUnder(context.Background(), query, args)
}

func (q *session) execUnder(ctx context.Context, query string, args []any) (changed int64) {
	if statement := q.prepare(query); q.err == nil {
		var result sql.Result
		if result, q.err = statement.ExecContext(ctx, args...); q.err == nil {
			changed, q.err = result.RowsAffected()
		}
	}
	return changed
}

// A cursor is a query that is about to be read.
type cursor struct {
	*session
	query string
	args  []any
}

func (q *session) query(query string, args ...any) cursor { return cursor{q, query, args} }

// into scans each row into the destinations, and yields once for it.
func (c cursor) into(destinations ...any) func(func() bool) {
	return func(yield func() bool) {
		statement := c.prepare(c.query)
		if c.err != nil {
			return
		}
		rows, err := statement.QueryContext(c.ctx, c.args...)
		if c.fail(err); err != nil {
			return
		}
		defer rows.Close()
		for c.err == nil && rows.Next() {
			if c.fail(rows.Scan(destinations...)); c.err != nil || !yield() {
				return
			}
		}
		c.fail(rows.Err())
	}
}

// first scans the first row, and reports whether there is one.
func (c cursor) first(destinations ...any) bool {
	for range c.into(destinations...) {
		return true
	}
	return false
}

// count returns the number of rows in a table, which may be followed by a WHERE clause.
func (q *session) count(table string, args ...any) (rows int64) {
	q.query(`SELECT count(*) FROM `+table, args...).first(&rows)
	return rows
}

// retry repeats try while the database is locked. It gives up when the holder of the lock has
// written nothing for the timeout, so it outlasts the planning or merging of any number of runs.
func (s *Store) retry(ctx context.Context, try func() error) error {
	patience := time.Minute
	if text := os.Getenv("SWEEP_LOCK_TIMEOUT"); text != "" {
		var err error
		if patience, err = time.ParseDuration(text); err != nil {
			return fmt.Errorf("SWEEP_LOCK_TIMEOUT: %w", err)
		}
	}
	var lastWrite time.Time
	tellAt := time.Now().Add(2 * time.Second)
	for since := time.Now(); ; time.Sleep(time.Millisecond) {
		err := try()
		if errorCode(err) != sqlite3.SQLITE_BUSY {
			return err
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if info, err := os.Stat(s.path + "-wal"); err == nil && !info.ModTime().Equal(lastWrite) {
			lastWrite, since = info.ModTime(), time.Now()
		}
		if s.Waiting != nil && time.Now().After(tellAt) {
			s.Waiting("waiting for another process that is writing " + s.name)
			tellAt = tellAt.Add(time.Hour)
		}
		if time.Since(since) > patience {
			return fmt.Errorf("%s has been locked by another program for %v; end its transaction, then run `sweep resume`",
				s.name, patience)
		}
	}
}

func errorCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

// explain turns SQLite's errors about the file into ones that say what to do.
func (s *Store) explain(err error) error {
	const intact = "what was stored is intact, and `sweep resume` goes on from there"
	switch errorCode(err) {
	case 0:
		return err
	case sqlite3.SQLITE_FULL:
		return fmt.Errorf("cannot write %s: the disk is full (or that of the temporary folder); %s", s.name, intact)
	case sqlite3.SQLITE_IOERR:
		return fmt.Errorf("cannot use %s: %s, as when a disk is full or a quota is reached; %s", s.name, err.Error(), intact)
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		return fmt.Errorf("cannot write %s: the file or its folder is read-only, or the folder does not exist", s.name)
	case sqlite3.SQLITE_NOMEM:
		return fmt.Errorf("cannot use %s: out of memory", s.name)
	case sqlite3.SQLITE_NOTADB:
		return fmt.Errorf("%s is not a sweep database, or is damaged", s.name)
	case sqlite3.SQLITE_CORRUPT:
		return fmt.Errorf("%s is damaged, or was copied without its log, the file that ends in -wal: %s", s.name, err.Error())
	}
	return fmt.Errorf("%s: %s", s.name, err.Error())
}

// orNull stores an empty string as NULL.
func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// texts returns the one column of a query.
func (q *session) texts(query string, args ...any) (all []string) {
	var text string
	for range q.query(query, args...).into(&text) {
		all = append(all, text)
	}
	return all
}
