package store

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/internal/value"
)

// A rescue is the ending of a recorded run that could not be stored. No worker can repeat such a run,
// so its ending waits in a file for the next process that can write.
type rescue struct {
	Finish  run.Finish
	Metrics string // as JSON, since gob would need each of their types registered
}

// rescuePaths lists the places to try. The second is likely to be on another disk.
func (s *Store) rescuePaths(attempt string) []string {
	return []string{s.path + "-ending-" + attempt, filepath.Join(os.TempDir(), "sweep-ending-"+attempt)}
}

// Rescue keeps an ending that a fault has kept out of the database. The error says what the user can do.
func (w *Worker) Rescue(f run.Finish, fault error) error {
	kept := rescue{f, value.JSON(f.Metrics)}
	kept.Finish.Metrics = nil
	cause, _, _ := strings.Cut(fault.Error(), ";")
	for _, path := range w.store.rescuePaths(f.Attempt) {
		if atomicfile.Write(path, 0o600, func(file io.Writer) error { return gob.NewEncoder(file).Encode(kept) }) == nil {
			return fmt.Errorf("%s. The run is %s, and its result waits in %s; make room, and `sweep resume` stores it",
				cause, f.Ending, path)
		}
	}
	return fmt.Errorf("%s. The run is %s, but its result could be kept nowhere; its metrics were %s", cause, f.Ending, kept.Metrics)
}

// rescued returns the ending of an attempt, if it waits in a file of this user's.
func (s *Store) rescued(attempt string) (f run.Finish, path string) {
	for _, path := range s.rescuePaths(attempt) {
		text, err := os.ReadFile(path)
		info, _ := os.Lstat(path)
		var kept rescue
		if err == nil && info.Mode().Perm()&0o022 == 0 && gob.NewDecoder(bytes.NewReader(text)).Decode(&kept) == nil {
			kept.Finish.Metrics, _ = value.ParseObject(kept.Metrics)
			return kept.Finish, path
		}
	}
	return f, ""
}

// countRescued counts the runs of a sweep whose endings wait to be stored. They are pending, and not lost.
func (q *session) countRescued(sweep Sweep, dead []string) (count int64) {
	for _, attempt := range q.texts(`SELECT attempt FROM claims CROSS JOIN queue USING (run)
		WHERE sweep = ? AND worker IN (SELECT value FROM json_each(?))`, sweep.ID, value.JSON(dead)) {
		if slices.ContainsFunc(q.store.rescuePaths(attempt), exists) {
			count++
		}
	}
	return count
}
