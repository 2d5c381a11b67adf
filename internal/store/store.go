// Package store is the SQLite database: the queue, the results and their provenance.
// It knows no mathematics.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/sweep/sweep/db/migrations"
)

const (
	applicationID = 0x53574550 // "SWEP"
	format        = 2          // the number of the last migration
)

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	name string // as the user wrote it
	path string // absolute, and free of links
	pool *sql.DB
	mode string // how to open it again without writing

	version int // of the file's format, which is an older one if the file is only read
}

// Access says what a caller will do with a database.
type Access int

// The kinds of access. Only Create makes a database that does not exist.
const (
	Read Access = iota
	Write
	Create
)

// Open opens a database. It refuses, untouched, a file that is not ours or is of a newer format.
func Open(ctx context.Context, name string, access Access) (*Store, error) {
	s := &Store{name: name, mode: "mode=ro"}
	var err error
	if s.path, err = filepath.Abs(name); err != nil {
		return nil, err
	}
	info, err := os.Stat(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && access != Create:
		return nil, fmt.Errorf("there is no database %s; `sweep run` makes one, and --db names another", name)
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a folder, not a database", name)
	}
	version, err := s.probe(ctx, access)
	if err != nil {
		return nil, s.explain(err)
	}
	// Foreign keys are enforced only where deletions must cascade: checking them slows every bulk write by a third.
	options := "mode=rw&_pragma=synchronous(full)&_pragma=fullfsync(1)&_pragma=journal_size_limit(67108864)"
	if s.mode != "mode=ro" {
		options = s.mode
	}
	s.pool = connect(s.path, options)
	s.version = version
	if access != Read {
		s.version = format
		if err := s.migrate(ctx, version); err != nil {
			_ = s.pool.Close()
			return nil, s.explain(err)
		}
	}
	return s, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.pool.Close() }

// Path returns the database's absolute path.
func (s *Store) Path() string { return s.path }

// Beside returns the path of a folder that belongs to the database: sweep-runs for sweep.db and "runs".
func (s *Store) Beside(suffix string) string {
	return strings.TrimSuffix(s.path, filepath.Ext(s.path)) + "-" + suffix
}

func uri(path, options string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}).String()
}

// connect cannot fail, since connections are made when they are first used.
// The short busy timeout is one turn of the wait in retry.
func connect(path, options string) *sql.DB {
	pool, _ := sql.Open("sqlite", uri(path, options+"&_dqs=0&_txlock=immediate&_pragma=busy_timeout(50)&_pragma=cache_size(-32000)"))
	return pool
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// followLinks gives every process the same name for the file, and so the same folder of locks.
func (s *Store) followLinks() {
	if resolved, err := filepath.EvalSymlinks(s.path); err == nil {
		s.path = resolved
	}
}

// probe returns the file's format, which is 0 for a file with nothing in it.
func (s *Store) probe(ctx context.Context, access Access) (version int, err error) {
	s.followLinks()
	defer s.followLinks() // a link may lead to a file that is only now created
	// A read-only connection would leave -wal and -shm files behind, and one that
	// can write would fold an existing log into a stranger's file.
	options := "mode=rwc"
	if exists(s.path + "-wal") {
		options = "mode=ro"
	}
	var id, objects int
	ask := func() error {
		pool := connect(s.path, options)
		defer pool.Close()
		return pool.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
			FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &objects)
	}
	err = s.retry(ctx, ask)
	if code := errorCode(err); access == Read && !exists(s.path+"-wal") && (code == sqlite3.SQLITE_CANTOPEN || code == sqlite3.SQLITE_READONLY) {
		// The folder is read-only and no process has the file open.
		s.mode = "mode=ro&immutable=1"
		options = s.mode
		err = ask()
	}
	switch {
	case err != nil:
		return 0, err
	case id != applicationID && (id != 0 || version != 0 || objects > 0):
		return 0, fmt.Errorf("%s is not a sweep database; name another file with --db", s.name)
	case version > format:
		return 0, fmt.Errorf("%s has format %d, which is newer than this program's %d; upgrade sweep", s.name, version, format)
	case version == 0 && access != Create:
		return 0, fmt.Errorf("%s holds no sweep yet; `sweep run` plans one", s.name)
	}
	return version, nil
}

func (s *Store) migrate(ctx context.Context, version int) error {
	err := s.retry(ctx, func() (err error) {
		if version == 0 {
			// The mark goes first, so that a creation that is cut short is still known as ours.
			if _, err = s.pool.ExecContext(ctx, fmt.Sprintf("PRAGMA application_id = %d", applicationID)); err != nil {
				return err
			}
		}
		_, err = s.pool.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		return err
	})
	if err != nil || version == format {
		return err
	}
	unlock, err := s.Lock(ctx, "migrate")
	if err != nil {
		return err
	}
	defer unlock()
	return s.retry(ctx, func() error {
		provider, err := goose.NewProvider(goose.DialectSQLite3, s.pool, migrations.Files, goose.WithDisableGlobalRegistry(true))
		if err == nil {
			_, err = provider.Up(ctx)
		}
		return err
	})
}

const timeLayout = "2006-01-02T15:04:05.000Z"

func stamp(t time.Time) string { return t.UTC().Format(timeLayout) }
