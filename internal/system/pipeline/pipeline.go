// Package pipeline splits a loop over two cores.
package pipeline

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Run runs produce on another core than consume, which gets its items in order. It returns the first error of either.
func Run[T any](produce func(add func(T) error) error, consume func(T) error) error {
	const batchSize = 256
	group, ctx := errgroup.WithContext(context.Background())
	batches := make(chan []T, 2)
	group.Go(func() error {
		defer close(batches)
		var batch []T
		send := func() error {
			select {
			case batches <- batch:
				batch = make([]T, 0, batchSize)
			case <-ctx.Done():
			}
			return ctx.Err()
		}
		err := produce(func(item T) error {
			if batch = append(batch, item); len(batch) < batchSize {
				return nil
			}
			return send()
		})
		if err != nil {
			return err
		}
		return send()
	})
	group.Go(func() error {
		for batch := range batches {
			for _, item := range batch {
				if err := consume(item); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return group.Wait()
}
