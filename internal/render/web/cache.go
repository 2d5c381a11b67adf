package web

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	mostCached = 32
	firstWait  = 600 * time.Millisecond
	laterWait  = 200 * time.Millisecond // when there is an older value to show
	restFactor = 4                      // so that an open page costs the workers at most a fifth of a core
)

// A cache computes values in the background, one at a time, so that a page never waits long for one.
type cache[T any] struct {
	ctx     context.Context
	turn    sync.Mutex
	mu      sync.Mutex
	entries map[string]*entry[T]
}

type entry[T any] struct {
	value             *T
	err               error
	version           string
	lastUse, restEnds time.Time
	computed          chan struct{} // nil unless a computation is under way
}

func newCache[T any](ctx context.Context) *cache[T] {
	return &cache[T]{ctx: ctx, entries: map[string]*entry[T]{}}
}

// get returns the latest value for a key, or nil if there is none yet. It is stale if it is of an older version.
func (c *cache[T]) get(key, version string, compute func(context.Context) (*T, error)) (value *T, stale bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entry(key)
	if e.computed == nil && (e.version != version || e.err != nil) && time.Now().After(e.restEnds) {
		e.computed = make(chan struct{})
		go c.refresh(e, version, compute)
	}
	if computed, wait := e.computed, firstWait; computed != nil {
		if e.value != nil {
			wait = laterWait
		}
		c.mu.Unlock()
		select {
		case <-computed:
		case <-time.After(wait):
		}
		c.mu.Lock()
	}
	return e.value, e.version != version, e.err
}

func (c *cache[T]) entry(key string) *entry[T] {
	if c.entries[key] == nil {
		if len(c.entries) == mostCached {
			delete(c.entries, slices.MinFunc(slices.Collect(maps.Keys(c.entries)), func(a, b string) int {
				return c.entries[a].lastUse.Compare(c.entries[b].lastUse)
			}))
		}
		c.entries[key] = &entry[T]{}
	}
	c.entries[key].lastUse = time.Now()
	return c.entries[key]
}

func (c *cache[T]) refresh(e *entry[T], version string, compute func(context.Context) (*T, error)) {
	c.turn.Lock()
	start := time.Now()
	value, err := compute(c.ctx)
	c.turn.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	close(e.computed)
	e.value = value
	e.err = err
	e.version = version
	e.restEnds = time.Now().Add(restFactor * time.Since(start))
	e.computed = nil
}
