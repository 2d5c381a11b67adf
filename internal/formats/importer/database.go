package importer

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// A source is another tracker's SQLite store. After the first error it reads nothing more.
type source struct {
	*reading
	tx  *sql.Tx
	err error
}

func openSQLite(path, options string) (*sql.DB, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	return sql.Open("sqlite", address.String())
}

// copyStore holds a live store's lock only while its bytes are copied. It leaves no trace beside the store.
func (r *reading) copyStore(to string) error {
	path, err := filepath.Abs(r.Path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path) // the log lies beside a link's target
	}
	if err != nil {
		return err
	}
	if !usesLog(path) {
		db, err := openSQLite(path, "mode=ro&_pragma=busy_timeout(10000)")
		if err != nil {
			return err
		}
		defer db.Close()
		db.SetMaxOpenConns(1)
		if _, err := db.ExecContext(r.ctx, `BEGIN; SELECT count(*) FROM sqlite_schema`); err != nil {
			return fmt.Errorf("cannot read %s: %w", r.Path, err)
		}
	}
	err = copyFile(to, path)
	if logErr := copyFile(to+"-wal", path+"-wal"); !errors.Is(logErr, fs.ErrNotExist) {
		err = cmp.Or(err, logErr)
	}
	return err
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// database reads a copy of a store.
func (r *reading) database() error {
	scratch, err := os.MkdirTemp("", "sweep-import-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "copy")
	if err := r.copyStore(path); err != nil {
		return err
	}
	db, err := openSQLite(path, "mode=rw")
	if err != nil {
		return err
	}
	defer db.Close()
	s := &source{reading: r}
	if s.tx, err = db.BeginTx(r.ctx, nil); err != nil {
		return fmt.Errorf("cannot read %s: %w", r.Path, err)
	}
	defer func() { _ = s.tx.Rollback() }()
	switch {
	case s.has("trial_params"):
		s.optuna()
	case s.has("latest_metrics"):
		s.mlflow()
	case s.has("outcomes"):
		return fmt.Errorf("%s is a database of sweep; `sweep merge` brings it in", r.Path)
	case s.err == nil:
		return fmt.Errorf("%s is an SQLite database, but no store of Optuna or MLflow; export its table as CSV", r.Path)
	}
	return s.err
}

// usesLog reads from a database's header whether it is in WAL mode.
func usesLog(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var version [1]byte
	_, _ = file.ReadAt(version[:], 18)
	return version[0] == 2
}

func (s *source) has(table string) (found bool) {
	s.each(`SELECT 1 FROM sqlite_schema WHERE name = ?`, table, []any{new(int)}, func() { found = true })
	return found
}

// each scans every row of a query that takes one argument, and calls visit for it.
func (s *source) each(query string, arg any, into []any, visit func()) {
	if s.err != nil {
		return
	}
	rows, err := s.tx.QueryContext(s.ctx, query, arg)
	if err == nil {
		defer rows.Close()
		for err == nil && s.err == nil && rows.Next() {
			if err = rows.Scan(into...); err == nil {
				visit()
			}
		}
		err = cmp.Or(err, rows.Err())
	}
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("cannot read %s: %w", s.Path, err)
	}
}

func (s *source) fail(err error) { s.err = cmp.Or(s.err, err) }

var databaseFormat = sourceFormat{
	recognises: func(h head) bool { return strings.HasPrefix(h.start, "SQLite format 3") },
	read:       (*reading).database,
}
