package processors

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
)

// Each calls do for 0 to count−1, on all processors. It starts no further call after an error, or once ctx has ended.
func Each(ctx context.Context, count int, do func(i int) error) error {
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(Count())
	for i := 0; i < count && working.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}
