package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/execute"
)

// A CodeChange tells of the runs that have read files which have changed since.
type CodeChange struct {
	Runs  int64
	Files []string // from the spec's folder
}

// A locator finds the projects of a database's sweeps.
type locator struct {
	specDir, runsDir string // the first is where the spec's folder lies now, if that is not where its runs were planned
	cache            *project.Cache
}

func (db *DB) locator(specDir string) locator {
	if specDir != "" {
		specDir, _ = filepath.Abs(specDir) // a folder that cannot be found is reported when a run starts
	}
	return locator{specDir, db.store().Beside("runs"), &project.Cache{}}
}

func (l locator) project(rules *settings.Sweep, setup *run.Setup) *project.Project {
	return l.cache.Open(execute.PlaceOf(rules, setup.Dir, l.specDir, l.runsDir), setup.Command)
}

func (l locator) projects(rules *settings.Sweep) store.Projects {
	return func(setup *run.Setup) store.Project { return l.project(rules, setup) }
}

// codeOf returns a locator for all runs of a sweep, and one of their setups. That is nil unless they are of a user's code.
func (db *DB) codeOf(ctx context.Context, sweep store.Sweep, l locator) (locator, *run.Setup, error) {
	if !sweep.Settings.External() || sweep.Settings.Outside {
		return l, nil, nil
	}
	setup, err := db.store().Setup(ctx, sweep)
	if err != nil || setup == nil || !setup.ReadsFiles() {
		return l, nil, err
	}
	l.specDir = cmp.Or(l.specDir, setup.Dir) // finished runs may be from before the folder moved
	if _, err := os.Stat(l.specDir); err != nil {
		return l, nil, nil //nolint:nilerr // the work reports a folder that has moved
	}
	return l, setup, db.closeWrites(ctx, l.project(&sweep.Settings, setup))
}

func (db *DB) closeWrites(ctx context.Context, p *project.Project) error {
	unattended, err := db.store().Unattended(ctx)
	if unattended {
		p.CloseWrites()
	}
	return err
}

// prepare makes a sweep ready for more runs. It fails with an EditError if its results are not current.
func (db *DB) prepare(ctx context.Context, sweep store.Sweep, l locator, notice Notice) error {
	l, setup, err := db.codeOf(ctx, sweep, l)
	if err != nil || setup == nil {
		return err
	}
	results, attempts, err := db.store().Resume(ctx, sweep, l.projects(&sweep.Settings))
	if results.Runs > 0 {
		return fmt.Errorf("%s cannot go on: %w", sweep.Name, execute.EditError{Files: results.Files})
	}
	if attempts.Runs > 0 {
		notice.say("%s: starting %s from the beginning; changed: %s", sweep.Name,
			value.Count(attempts.Runs, "run"), value.SomeOf(attempts.Files))
	}
	return err
}

// CheckCode returns the results of a sweep that are not current under the files that its folder has now,
// which specDir names if it has moved. With accept, it declares the edits harmless, so that those results are kept.
func (db *DB) CheckCode(ctx context.Context, name, specDir string, accept bool) (CodeChange, error) {
	sweep, err := db.store().Sweep(ctx, name)
	if err != nil {
		return CodeChange{}, err
	}
	if dir, moved, _ := db.placeNow(ctx, sweep); moved && specDir == "" { // codeOf meets the same error
		specDir = dir
	}
	l, setup, err := db.codeOf(ctx, sweep, db.locator(specDir))
	if err != nil || setup == nil {
		return CodeChange{}, err
	}
	if accept {
		return db.accept(ctx, sweep.Name, &sweep.Settings, map[string]*run.Setup{}, l, setup)
	}
	outdated, err := db.store().Outdated(ctx, sweep, l.projects(&sweep.Settings))
	return CodeChange(outdated), err
}

func (db *DB) accept(
	ctx context.Context, name string, rules *settings.Sweep, tasks map[string]*run.Setup, l locator, setup *run.Setup,
) (CodeChange, error) {
	accepted, unfinished, err := db.store().Accept(ctx, name, tasks, l.projects(rules))
	for _, runID := range unfinished {
		err = cmp.Or(err, l.project(rules, setup).AcceptNotes(runID))
	}
	return CodeChange(accepted), err
}

// prepareCode does what must come before a spec of a user's code is planned. It returns the changes that the source accepts.
func (db *DB) prepareCode(ctx context.Context, s *Spec, l locator) (CodeChange, error) {
	tasks := map[string]*run.Setup{}
	var setup *run.Setup
	_, err := s.expand(ctx, func(m run.Member) error {
		setup = m.Setup
		if tasks[m.Task()] = m.Setup; !s.source.AcceptChanges {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return CodeChange{}, err
	}
	if setup == nil && s.parsed.After != "" { // its runs are still to come
		setup = &run.Setup{Dir: s.parsed.Dir, Command: s.parsed.Program()}
	}
	if setup == nil || !setup.ReadsFiles() {
		return CodeChange{}, nil
	}

	rules := &s.parsed.Settings
	rules.Frozen = ""
	if s.parsed.Freeze {
		if rules.Frozen, err = l.project(rules, setup).Freeze(db.store().FrozenFolder(s.parsed.Name)); err != nil {
			return CodeChange{}, err
		}
	}
	err = cmp.Or(db.store().KeepSecrets(s.secrets), db.closeWrites(ctx, l.project(rules, setup)))
	if err != nil || !s.source.AcceptChanges {
		return CodeChange{}, err
	}
	return db.accept(ctx, s.parsed.Name, rules, tasks, l, setup)
}
