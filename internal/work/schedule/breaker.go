package schedule

import (
	"fmt"
	"maps"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

// A breaker tells a worker on which everything fails from a grid with a bad corner. After a few
// failures and no success, runs are drawn from all over the grid. It trips once enough have failed
// and no one value of an axis explains them all. A success among the runs still in hand resets it.
type breaker struct {
	succeeded bool
	failures  int
	tripped   error
	shared    map[string]string // the coordinates that all failures have in common
}

const (
	failuresBeforeProbing = 3
	failuresBeforeHalting = 20 + failuresBeforeProbing
)

func (b *breaker) probing() bool { return !b.succeeded && b.failures >= failuresBeforeProbing }

func (b *breaker) observe(f store.Finish, varying []string, pointOf func(*store.Claim) string) {
	if hasResult(f) || f.Ending == store.Pruned {
		b.succeeded, b.tripped = true, nil
	}
	if b.succeeded || f.Ending != store.Failed || f.Retry {
		return
	}
	point, _ := value.ParseObject(pointOf(f.Claim)) // a run that left the grid has no coordinates
	if b.failures++; b.failures == 1 {
		b.shared = map[string]string{}
		for _, axis := range varying {
			b.shared[axis] = value.JSON(point[axis])
		}
	}
	maps.DeleteFunc(b.shared, func(axis, text string) bool { return value.JSON(point[axis]) != text })
	if b.failures >= failuresBeforeHalting && len(b.shared) == 0 {
		b.tripped = fmt.Errorf("%d runs from all over the grid failed and none succeeded; the last said: %s", b.failures, f.Error)
	}
}
