package feedback

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

// follow adds to a later stage the points of each earlier run that has finished since.
func (l *Loop) follow(ctx context.Context, db *store.Store, sweep store.Sweep) (added bool, err error) {
	finished, err := db.Unfollowed(ctx, sweep.Settings.After.Sweep, sweep)
	if err != nil || finished == nil {
		return false, err
	}
	earlier, err := db.Sweep(ctx, sweep.Settings.After.Sweep)
	if err != nil {
		return false, err
	}
	if was := sweep.Settings.After; !slices.Equal(was.Axes, earlier.Settings.Axes) || !slices.Equal(was.Varying, earlier.Settings.Varying) {
		return false, usage.Errorf("%s cannot follow %s, whose axes have changed; `sweep run` plans it anew", sweep.Name, earlier.Name)
	}
	r := &resolver{sweep: sweep, specDir: l.SpecDir}
	if r.planned, err = db.Provenance(ctx, sweep); err != nil {
		return false, err
	}
	if err := r.reload(""); err != nil {
		return false, usage.Errorf("%s needs more runs, but %w; `sweep run` plans it anew", sweep.Name, err)
	}
	if r.members.EarlierRuns, err = filepath.Abs(db.Beside("runs")); err != nil {
		return false, err
	}
	var members []run.Member
	tally := &spec.Tally{LeftOut: map[string]int64{}}
	for _, each := range finished {
		err := r.locator.Follow(ctx, each, tally, func(point spec.Resolved) error {
			member, err := r.members.Member(point)
			members = append(members, member)
			return err
		})
		if err != nil {
			return false, err
		}
	}
	if members == nil {
		return false, nil
	}
	err = db.Extend(ctx, sweep, l.Projects(&sweep.Settings), func(add func(run.Member) error) (err error) {
		for i := 0; i < len(members) && err == nil; i++ {
			err = add(members[i])
		}
		return err
	})
	return err == nil, err
}
