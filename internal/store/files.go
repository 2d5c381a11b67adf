package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/internal/system/private"
)

// A RunFile is one that a run wrote into its folder.
type RunFile struct {
	Name     string // from the run's folder
	Size     int64
	Modified time.Time
}

// Folder returns the path of a run's own folder, which need not exist.
func (s *Store) Folder(runID string) string { return filepath.Join(s.Beside("runs"), runID) }

// RunFiles lists at most so many of a run's files, and reports whether that is all.
func (s *Store) RunFiles(runID string, most int) (files []RunFile, all bool) {
	all = true
	// A file that cannot be read, or has just been deleted, is left out.
	_ = fs.WalkDir(os.DirFS(s.Folder(runID)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if len(files) == most {
				all = false
				return fs.SkipAll
			}
			if info, err := entry.Info(); err == nil {
				files = append(files, RunFile{name, info.Size(), info.ModTime()})
			}
		}
		return nil
	})
	return files, all
}

// foldersIn returns the entries of a folder of runs, by the id of the run. One that was set aside has a number after a point.
func foldersIn(dir string) map[string][]string {
	entries, _ := os.ReadDir(dir) // there may be none
	folders := map[string][]string{}
	for _, entry := range entries {
		runID, _, _ := strings.Cut(entry.Name(), ".")
		folders[runID] = append(folders[runID], entry.Name())
	}
	delete(folders, "")
	return folders
}

// copyFolders copies the folders of the runs that a merge took from another database, if they lie beside that.
// The copies stay hidden until the merge is committed.
func (q *session) copyFolders(source string, number int) {
	theirs := (&Store{path: source}).Beside("runs")
	if isSameFile(theirs, q.store.Beside("runs")) {
		return
	}
	staging := stagingPrefix + rand.Text()[:8]
	for runID := range foldersIn(theirs) {
		from := filepath.Join(theirs, runID)
		if exists(from) && q.count(`taken JOIN runs ON id = run WHERE run_id = ? AND theirs / ? = ?`, runID, sourceSpan, number) > 0 {
			q.fail(q.store.MakeFolder("runs"))
			q.fail(copyTree(filepath.Join(q.store.Folder(staging), runID), from, private.FolderMode(q.store.path, source)))
			q.put(`INSERT OR IGNORE INTO chores VALUES ('publish', ?)`, staging)
		}
	}
}

func isSameFile(a, b string) bool {
	aInfo, aErr := os.Stat(a)
	bInfo, bErr := os.Stat(b)
	return aErr == nil && bErr == nil && os.SameFile(aInfo, bInfo)
}

// FolderSharer returns another database with the same folder of runs, as sweep.bak has beside sweep.db, or nothing.
func (s *Store) FolderSharer() string {
	entries, _ := os.ReadDir(filepath.Dir(s.path)) // what cannot be listed cannot be deleted either
	for _, entry := range entries {
		other := &Store{path: filepath.Join(filepath.Dir(s.path), entry.Name())}
		if other.Beside("runs") == s.Beside("runs") && !isSameFile(other.path, s.path) && RefuseDatabase(other.path) != nil {
			return entry.Name()
		}
	}
	return ""
}

// RemoveIfEmpty deletes a database that holds nothing, and that no other process has open.
func RemoveIfEmpty(ctx context.Context, name string) {
	path, err := filepath.EvalSymlinks(name)
	if err != nil {
		return
	}
	if path, err = filepath.Abs(path); err != nil {
		return
	}
	pool := connect(path, "mode=rw&_pragma=locking_mode(exclusive)")
	var empty bool
	err = pool.QueryRowContext(ctx, `SELECT NOT EXISTS (SELECT 1 FROM plans UNION ALL SELECT 1 FROM marks)`).Scan(&empty)
	if pool.Close() == nil && err == nil && empty && !exists(path+"-wal") {
		_, _ = os.Remove(path), os.Remove(path+"-shm")
	}
}

// MakeFolder makes the folder that Beside names, which nobody may enter who may not read the database.
func (s *Store) MakeFolder(suffix string) error { return private.Folder(s.Beside(suffix), s.path) }

// FileMode returns the mode for a file that is made from the database.
func (s *Store) FileMode() fs.FileMode { return private.FileMode(s.path) }

// FrozenFolder returns the folder that holds a sweep's frozen copies of its project.
func (s *Store) FrozenFolder(sweep string) string {
	return filepath.Join(s.Beside("frozen"), fmt.Sprintf("%.6x", sha256.Sum256([]byte(sweep))))
}

const stagingPrefix = ".merging-"

// copyTree copies a folder with its links and modes, but with no right that most lacks.
func copyTree(to, from string, most fs.FileMode) error {
	return filepath.Walk(from+string(filepath.Separator), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(to, path[len(from):])
		switch {
		case info.IsDir():
			return os.MkdirAll(target, info.Mode().Perm()&most|0o700)
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(path)
			return cmp.Or(err, os.Symlink(link, target))
		case info.Mode().IsRegular():
			return atomicfile.Copy(target, path, info.Mode().Perm()&most)
		}
		return nil
	})
}

// publish moves the folders of a committed merge into their places.
func (s *Store) publish(staging string) error {
	entries, _ := os.ReadDir(s.Folder(staging)) // another process may have finished this
	for _, entry := range entries {
		if err := atomicfile.SetAside(s.Folder(entry.Name())); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(s.Folder(staging), entry.Name()), s.Folder(entry.Name())); err != nil {
			return err
		}
	}
	return os.RemoveAll(s.Folder(staging))
}

// dropUnpublished deletes the copies of merges that failed or were killed. Only the holder of the lock of merges may call it.
func (s *Store) dropUnpublished(ctx context.Context) {
	entries, _ := os.ReadDir(s.Beside("runs"))
	_ = s.read(context.WithoutCancel(ctx), func(q *session) {
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), stagingPrefix) && q.count(`chores WHERE name = ?`, entry.Name()) == 0 && q.err == nil {
				_ = os.RemoveAll(s.Folder(entry.Name()))
			}
		}
	})

}
