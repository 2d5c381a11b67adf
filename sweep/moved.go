package sweep

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

// folder returns the one that holds the database.
func (db *DB) folder() string {
	path, _ := filepath.Abs(db.store().Path()) // it has been opened
	return filepath.Dir(path)
}

// wayTo returns the path from there to a folder, or "" if that is on another drive.
func (db *DB) wayTo(dir string) string {
	way, _ := filepath.Rel(db.folder(), dir)
	return way
}

// placeNow returns a sweep's folder, and whether that was moved or copied together with the database since it was planned.
func (db *DB) placeNow(ctx context.Context, sweep store.Sweep) (dir string, moved bool, err error) {
	setup, err := db.store().Setup(ctx, sweep)
	if err != nil || setup == nil || sweep.Settings.Outside || !setup.ReadsFiles() && setup.Inputs == nil {
		return "", false, err
	}
	planned, err := db.store().Provenance(ctx, sweep)
	if err != nil || sweep.Partial || sweep.Settings.DirFromDB == "" {
		return setup.Dir, false, err
	}
	here := filepath.Join(db.folder(), sweep.Settings.DirFromDB)
	old, _ := os.Stat(setup.Dir) // each is nil if it is gone
	present, _ := os.Stat(here)
	spec, _ := os.Stat(filepath.Join(here, filepath.Base(planned.SpecPath)))
	cameAlong := spec != nil && (planned.SpecPath != "" || old == nil)
	if cameAlong && !os.SameFile(old, present) {
		return here, true, nil
	}
	return setup.Dir, false, nil
}

// movedDir returns the new folder of some unfinished sweeps, or "" if they are where they were planned.
func (db *DB) movedDir(ctx context.Context, names []string) (string, error) {
	all, err := db.statusOf(ctx, names)
	var dirs []string
	anyMoved := false
	for _, s := range all {
		if s.Pending+s.Running == 0 || s.Cancelled && len(names) == 0 {
			continue
		}
		dir, moved, fault := db.placeNow(ctx, s.Sweep)
		if dir != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
		anyMoved = anyMoved || moved
		err = cmp.Or(err, fault)
	}
	switch {
	case err != nil || !anyMoved:
		return "", err
	case len(dirs) > 1:
		return "", usage.Errorf("the project has moved, and its sweeps lie in several folders; resume each by its name, or run its spec")
	}
	return dirs[0], nil
}
