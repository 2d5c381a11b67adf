package store

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/sweep/sweep/internal/system/processors"
)

// Check reports whether a file is a whole and sound database of ours.
func Check(ctx context.Context, path string) error {
	source, err := Open(ctx, path, Read)
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = source.Check(ctx)
	return err
}

// sourceChecks verify databases on other cores while a merge goes on. That takes as long as the merge itself.
type sourceChecks struct {
	paths    []string
	ctx      context.Context
	cancel   func()
	next     atomic.Int64
	checkers sync.WaitGroup

	mu     sync.Mutex
	faults []error // by path
}

// checkSources starts the checks. The caller must close the result.
func checkSources(ctx context.Context, paths []string) *sourceChecks {
	const mostCheckers = 4 // each has a cache of its own
	s := &sourceChecks{paths: paths, faults: make([]error, len(paths))}
	s.ctx, s.cancel = context.WithCancel(ctx)
	for range min(processors.Count()-1, mostCheckers) {
		s.checkers.Go(s.checkRest)
	}
	return s
}

func (s *sourceChecks) checkRest() {
	for s.fault() == nil {
		i := int(s.next.Add(1) - 1)
		if i >= len(s.paths) {
			return
		}
		err := Check(s.ctx, s.paths[i])
		s.mu.Lock()
		s.faults[i] = err
		s.mu.Unlock()
	}
}

// fault returns the first that has been found so far.
func (s *sourceChecks) fault() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.faults...)
}

// Wait helps with the checks until they are done, and returns the fault of the first damaged source.
func (s *sourceChecks) Wait() error {
	s.checkRest()
	s.checkers.Wait()
	return s.fault()
}

// Close ends the checks.
func (s *sourceChecks) Close() {
	s.cancel()
	s.checkers.Wait()
}
