package sweep

import (
	"context"
	"math"

	"github.com/sweep/sweep/internal/numeric/arithmetic"
	"github.com/sweep/sweep/internal/plan/identity"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

// unrounded is the size from which a computed number keeps its last bits; see value.Tidy.
const unrounded = 1e11

func isLarge(m store.Member) bool {
	for _, v := range m.Params {
		if x, _ := value.Float(v); math.Abs(x) >= unrounded {
			return true
		}
	}
	return false
}

// preferStored wraps add, so that a point takes the run that a processor without fused multiply-add
// planned for it, if only that one is stored. Its large numbers differ in their last bits.
func (s *Spec) preferStored(ctx context.Context, db *store.Store, add func(store.Member) error) func(store.Member) error {
	if held, err := db.HoldsAny(ctx); err == nil && !held {
		return add
	}
	var stored map[int]store.Member
	position := 0
	return func(m store.Member) (err error) {
		position++
		if stored == nil && isLarge(m) {
			if stored, err = s.storedUnfused(ctx, db); err != nil {
				return err
			}
		}
		if earlier, found := stored[position]; found && earlier.RunID != m.RunID && nearlyEqual(earlier.Params, m.Params) {
			held, err := db.Holds(ctx, m.RunID)
			if err != nil {
				return err
			}
			if !held {
				earlier.Setup = m.Setup
				return add(earlier)
			}
		}
		return add(m)
	}
}

// storedUnfused returns, by position, the large points of the spec whose runs are stored under that arithmetic.
func (s *Spec) storedUnfused(ctx context.Context, db *store.Store) (map[int]store.Member, error) {
	stored := map[int]store.Member{}
	source := s.source.internal()
	source.Text, source.Arithmetic = s.parsed.Text, arithmetic.Unfused
	unfused, err := spec.Load(source)
	if err != nil {
		return stored, nil //nolint:nilerr // a spec that does not load so was never planned so
	}
	resolver, position := identity.NewResolver(unfused.Dir, nil), 0
	// A fault under that arithmetic means only that no such run was ever planned.
	_, _ = unfused.Expand(ctx, func(point spec.Point) error {
		position++
		m, err := resolver.Member(point)
		if err != nil || !isLarge(m) {
			return err
		}
		held, err := db.Holds(ctx, m.RunID)
		if held {
			stored[position] = m
		}
		return err
	})
	return stored, context.Cause(ctx)
}

func nearlyEqual(a, b map[string]any) bool {
	for name, v := range a {
		x, _ := value.Float(v)
		y, _ := value.Float(b[name])
		if value.JSON(v) != value.JSON(b[name]) && !(math.Abs(x/y-1) < 1e-6) {
			return false
		}
	}
	return len(a) == len(b)
}
