package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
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

// SetAside gives a run's folder a number, lest a program or a reader take its files for those of a later result.
func SetAside(folder string) error {
	for i := 1; ; i++ {
		aside := fmt.Sprintf("%s.%d", folder, i)
		if _, err := os.Lstat(aside); err == nil {
			continue
		}
		if err := os.Rename(folder, aside); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
}

// copyFolders brings in the folders of the runs that a merge took from another database, if they lie beside that.
func (q *session) copyFolders(source string, number int) {
	theirs := (&Store{path: source}).Beside("runs")
	if isSameFile(theirs, q.store.Beside("runs")) {
		return
	}
	for runID := range foldersIn(theirs) {
		from := filepath.Join(theirs, runID)
		to := q.store.Folder(runID)
		if exists(from) && q.count(`taken JOIN runs ON id = run WHERE run_id = ? AND theirs / ? = ?`, runID, sourceSpan, number) > 0 {
			q.fail(replaceFolder(to, from))
		}
	}
}

func replaceFolder(to, from string) error {
	if err := SetAside(to); err != nil {
		return err
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return errors.Join(err, os.RemoveAll(to))
	}
	return nil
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
