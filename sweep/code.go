package sweep

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sweep/sweep/internal/external/snapshot"
	"github.com/sweep/sweep/internal/plan/identity"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// A CodeChange tells of a sweep's finished runs that were made under other code than the project has now.
type CodeChange struct {
	Runs    int64
	Files   []string // that differ, from the spec's folder
	Unknown int64    // further runs, stored before snapshots were kept
	Edited  []string // inputs whose edit was accepted just now

	snapshots []string
}

// A codeState is a project as it is now.
type codeState struct {
	project *snapshot.Project
	taken   *snapshot.Snapshot
}

func (db *DB) codeChange(ctx context.Context, sweep store.Sweep, now codeState) (change CodeChange, err error) {
	runs, err := db.store().CodeOf(ctx, sweep)
	for _, id := range slices.Sorted(maps.Keys(runs)) {
		if id == now.taken.ID {
			continue
		} else if id == "" {
			change.Unknown = runs[id]
			change.snapshots = append(change.snapshots, id)
			continue
		}
		was, err := db.store().Files(ctx, id)
		if err != nil {
			return change, err
		}
		if files := now.project.Changed(was, now.taken.Files); len(files) > 0 {
			change.Runs += runs[id]
			change.Files = append(change.Files, files...)
			change.snapshots = append(change.snapshots, id)
		}
	}
	slices.Sort(change.Files)
	change.Files = slices.Compact(change.Files)
	return change, err
}

// settleCode compares a sweep that has just been planned with its code, and acts as the source asks.
func (db *DB) settleCode(ctx context.Context, s *Spec, now codeState) (CodeChange, error) {
	sweep, err := db.store().Sweep(ctx, s.parsed.Name)
	if err != nil {
		return CodeChange{}, err
	}
	change, err := db.codeChange(ctx, sweep, now)
	switch {
	case err != nil || change.snapshots == nil:
	case s.source.AcceptChanges:
		err = db.store().Accept(ctx, sweep, change.snapshots)
	case s.source.Rerun:
		err = db.computeAgain(ctx, sweep, change.snapshots)
	}
	return change, err
}

// computeAgain leaves alone the results that another sweep holds as those of the earlier code.
func (db *DB) computeAgain(ctx context.Context, sweep store.Sweep, snapshots []string) error {
	sharers, err := db.store().Sharers(ctx, sweep, snapshots)
	if err != nil {
		return err
	}
	if len(sharers) > 0 {
		return usage.Errorf("--rerun would also replace results of %[1]s, which has some of the same runs, so %[2]s is only planned. "+
			"To keep those, list the edited files under inputs, or tell the runs apart by a parameter such as version=2. "+
			"To replace them, first plan %[1]s under the new code", value.SomeOf(sharers), sweep.Name)
	}
	return db.store().Supersede(ctx, sweep, snapshots, func(runID string) error { return store.SetAside(db.store().Folder(runID)) })
}

// acceptedEdits returns the edits that a spec's sweep has accepted, with the present ones if the source accepts them.
func (db *DB) acceptedEdits(ctx context.Context, s *Spec) (edits []settings.Edit, edited []string, err error) {
	old, err := db.store().Sweep(ctx, s.parsed.Name)
	if IsUsage(err) {
		return nil, nil, nil
	} else if err != nil || !s.source.AcceptChanges {
		return old.Settings.Accepted, nil, err
	}
	locator := s.parsed.Locator()
	resolver := identity.NewResolver(s.parsed.Dir, nil)
	return db.withEdits(ctx, old, func(sample store.Sample) []settings.Input {
		coordinates, _ := value.ParseObject(sample.Point)
		point, err := locator.Resolve(coordinates)
		if err != nil {
			return nil // the spec no longer has this point, or planning reports the fault
		}
		member, err := resolver.Member(point)
		if err != nil {
			return nil
		}
		return member.Setup.Inputs
	})
}

// withEdits adds to a sweep's accepted edits those that lead from its stored inputs to the present ones.
func (db *DB) withEdits(
	ctx context.Context,
	sweep store.Sweep,
	present func(store.Sample) []settings.Input,
) (edits []settings.Edit, edited []string, err error) {
	samples, err := db.store().Setups(ctx, sweep)
	edits = slices.Clone(sweep.Settings.Accepted)
	for _, sample := range samples {
		was, now := sample.Setup.Inputs, present(sample)
		if now == nil || slices.Equal(was, now) ||
			slices.ContainsFunc(edits, func(e settings.Edit) bool { return slices.Equal(e.Now, now) && slices.Equal(e.Was, was) }) {
			continue
		}
		edits = slices.Insert(edits, 0, settings.Edit{Was: was, Now: now})
		for _, input := range now {
			if !slices.Contains(was, input) && !slices.Contains(edited, input.Path) {
				edited = append(edited, input.Path)
			}
		}
	}
	return edits, edited, err
}

// CheckCode compares a sweep's finished runs with the code that its folder has now, which specDir names if it has moved.
// With accept, it declares every change harmless: those runs are kept, and pending ones use the new code.
func (db *DB) CheckCode(ctx context.Context, name, specDir string, accept bool) (CodeChange, error) {
	sweep, err := db.store().Sweep(ctx, name)
	if err != nil || !sweep.Settings.External() || sweep.Settings.Outside {
		return CodeChange{}, err
	}
	samples, err := db.store().Setups(ctx, sweep)
	if err != nil || len(samples) == 0 {
		return CodeChange{}, err
	}
	last := samples[len(samples)-1].Setup
	dir, _ := filepath.Abs(cmp.Or(specDir, last.Dir))
	if _, err := os.Stat(dir); err != nil {
		return CodeChange{}, nil //nolint:nilerr // the work reports a folder that has moved
	}
	project, err := db.store().Project(ctx, dir, last.Command, sweep.Settings.Paths)
	if err != nil {
		return CodeChange{}, err
	}
	now := codeState{project, project.Take()}
	change, err := db.codeChange(ctx, sweep, now)
	if err != nil || !accept {
		return change, err
	}
	sweep.Settings.Snapshot = now.taken.ID
	sweep.Settings.Accepted, change.Edited, err = db.withEdits(ctx, sweep, func(sample store.Sample) []settings.Input {
		inputs := slices.Clone(sample.Setup.Inputs)
		for i, input := range inputs {
			inputs[i].Digest, _ = digest.File(digest.Path(dir, input.Path)) // the work reports one that is gone
		}
		return inputs
	})
	if err == nil {
		err = db.store().SaveProject(ctx, now.project, now.taken)
	}
	if err == nil {
		err = db.store().Accept(ctx, sweep, change.snapshots)
	}
	return change, err
}
