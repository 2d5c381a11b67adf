package store

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withOneRun also shows that a path is never read as a URL.
func withOneRun(t *testing.T) (*Store, Sweep) {
	path := filepath.Join(t.TempDir(), "a #b%41.db")
	db, err := Open(t.Context(), path, Create)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	_, err = db.Plan(t.Context(), Plan{Name: "a", Settings: &settings.Sweep{}}, func(add func(run.Member) error) error {
		m := run.Member{Point: "{}", Setup: &run.Setup{}, ParamsJSON: "{}", Cost: 1}
		m.RunID = m.ID()
		return add(m)
	})
	must(t, err)
	sweep, err := db.Sweep(t.Context(), "a")
	must(t, err)
	if !exists(path) {
		t.Fatal("the database has another name")
	}
	return db, sweep
}

func TestOnlyTheCurrentAttemptCanFinishARun(t *testing.T) {
	db, sweep := withOneRun(t)
	var workers [2]*Worker
	var claims [2]*run.Claim
	for i := range workers {
		_, err := db.Recover(t.Context())
		must(t, err)
		workers[i], err = db.Join(t.Context(), 1)
		must(t, err)
		must(
			t,
			workers[i].Exchange(
				t.Context(),
				func(e Exchange) { e.Claim(sweep.ID, func(c *run.Claim) bool { claims[i] = c; return true }) },
			),
		)
		workers[i].Leave()
	}
	for i, want := range []int{0, 1} {
		must(t, workers[i].Exchange(t.Context(), func(e Exchange) {
			if accepted := e.Finish([]run.Finish{{Claim: claims[i], Ending: run.Done}}); len(accepted) != want {
				t.Errorf("worker %d had %d results accepted", i, len(accepted))
			}
		}))
	}
}

func TestForeignAndNewerFilesAreRefusedUntouched(t *testing.T) {
	for statement, want := range map[string]string{
		"CREATE TABLE notes (text)":                                    "not a sweep database",
		"PRAGMA application_id = 0x53574550; PRAGMA user_version = 99": "newer than this program",
	} {
		path := filepath.Join(t.TempDir(), "a.db")
		raw, _ := sql.Open("sqlite", path)
		_, err := raw.Exec(statement)
		must(t, err)
		must(t, raw.Close())
		before, _ := os.ReadFile(path)
		_, err = Open(t.Context(), path, Create)
		after, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(filepath.Dir(path)); err == nil || !strings.Contains(err.Error(), want) ||
			!bytes.Equal(before, after) || len(files) != 1 {
			t.Errorf("%s: %v, with %d files", statement, err, len(files))
		}
	}
}

func TestASnapshotNeedsNoLog(t *testing.T) {
	db, _ := withOneRun(t)
	path := filepath.Join(t.TempDir(), "snapshot.db")
	must(t, db.Snapshot(t.Context(), path))
	must(t, Check(t.Context(), path))
	if header, _ := os.ReadFile(path); header[18] != 1 || header[19] != 1 {
		t.Error("the snapshot is in WAL mode, which is unsafe across hosts")
	}
}
