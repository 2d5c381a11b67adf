package solver

import (
	"context"
	"slices"
	"sync"

	"github.com/sweep/sweep/solver/internal/leastsq"
)

// A ridgeCache lets the values of lambda on one training set share one decomposition.
type ridgeCache struct {
	mutex   sync.Mutex
	entries []*ridgeEntry // least recently used first
}

type ridgeEntry struct {
	key   string
	turn  chan struct{} // held by the run that reads or fills the entry
	ridge *leastsq.Ridge
	bytes int // guarded by the cache's mutex
}

var trainingSets ridgeCache

// Beyond the latest set, so much is remembered.
const (
	cachedSets  = 64
	cachedBytes = 64 << 20
)

// get returns the set, and makes it if no other run has. If that run is stopped, the next takes over.
func (c *ridgeCache) get(ctx context.Context, key string, decompose func() (*leastsq.Ridge, error)) (*leastsq.Ridge, error) {
	entry := c.use(key)
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if entry.ridge == nil {
		ridge, err := decompose()
		if err != nil {
			return nil, err
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		entry.ridge, entry.bytes = ridge, ridge.Bytes()
	}
	return entry.ridge, nil
}

func (c *ridgeCache) use(key string) *ridgeEntry {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := &ridgeEntry{key: key, turn: make(chan struct{}, 1)}
	if i := slices.IndexFunc(c.entries, func(e *ridgeEntry) bool { return e.key == key }); i >= 0 {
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
