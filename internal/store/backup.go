package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"modernc.org/sqlite"

	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/system/opendb"
	"github.com/sweep/sweep/internal/usage"
)

// Snapshot writes the database as it is now to a new, single file, which needs no log to be read.
// It copies page for page, so that a log of ours that meets the copy covers the copy's mark, and is found out.
func (s *Store) Snapshot(ctx context.Context, path string) error {
	err := s.sessionOn(ctx, s.original, false, func(q *session) {
		q.read(func() { q.fail(q.conn.Raw(func(conn any) error { return copyPages(ctx, conn.(pageSource), path) })) })
	})
	if err != nil {
		return err
	}
	copied := connect(path, "mode=rw")
	_, err = copied.ExecContext(ctx, `PRAGMA journal_mode = DELETE`)
	if err == nil && s.version >= 2 { // format 1 has no mark
		_, err = copied.ExecContext(ctx, `UPDATE log_mark SET lineage = hex(randomblob(8)), raised = ?`, s.lostLog)
	}
	return errors.Join(err, copied.Close())
}

type pageSource interface {
	NewBackup(uri string) (*sqlite.Backup, error)
}

func copyPages(ctx context.Context, source pageSource, path string) error {
	const pagesAtOnce = 4096
	backup, err := source.NewBackup(uri(path, "mode=rwc"))
	if err != nil {
		return err
	}
	for more := true; more && err == nil && ctx.Err() == nil; {
		more, err = backup.Step(pagesAtOnce)
	}
	return cmp.Or(err, backup.Finish(), ctx.Err())
}

// Backup writes a checked snapshot, whole or not at all.
func (s *Store) Backup(ctx context.Context, path string) (tally Tally, err error) {
	scratch, err := filepath.Abs(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".draft"))
	if err != nil {
		return tally, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		scratch = filepath.Join(os.TempDir(), "sweep-"+rand.Text())
	}
	remove, err := atomicfile.Scratch(scratch)
	if err != nil {
		return tally, err
	}
	defer remove()
	draft := filepath.Join(scratch, "copy.db")
	if err := s.Snapshot(ctx, draft); err != nil {
		return tally, fmt.Errorf("no backup was written to %s: %w", path, err)
	}
	if err := dropDeleted(ctx, draft); err != nil {
		return tally, fmt.Errorf("no backup was written to %s: %w", path, s.explain(err))
	}
	copied, err := Open(ctx, draft, Read)
	if err != nil {
		return tally, err
	}
	copied.name = s.name
	tally, err = copied.Check(ctx)
	if err := errors.Join(err, copied.Close()); err != nil {
		return tally, fmt.Errorf("no backup was written to %s: %w", path, err)
	}
	return tally, atomicfile.Copy(path, draft, s.FileMode())
}

// ErrDatabase marks the refusal to write over a database.
var ErrDatabase = errors.New("is a database")

// CheckOutput refuses a path at which an output would destroy a database, or a spec or an input of any sweep here.
func (s *Store) CheckOutput(ctx context.Context, path string) error {
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() {
		return nil //nolint:nilerr // what is not there cannot be destroyed
	}
	if opendb.Is(path) {
		return usage.Errorf("%s is the database itself; choose another name", path)
	}
	err = s.read(ctx, func(q *session) {
		var dir, name, role string
		for range q.query(`SELECT '', spec_path, 'the spec' FROM plans UNION SELECT coalesce(body ->> 'dir', ''), value ->> 'path',
			'an input'
			FROM setups, json_each(body, '$.inputs')`).into(&dir, &name, &role) {
			// The folder may have moved with the database.
			for _, used := range []string{digest.Path(dir, name), digest.Path(filepath.Dir(s.path), name)} {
				if info, err := os.Stat(used); err == nil && os.SameFile(info, target) {
					q.fail(usage.Errorf("%s is %s of a sweep in %s, and is not overwritten; choose another name", path, role, s.name))
				}
			}
		}
	})
	return cmp.Or(err, RefuseDatabase(path))
}

// RefuseDatabase fails if a file is an SQLite database.
func RefuseDatabase(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := opendb.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 16))
	if bytes.Equal(start, []byte("SQLite format 3\x00")) {
		return usage.Errorf("%s %w, and is not overwritten; choose another name", path, ErrDatabase)
	}
	return nil
}

// dropDeleted writes a copy anew, since its pages still hold what was deleted from them.
func dropDeleted(ctx context.Context, path string) error {
	pool := connect(path, "mode=rw&_pragma=synchronous(off)&_pragma=journal_mode(off)")
	defer pool.Close()
	var verdict string
	if err := pool.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil || verdict != "ok" {
		return err // the check that follows names the damage, which writing anew might hide
	}
	_, err := pool.ExecContext(ctx, `VACUUM`)
	return err
}
