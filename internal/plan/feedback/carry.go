package feedback

import (
	"context"

	"github.com/sweep/sweep/internal/plan/identity"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

// Carry adds to a search that was just planned with other ranges the earlier trials that lie in the new ones.
func Carry(ctx context.Context, db *store.Store, s *spec.Spec, earlier []store.Member, projects store.Projects) error {
	sweep, err := db.Sweep(ctx, s.Name)
	if err != nil {
		return err
	}
	present, err := db.Members(ctx, sweep)
	if err != nil {
		return err
	}

	// A trial is carried only to a point of the grid that is still there, with all its seeds.
	r := &resolver{locator: s.Locator(), members: identity.NewResolver(s.Dir)}
	names := sweep.Settings.Searched()
	taken := map[string]bool{}
	places := map[string]bool{}
	for _, m := range present {
		taken[m.Point] = true
		places[without(m.Point, names)] = true
	}
	complete := map[string]int{}
	for _, m := range earlier {
		if places[without(m.Point, names)] {
			complete[without(m.Point, []string{"seed"})]++
		}
	}

	return db.Extend(ctx, sweep, projects, func(add func(run.Member) error) error {
		for _, old := range earlier {
			coordinates, _ := value.ParseObject(old.Point)
			seeds := len(r.locator.Seeds(coordinates))
			whole := places[without(old.Point, names)] &&
				(complete[without(old.Point, []string{"seed"})] == seeds || coordinates["seed"] == nil)
			if taken[old.Point] || !whole || !r.allows(coordinates) {
				continue
			}
			if m, err := r.resolve(proposal{coordinates, old.Setup.Hurdles}); err == nil && m.Task() == old.Task {
				if err := add(m); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func without(point string, names []string) string {
	coordinates, _ := value.ParseObject(point)
	for _, name := range names {
		delete(coordinates, name)
	}
	return value.JSON(coordinates)
}

// allows reports whether the search could have tried some coordinates.
func (r *resolver) allows(coordinates map[string]any) bool {
	round, err := r.locator.Round(coordinates)
	if err != nil {
		return false
	}
	var values []any
	for _, d := range round.Space {
		if !d.Holds(coordinates[d.Name]) {
			return false
		}
		values = append(values, coordinates[d.Name])
	}
	return round.Allowed(values)
}
