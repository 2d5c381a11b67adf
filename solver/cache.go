package solver

import (
	"context"
	"slices"
	"sync"
)

// A cache lets runs share a decomposition, as the values of lambda do on one training set.
type cache[T interface {
	comparable
	Bytes() int
}] struct {
	mutex   sync.Mutex
	entries []*cacheEntry[T] // least recently used first
}

type cacheEntry[T any] struct {
	key   string
	turn  chan struct{} // held by the run that reads or fills the entry
	made  T
	bytes int // guarded by the cache's mutex
}

// Beyond the latest set, so much is remembered.
const (
	cachedSets  = 64
	cachedBytes = 64 << 20
)

// get returns the set, and makes it if no other run has. If that run is stopped, the next takes over.
func (c *cache[T]) get(ctx context.Context, key string, decompose func() (T, error)) (T, error) {
	var none T
	entry := c.use(key)
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if entry.made == none {
		made, err := decompose()
		if err != nil {
			return none, err
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		entry.made, entry.bytes = made, made.Bytes()
	}
	return entry.made, nil
}

func (c *cache[T]) use(key string) *cacheEntry[T] {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := &cacheEntry[T]{key: key, turn: make(chan struct{}, 1)}
	if i := slices.IndexFunc(c.entries, func(e *cacheEntry[T]) bool { return e.key == key }); i >= 0 {
		entry = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	}
	kept, held := len(c.entries), 0
	for kept > 0 && len(c.entries)-kept < cachedSets && held < cachedBytes {
		kept--
		held += c.entries[kept].bytes
	}
	c.entries = append(slices.Delete(c.entries, 0, kept), entry)
	return entry
}
