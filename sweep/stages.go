package sweep

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/value"
)

// loadEarlier loads the spec that a later stage names, if it names a file. The chain holds the files that led here.
func (s *Spec) loadEarlier(chain []string) error {
	path := digest.Path(s.parsed.Dir, s.parsed.After)
	info, err := os.Stat(path)
	isSpec := slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path))
	if chain = append(chain, s.parsed.Path); slices.Contains(chain, path) {
		return s.parsed.AfterErrorf("the stages form a cycle: %s → %s", strings.Join(chain, " → "), path)
	}
	switch {
	case err != nil && isSpec:
		return s.parsed.AfterErrorf("cannot read the earlier stage: %w", err)
	case err != nil || info.IsDir() || !isSpec && filepath.Ext(path) != ".json":
		return nil //nolint:nilerr // it names a sweep
	}
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil {
			path = relative
		}
	}
	if s.earlier, err = load(Source{File: path, AcceptChanges: s.source.AcceptChanges}, chain); err != nil || s.earlier.parsed.Unbound() {
		return err
	}
	return s.bind(s.earlier.parsed.Name, s.earlier.parsed.Settings)
}

// bind reads the spec again, now that the earlier sweep's axes are known.
func (s *Spec) bind(name string, earlier settings.Sweep) error {
	source := s.source.internal()
	source.Earlier = &settings.After{Sweep: name, Axes: earlier.Axes, Varying: earlier.Varying, Zips: earlier.Zips}
	parsed, err := spec.Load(source)
	if err != nil {
		return err
	}
	s.parsed = parsed
	maps.Copy(s.secrets, secret.In(parsed.Env()))
	return nil
}

// planEarlier plans the stages before one, and reads the results that it has to follow so far.
func (db *DB) planEarlier(ctx context.Context, s *Spec) (plans []Plan, err error) {
	name := s.parsed.After
	if s.earlier != nil {
		plan, err := db.Plan(ctx, s.earlier)
		if err != nil {
			return nil, err
		}
		name = plan.Name
		plans = slices.Concat(plan.Earlier, []Plan{plan})
	}
	stages, err := db.Stages(ctx, name)
	switch {
	case err != nil:
		return nil, s.parsed.AfterErrorf("%w", err)
	case slices.Contains(stages, s.parsed.Name):
		return nil, s.parsed.AfterErrorf("the stages form a cycle: %s → %s", s.parsed.Name, strings.Join(stages, " → "))
	}
	if s.earlier == nil {
		if err := db.checkStages(ctx, stages, s.source.AcceptChanges); err != nil {
			return nil, s.parsed.AfterErrorf("%w", err)
		}
	}
	earlier, err := db.store().Sweep(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := s.bind(earlier.Name, earlier.Settings); err != nil {
		return nil, err
	}
	setup, err := db.store().Setup(ctx, earlier)
	if err != nil {
		return nil, err
	}
	if earlier.Settings.DirFromDB == db.wayTo(s.parsed.Dir) {
		s.parsed.Settings.After.Writer = writerOf(earlier.Settings, setup, s.earlier)
	}
	if s.earlierRuns, err = filepath.Abs(db.store().Beside("runs")); err != nil {
		return nil, err
	}
	return plans, db.readFollowed(ctx, s, earlier)
}

// checkStages refuses stored stages whose results are not current, since no spec is at hand to compute them again.
func (db *DB) checkStages(ctx context.Context, stages []string, accept bool) error {
	for _, name := range stages {
		change, err := db.CheckCode(ctx, name, "", accept)
		if err != nil {
			return err
		}
		if change.Runs > 0 && !accept {
			return fmt.Errorf("the results of %s are not current, since %s changed; run its spec again, or keep them with --accept-changes",
				name, value.SomeOf(change.Files))
		}
	}
	return nil
}

// writerOf returns the command under which a stage's outputs are noted. It may have no run yet, or no spec at hand.
func writerOf(rules settings.Sweep, setup *run.Setup, s *Spec) []string {
	switch {
	case rules.After != nil && rules.After.Writer != nil:
		return rules.After.Writer
	case setup != nil:
		return setup.Command
	case s != nil:
		return s.parsed.Program()
	}
	return nil
}

func (db *DB) readFollowed(ctx context.Context, s *Spec, earlier store.Sweep) (err error) {
	if s.followed, err = db.store().Unfollowed(ctx, earlier.Name, store.Sweep{}); err != nil || s.followed == nil {
		return err
	}
	found, err := db.store().Names(ctx, earlier)
	return cmp.Or(err, s.parsed.CheckInherited(slices.Concat(found.Metrics, found.Texts)))
}

// Follow shows a later stage the results that its earlier one has now, so that [Spec.Preview] has their points. It stores nothing.
func (db *DB) Follow(ctx context.Context, s *Spec) error {
	name := s.parsed.After
	if s.earlier != nil {
		name = s.earlier.parsed.Name
	}
	earlier, err := db.store().Sweep(ctx, name)
	if err != nil && s.earlier != nil {
		return nil //nolint:nilerr // it has not been run yet
	} else if err != nil {
		return s.parsed.AfterErrorf("%w", err)
	}
	if err := s.bind(earlier.Name, earlier.Settings); err != nil {
		return err
	}
	return db.readFollowed(ctx, s, earlier)
}

// walk visits the spec's points. Those of a later stage are the ones that follow from the earlier results so far.
func (s *Spec) walk(ctx context.Context, visit func(spec.Resolved) error) (spec.Tally, error) {
	if s.parsed.After == "" {
		return s.parsed.Expand(ctx, visit)
	}
	tally := spec.Tally{LeftOut: map[string]int64{}}
	locator := s.parsed.Locator()
	for _, earlier := range s.followed {
		if err := locator.Follow(ctx, earlier, &tally, visit); err != nil {
			return tally, err
		}
	}
	return tally, nil
}

// Stages returns the names of some sweeps and of all that they follow, each after those that it follows.
func (db *DB) Stages(ctx context.Context, names ...string) (stages []string, err error) {
	for _, name := range names {
		var chain []string
		for name != "" && !slices.Contains(stages, name) && !slices.Contains(chain, name) {
			sweep, err := db.store().Sweep(ctx, name)
			if err != nil {
				return nil, err
			}
			chain = slices.Insert(chain, 0, sweep.Name)
			if name = ""; sweep.Settings.After != nil && !sweep.Partial {
				name = sweep.Settings.After.Sweep
			}
		}
		stages = append(stages, chain...)
	}
	return stages, nil
}

// withFollowers adds the later stages of some sweeps.
func (db *DB) withFollowers(ctx context.Context, names []string) ([]string, error) {
	all, err := db.store().Sweeps(ctx)
	for i := 0; i < len(names); i++ {
		for _, sweep := range all {
			if after := sweep.Settings.After; after != nil && after.Sweep == names[i] && !slices.Contains(names, sweep.Name) {
				names = append(names, sweep.Name)
			}
		}
	}
	return names, err
}
