package store

import (
	"context"
	"errors"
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

// copyFolders brings in the folders of the runs that a merge took from another database, if they lie beside that.
func (q *session) copyFolders(source string, number int) {
	theirs := (&Store{path: source}).Beside("runs")
	for runID := range foldersIn(theirs) {
		taken := q.count(`taken JOIN runs ON id = run WHERE run_id = ? AND theirs / ? = ?`, runID, sourceSpan, number) > 0
		if taken && !exists(q.store.Folder(runID)) {
			if err := os.CopyFS(q.store.Folder(runID), os.DirFS(filepath.Join(theirs, runID))); err != nil {
				q.fail(errors.Join(err, os.RemoveAll(q.store.Folder(runID))))
			}
		}
	}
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
