// Package feedback grows a sweep by what its results show. A proposer sees the finished
// rounds and proposes points, which are then resolved like any other.
package feedback

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/sweep/sweep/internal/digest"
	"github.com/sweep/sweep/internal/identity"
	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/spec"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// A proposer plans a sweep's next round. The round depends on the stored results alone,
// so an interrupted sweep takes the same ones.
type proposer interface {
	applies(store.Sweep) bool
	// propose returns no points while the last round is unfinished, or when no more are needed.
	propose(context.Context, *series.Study) (round, error)
}

var proposers = []proposer{precision{}}

// A round holds proposed points.
type round struct {
	points int64
	each   func(propose func(coordinates map[string]any) error) error
	reason string // ends the sentence "adding 12 runs"

	// A witness is a stored point that the spec must still resolve to the same run,
	// or else the new points would not be comparable with the old.
	witnesses []witness
}

type witness struct{ point, runID, dir string }

// Options say which sweeps to extend.
type Options struct {
	Sweeps  []string // all, if there are none
	SpecDir string   // where the spec's folder lies now, if it has moved
	Notice  func(string)
}

// Extend plans the next round of each sweep that has one, and reports whether there was any.
func Extend(ctx context.Context, db *store.Store, o Options) (added bool, err error) {
	sweeps, err := db.Sweeps(ctx)
	for _, sweep := range sweeps {
		at := slices.IndexFunc(proposers, func(p proposer) bool { return p.applies(sweep) })
		if at < 0 || sweep.Partial || sweep.Cancelled || len(o.Sweeps) > 0 && !slices.Contains(o.Sweeps, sweep.Name) {
			continue
		}
		grew, err := extend(ctx, db, sweep, proposers[at], o)
		// One sweep's fault must not stop the work on all others.
		if usage.Is(err) && len(o.Sweeps) == 0 {
			o.Notice(fmt.Sprintf("%s: no runs are added: %v", sweep.Name, err))
		} else if err != nil {
			return false, err
		}
		added = added || grew
	}
	return added, err
}

func extend(ctx context.Context, db *store.Store, sweep store.Sweep, p proposer, o Options) (added bool, err error) {
	study, err := series.Open(ctx, db, sweep)
	if err != nil {
		return false, err
	}
	next, err := p.propose(ctx, study)
	if err != nil || next.points == 0 {
		return false, err
	}
	if sweep.Points+next.points > spec.MaxPoints {
		return false, fmt.Errorf("the next round of %s would take it past the limit of 20,000,000 points", sweep.Name)
	}
	planned, err := db.Provenance(ctx, sweep)
	if err != nil {
		return false, err
	}
	dir := next.witnesses[0].dir
	if planned.SpecPath != "" { // the finished runs may be from before the folder moved
		dir = filepath.Dir(planned.SpecPath)
	}
	if o.SpecDir != "" {
		dir = digest.Path(dir, o.SpecDir)
	}
	resolve, err := resolver(planned, dir, sweep.Settings.Accepted, next.witnesses)
	if err != nil {
		return false, usage.Errorf("%s needs more runs, but %w; `sweep run` plans it anew", sweep.Name, err)
	}
	o.Notice(fmt.Sprintf("%s: adding %s %s", sweep.Name, value.Count(next.points, "run"), next.reason))
	err = db.Extend(ctx, sweep, func(add func(store.Member) error) error {
		return next.each(func(coordinates map[string]any) error {
			member, err := resolve(coordinates)
			if err != nil {
				return usage.Errorf("%s cannot add the point %s: %w", sweep.Name, value.JSON(coordinates), err)
			}
			return add(member)
		})
	})
	return err == nil, err
}

// resolver reads a sweep's spec again, and checks it against the witnesses.
func resolver(planned store.Provenance, dir string, accepted []settings.Edit, witnesses []witness) (func(map[string]any) (store.Member, error), error) {
	reloaded, err := spec.Reload(planned.SpecText, planned.SpecPath, planned.Words, dir)
	if err != nil {
		return nil, fmt.Errorf("its spec cannot be read again: %w", err)
	}
	locator, members := reloaded.Locator(), identity.NewResolver(dir, accepted)
	resolve := func(coordinates map[string]any) (store.Member, error) {
		point, err := locator.Resolve(coordinates)
		if err != nil {
			return store.Member{}, err
		}
		return members.Member(point)
	}
	for _, w := range witnesses {
		coordinates, err := value.ParseObject(w.point)
		if err != nil {
			return nil, err
		}
		member, err := resolve(coordinates)
		if err != nil {
			return nil, err
		}
		if member.RunID != w.runID {
			return nil, fmt.Errorf("an input or the solver has changed since %s was run", w.point)
		}
	}
	return resolve, nil
}
