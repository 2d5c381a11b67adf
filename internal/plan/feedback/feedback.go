// Package feedback grows a sweep by what its results show. A proposer sees the finished
// rounds and proposes points, which are then resolved like any other.
package feedback

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/sweep/sweep/internal/plan/identity"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// A proposer plans a sweep's next round. The round depends on the stored results alone,
// so an interrupted sweep takes the same ones.
type proposer interface {
	// applies is told whether runs are still going.
	applies(sweep store.Sweep, busy bool) bool
	// propose returns no points while the last round is unfinished, or when no more are needed.
	// Before it proposes any, it must call locate, which reads the spec again and checks it against a witness.
	propose(ctx context.Context, study *series.Study, locate func(witness) (*spec.Locator, error)) (round, error)
}

// A round holds proposed points.
type round struct {
	points int64
	each   func(propose func(proposal) error) error
	reason string // ends the sentence "adding 12 runs"; empty if that is no news
}

type proposal struct {
	coordinates map[string]any
	hurdles     *settings.Hurdles // may be nil
}

// A witness is a stored point that the spec must still resolve to the same task,
// or else the new points would not be comparable with the old.
type witness struct{ point, task, dir string }

// A Loop extends sweeps, round after round.
type Loop struct {
	Sweeps  []string // all, if there are none
	SpecDir string   // where the spec's folder lies now, if it has moved
	Notice  func(string)
	// Projects returns the files that a sweep's runs would read now.
	Projects func(*settings.Sweep) store.Projects

	proposers []proposer
	faulty    []string // the sweeps that it has given up
}

// Extend plans the next round of each sweep that has one, and reports whether there was any.
func (l *Loop) Extend(ctx context.Context, db *store.Store, busy bool) (added bool, err error) {
	if l.proposers == nil {
		l.proposers = []proposer{precision{}, newTuning()}
	}
	sweeps, err := db.Sweeps(ctx)
	for _, sweep := range sweeps {
		at := slices.IndexFunc(l.proposers, func(p proposer) bool { return p.applies(sweep, busy) })
		chosen := len(l.Sweeps) == 0 || slices.Contains(l.Sweeps, sweep.Name)
		if at < 0 && sweep.Settings.After == nil || sweep.Partial || sweep.Cancelled || !chosen || slices.Contains(l.faulty, sweep.Name) {
			continue
		}
		var grew bool
		var err error
		if at < 0 {
			grew, err = l.follow(ctx, db, sweep)
		} else {
			grew, err = l.extend(ctx, db, sweep, l.proposers[at])
		}
		switch {
		case usage.Is(err) && busy: // it comes again when the runs in hand have ended
		case usage.Is(err) && len(l.Sweeps) == 0: // one sweep's fault must not stop the work on all others
			l.Notice(fmt.Sprintf("%s: no runs are added: %v", sweep.Name, err))
			l.faulty = append(l.faulty, sweep.Name)
		case err != nil:
			return false, err
		}
		added = added || grew
	}
	return added, err
}

// CatchUp extends until no round follows from the stored results, since a round may consist of reused runs alone.
func (l *Loop) CatchUp(ctx context.Context, db *store.Store) (added bool, err error) {
	for {
		more, err := l.Extend(ctx, db, false)
		if err != nil || !more {
			return added, err
		}
		added = true
	}
}

func (l *Loop) extend(ctx context.Context, db *store.Store, sweep store.Sweep, p proposer) (added bool, err error) {
	study, err := series.Open(ctx, db, sweep)
	if err != nil {
		return false, err
	}
	r := &resolver{sweep: sweep, specDir: l.SpecDir}
	if r.planned, err = db.Provenance(ctx, sweep); err != nil {
		return false, err
	}
	next, err := p.propose(ctx, study, func(w witness) (*spec.Locator, error) {
		if err := r.check(w); err != nil {
			return nil, usage.Errorf("%s needs more runs, but %w; `sweep run` plans it anew", sweep.Name, err)
		}
		return r.locator, nil
	})
	if err != nil || next.points == 0 {
		return false, err
	}
	if sweep.Points+next.points > spec.MaxPoints {
		return false, fmt.Errorf("the next round of %s would take it past the limit of 20,000,000 points", sweep.Name)
	}
	if next.reason != "" {
		l.Notice(fmt.Sprintf("%s: adding %s %s", sweep.Name, value.Count(next.points, "run"), next.reason))
	}
	err = db.Extend(ctx, sweep, l.Projects(&sweep.Settings), func(add func(run.Member) error) error {
		return next.each(func(p proposal) error {
			member, err := r.resolve(p)
			if err != nil {
				return usage.Errorf("%s cannot add the point %s: %w", sweep.Name, value.JSON(p.coordinates), err)
			}
			return add(member)
		})
	})
	return err == nil, err
}

// A resolver turns proposals into members, through the sweep's spec.
type resolver struct {
	sweep   store.Sweep
	planned run.Provenance
	specDir string
	locator *spec.Locator
	members *identity.Resolver
}

// reload reads the spec again. One without a file is read in dir.
func (r *resolver) reload(dir string) error {
	if r.planned.SpecPath != "" { // the finished runs may be from before the folder moved
		dir = filepath.Dir(r.planned.SpecPath)
	}
	if r.specDir != "" {
		dir = digest.Path(dir, r.specDir)
	}
	rules := r.sweep.Settings
	reloaded, err := spec.Reload(r.planned.SpecText, r.planned.SpecPath, r.planned.Words, cmp.Or(rules.Frozen, dir), rules.After)
	if err != nil {
		return fmt.Errorf("its spec cannot be read again: %w", err)
	}
	r.locator = reloaded.Locator()
	r.members = identity.NewResolver(cmp.Or(dir, reloaded.Dir))
	return nil
}

// check reads the spec again at its first call.
func (r *resolver) check(w witness) error {
	if r.locator == nil {
		if err := r.reload(w.dir); err != nil {
			return err
		}
	}
	coordinates, err := value.ParseObject(w.point)
	if err != nil {
		return err
	}
	member, err := r.resolve(proposal{coordinates: coordinates})
	if err == nil && member.Task() != w.task {
		return fmt.Errorf("an input or the solver has changed since %s was run", w.point)
	}
	return err
}

func (r *resolver) resolve(p proposal) (run.Member, error) {
	point, err := r.locator.Resolve(p.coordinates)
	if err != nil {
		return run.Member{}, err
	}
	member, err := r.members.Member(point)
	if err == nil && p.hurdles != nil {
		setup := *member.Setup
		setup.Hurdles, member.Setup = p.hurdles, &setup
		member.RunID = member.ID()
	}
	return member, err
}
