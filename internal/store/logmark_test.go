package store

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// holdRead starts a read in another connection, which lasts until the returned function is called.
func holdRead(t *testing.T, db *Store) (end func()) {
	pool := connect(db.path, "mode=ro")
	t.Cleanup(func() { _ = pool.Close() })
	rows, err := pool.QueryContext(t.Context(), `SELECT name FROM sqlite_schema`)
	must(t, err)
	rows.Next()
	must(t, rows.Err())
	return func() { _ = rows.Close() }
}

func emptyLog(t *testing.T, db *Store) {
	must(t, db.session(t.Context(), false, func(q *session) { q.checkpoint("PASSIVE") }))
}

func writeSomething(t *testing.T, db *Store) {
	worker, err := db.Join(t.Context(), 1)
	must(t, err)
	worker.Leave()
}

func copyMissesItsLog(t *testing.T, db *Store) bool {
	content, err := os.ReadFile(db.path)
	must(t, err)
	path := filepath.Join(t.TempDir(), "copy.db")
	must(t, os.WriteFile(path, content, 0o666))
	copied, err := Open(t.Context(), path, Read)
	must(t, err)
	defer copied.Close()
	return copied.LostLog() != nil
}

func TestAShortReadDoesNotKeepTheMarkFromTheFile(t *testing.T) {
	db, _ := withOneRun(t)
	emptyLog(t, db)
	time.AfterFunc(20*time.Millisecond, holdRead(t, db))
	writeSomething(t, db)
	if !copyMissesItsLog(t, db) {
		t.Error("a copy without the last write was taken for whole")
	}
}

func TestTheMarkReachesTheFileAfterALongRead(t *testing.T) {
	db, _ := withOneRun(t)
	emptyLog(t, db)
	endRead := holdRead(t, db)
	writeSomething(t, db)
	endRead()
	time.Sleep(markInterval)
	writeSomething(t, db)
	if !copyMissesItsLog(t, db) {
		t.Error("a copy without the last writes was taken for whole")
	}
}

func TestTheMarkIsRaisedAgainAfterAnothersCheckpoint(t *testing.T) {
	db, _ := withOneRun(t)
	must(t, db.write(t.Context(), func(q *session) {
		emptyLog(t, db)
		q.put(`INSERT INTO stops VALUES ('an attempt')`)
	}))
	time.Sleep(markInterval)
	writeSomething(t, db)
	if !copyMissesItsLog(t, db) {
		t.Error("a copy without the last writes was taken for whole")
	}
}

func TestAClosedFileIsWholeAfterALongRead(t *testing.T) {
	db, _ := withOneRun(t)
	emptyLog(t, db)
	endRead := holdRead(t, db)
	writeSomething(t, db)
	endRead()
	must(t, db.Close())
	if copyMissesItsLog(t, db) {
		t.Error("a whole copy was said to miss its log")
	}
}
