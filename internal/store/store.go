// Package store is the SQLite database: the queue, the results and their provenance.
// It knows no mathematics.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/internal/system/opendb"
)

const (
	applicationID = 0x53574550 // "SWEP"
	format        = 3          // the number of the last migration
)

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	name string // as the user wrote it
	path string // absolute, and free of links
	pool *sql.DB
	mode string // how to open it again without writing

	version   int // of the file's format, which is an older one if the file is only read
	writes    bool
	lostLog   bool
	throwaway bool

	// A file of an older format that is only read has a migrated copy, which pool then leads to.
	original                    *sql.DB
	scratch, copyPath, copiedAt string

	// Waiting hears of a long wait for another process. It may be nil, and is set before the store is used.
	Waiting func(text string)

	warnings []string
	idle     atomic.Pointer[link]
	anchor   *sql.Conn              // open for as long as the store is
	files    map[string]fs.FileInfo // the file and its log as they were opened, by suffix
	unguard  func()
	marking  marking
}

// Access says what a caller will do with a database.
type Access int

// The kinds of access. Only Create makes a database that does not exist.
const (
	Read Access = iota
	Write
	Create

	throwaway // is Write for a copy that is about to be deleted
)

// Locks that belong to a descriptor survive the closing of another. Only Linux has them, and an
// embedding program may have used SQLite already; package opendb serves in every case.
var useDescriptorLocks = sync.OnceFunc(func() { _, _ = sqlite.OFDLocking(true) })

// Open opens a database. It refuses, untouched, a file that is not ours or is of a newer format.
// Only a caller that will write migrates an older one.
func Open(ctx context.Context, name string, access Access) (*Store, error) {
	useDescriptorLocks()
	registerOperators()
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	s := &Store{name: name, path: path, mode: "mode=ro", writes: access != Read, throwaway: access == throwaway}
	s.followLinks()
	if err := s.checkFile(ctx, access); err != nil {
		return nil, err
	}
	if err := s.probe(ctx, access); err != nil {
		return nil, s.explain(err)
	}
	// Foreign keys are enforced only where deletions must cascade: checking them slows every bulk write by a third.
	options := "mode=rw&_pragma=synchronous(full)&_pragma=fullfsync(1)&_pragma=journal_size_limit(67108864)&_pragma=wal_autocheckpoint(0)"
	if s.throwaway {
		options = "mode=rw&_pragma=synchronous(off)"
	}
	if s.mode != "mode=ro" {
		options = s.mode
	}
	s.pool = connect(s.path, options)
	s.original = s.pool
	s.unguard = opendb.Add(s.path)
	if err := s.start(ctx); err != nil {
		s.writes = false
		return nil, errors.Join(s.explain(err), s.Close())
	}
	if s.writes && !s.alive("chores") {
		if err := s.doChores(ctx); err != nil {
			s.warnings = append(s.warnings, "a removal or a merge is unfinished: "+err.Error())
		}
	}
	return s, nil
}

func (s *Store) checkFile(ctx context.Context, access Access) error {
	info, err := os.Stat(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && access != Create:
		return fmt.Errorf("there is no database %s; `sweep run` makes one, and --db names another", s.name)
	case err != nil && (exists(s.path+"-wal") || exists(s.path+"-shm")):
		return s.clearOrphans(ctx)
	case err != nil:
		return nil //nolint:nilerr // opening the file makes it, or says why not
	case info.IsDir():
		return fmt.Errorf("%s is a folder, not a database", s.name)
	case s.writes && atomicfile.Links(info) > 1:
		return fmt.Errorf("%s has another name, a hard link, and SQLite corrupts a file that is used under two; "+
			"remove the other name, or work on a copy from `sweep backup`", s.name)
	}
	return nil
}

func (s *Store) start(ctx context.Context) error {
	if s.writes && s.lostLog {
		if err := s.adoptLostLog(ctx); err != nil {
			return err
		}
	}
	if s.writes {
		if err := s.migrate(ctx); err != nil {
			return err
		}
	}
	if s.version < format {
		if err := s.readThroughCopy(ctx); err != nil {
			return err
		}
	}
	err := s.retry(ctx, func() (err error) {
		if s.anchor == nil {
			if s.anchor, err = s.pool.Conn(ctx); err != nil {
				return err
			}
		}
		return s.anchor.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema`).Scan(new(int))
	})
	s.files = map[string]fs.FileInfo{}
	for _, suffix := range opendb.Suffixes {
		if info, err := os.Stat(s.path + suffix); err == nil && (s.writes || suffix == "") {
			s.files[suffix] = info
		}
	}
	return err
}

// Close closes the database. It fails if the file cannot take in its log.
func (s *Store) Close() (err error) {
	if s.anchor != nil {
		if s.writes {
			err = s.fileLog()
		}
		_ = s.anchor.Close()
	}
	if idle := s.idle.Swap(nil); idle != nil {
		idle.close(false)
	}
	defer s.unguard()
	return errors.Join(err, s.pool.Close(), s.original.Close(), os.RemoveAll(s.scratch))
}

// Warnings says what a user of the database should know of its file.
func (s *Store) Warnings() []string {
	warnings := slices.Clone(s.warnings)
	if err := s.LostLog(); err != nil {
		warnings = append(warnings, err.Error())
	}
	if network := networkWarning(s.name, networkFileSystem(filepath.Dir(s.path))); network != "" && s.writes {
		warnings = append(warnings, network)
	}
	return warnings
}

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
	// The driver sets the cache first, and that would open the log before the locking mode is known.
	if !strings.Contains(options, "locking_mode") {
		options += "&_pragma=cache_size(-16000)"
	}
	pool, _ := sql.Open("sqlite", uri(path, options+"&_dqs=0&_txlock=immediate&_pragma=busy_timeout(50)"))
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

// probe finds the file's format, which is 0 for a file with nothing in it, and a way to read it.
func (s *Store) probe(ctx context.Context, access Access) error {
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
			FROM pragma_application_id, pragma_user_version`).Scan(&id, &s.version, &objects)
	}
	err := s.retry(ctx, ask)
	cannotWrite := []int{sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL}
	if access == Read && slices.Contains(cannotWrite, errorCode(err)) {
		// The log's index cannot be made, in a folder that is read-only or full. So no process has the file open.
		s.mode = fileAlone
		if size(s.path+"-wal") > 0 {
			s.mode = "mode=ro&_pragma=locking_mode(exclusive)&vfs=" + unlockedFileSystem() // which keeps the index in memory
		}
		options = s.mode
		err = ask()
	}
	if err == nil && id == applicationID && s.version <= format || errorCode(err) == sqlite3.SQLITE_CORRUPT {
		err = cmp.Or(s.checkLog(ctx, options), err)
	}
	switch {
	case err != nil:
		return err
	case id != applicationID && (id != 0 || s.version != 0 || objects > 0):
		return fmt.Errorf("%s is not a sweep database; name another file with --db", s.name)
	case s.version > format:
		return fmt.Errorf("%s has format %d, which is newer than this program's %d; upgrade sweep", s.name, s.version, format)
	case s.version == 0 && access != Create:
		return fmt.Errorf("%s holds no sweep yet, or was copied without its log, the file that ends in -wal; `sweep run` plans one", s.name)
	}
	return nil
}

func unlockedFileSystem() string {
	if runtime.GOOS == "windows" {
		return "win32-none"
	}
	return "unix-none"
}

const timeLayout = "2006-01-02T15:04:05.000Z"

func stamp(t time.Time) string { return t.UTC().Format(timeLayout) }

// Moved reports whether the database must be opened again: its name leads to another file, or its copy is out of date.
func (s *Store) Moved() bool {
	return s.checkPlace() != nil || s.copyPath != "" && s.copiedAt != s.lastWrite()
}

// Revision returns a number that changes with every write to the database.
func (s *Store) Revision(ctx context.Context) (revision int64, err error) {
	err = s.retry(ctx, func() error {
		return s.anchor.QueryRowContext(context.WithoutCancel(ctx), `PRAGMA data_version`).Scan(&revision)
	})
	return revision, s.explain(err)
}
