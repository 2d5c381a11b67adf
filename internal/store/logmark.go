package store

import (
	"context"
	"sync/atomic"
	"time"
)

// A commit goes to the log, sweep.db-wal, and only a checkpoint moves it into the file. SQLite pairs
// the two by name alone. So the file holds a mark, which tells whether it has lost its log or met another's:
// before a log is filled, the mark is raised and moved into the file, and then lowered in the log alone.

// A mark is the one row of the table log_mark.
type mark struct {
	lineage    string // differs between a database and its backups
	generation int64  // counts the times that the mark was raised
	filed      int64  // the last generation that is known to have reached the file
	raised     bool
}

const markQuery = `SELECT lineage, generation, filed, raised FROM log_mark`

func (m *mark) fields() []any { return []any{&m.lineage, &m.generation, &m.filed, &m.raised} }

// fileAlone are the options that read a file as if it had no log.
const fileAlone = "mode=ro&immutable=1"

func (s *Store) readMark(ctx context.Context, options string) (m mark, err error) {
	pool := connect(s.path, options)
	defer pool.Close()
	return m, s.retry(ctx, func() error { return pool.QueryRowContext(ctx, markQuery).Scan(m.fields()...) })
}

const (
	longLog        = 4000            // the number of pages at which the log is moved into the file
	markInterval   = time.Second     // how often a writer makes sure that the file still has its mark
	readerPatience = 2 * time.Second // how long it waits for a read that keeps the mark from the file
)

// marking is what a store remembers of its attempts to raise the mark.
type marking struct {
	checked atomic.Pointer[time.Time]
	blocked atomic.Bool // a reader kept the last attempt from the file
}

// startCheck reports whether a check is due, and if so counts it as made.
func (m *marking) startCheck() bool {
	checked := m.checked.Load()
	if checked != nil && time.Since(*checked) < markInterval {
		return false
	}
	m.checked.Store(new(time.Now()))
	return true
}

// checkpoint returns the number of pages that are still only in the log. It never waits for a reader.
func (q *session) checkpoint(mode string) (left int64) {
	var busy, logged, moved int64
	q.query(`PRAGMA main.wal_checkpoint(`+mode+`)`).first(&busy, &logged, &moved)
	return max(busy, logged-moved)
}

// tendLog comes before each write. It stands in for SQLite's own checkpoints, which would lower the mark in the file.
// Another process's checkpoint does that too, so the file itself is looked at from time to time.
func (q *session) tendLog() {
	left := q.checkpoint("NOOP")
	due := q.store.marking.startCheck()
	switch {
	case left == 0, due && q.store.lacksMark(q.ctx):
		q.raiseMark(readerPatience)
	case left >= longLog && (due || !q.store.marking.blocked.Load()):
		q.raiseMark(0)
	}
}

func (s *Store) lacksMark(ctx context.Context) bool {
	m, err := s.readMark(ctx, fileAlone)
	return err != nil || !m.raised
}

// raiseMark moves the log into the file, with the mark raised. A read that began earlier holds that up.
// It is waited for only once, since a long one must not slow every write.
func (q *session) raiseMark(patience time.Duration) {
	blocked := &q.store.marking.blocked
	if blocked.Load() {
		patience = 0
	}
	var m mark
	q.transaction("BEGIN IMMEDIATE", func() {
		q.put(`UPDATE log_mark SET raised = 1, generation = generation + 1`)
		q.query(markQuery).first(m.fields()...)
	})

	// A mark that stayed raised in the log would make a whole file seem to lack one, so an interrupt must wait.
	ctx := q.ctx
	var cancel func()
	q.ctx, cancel = outlast(ctx, readerPatience)
	defer func() { cancel(); q.ctx = ctx }()

	left := q.checkpoint("PASSIVE")
	for start := time.Now(); left > 0 && ctx.Err() == nil && time.Since(start) < patience; left = q.checkpoint("PASSIVE") {
		time.Sleep(5 * time.Millisecond)
	}
	blocked.Store(left > 0)
	if left > 0 {
		m.generation = 0
	}
	q.transaction("BEGIN IMMEDIATE", func() { q.put(`UPDATE log_mark SET raised = 0, filed = max(filed, ?)`, m.generation) })
}

// outlast returns a context that ends a while after its parent does.
func outlast(parent context.Context, while time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(while, cancel) })
	return ctx, func() { stop(); cancel() }
}
