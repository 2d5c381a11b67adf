package execute

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// A feed with so many points should be drained at once. With four times as many, the program waits until it is.
const fullFeed = 1 << 17

// A Feed gathers what a running attempt reports, until it is stored.
type Feed struct {
	mu        sync.Mutex
	points    []run.Checkpoint
	parts     [][]byte
	log       fmt.Stringer
	lastLog   string
	started   map[string]bool // nil until something has been drained
	reads     *run.Snapshot
	restarted bool // and that has not been stored yet
	live      bool // it has been given a point
	failing   bool // the last attempt to store it failed, so waiting would not help

	ended context.Context           // may be nil
	watch func(run.Checkpoint) bool // says whether a point is kept; it may be nil
}

// A longLog has more than its text shows.
type longLog interface {
	// TakeParts returns what is new of the whole, compressed.
	TakeParts() [][]byte
}

// Checkpoint is for solver.Live.
func (f *Feed) Checkpoint(c run.Checkpoint) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.points) >= 4*fullFeed && !f.failing && f.ended != nil && f.ended.Err() == nil {
		f.mu.Unlock()
		time.Sleep(5 * time.Millisecond)
		f.mu.Lock()
	}
	f.live = true
	if value.Finite(c.Step) && (f.watch == nil || f.watch(c)) {
		f.points = append(f.points, c)
	}
}

// Log is for solver.Live.
func (f *Feed) Log(soFar fmt.Stringer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.log = soFar
}

// Full reports whether the feed should be drained at once.
func (f *Feed) Full() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.points) >= fullFeed && !f.failing
}

// Due returns a channel that says when to drain the feed next.
func (f *Feed) Due(usually time.Duration) <-chan time.Time {
	if f.Full() {
		usually = 0
	}
	return time.After(usually)
}

// Drain returns what is new, if anything is.
func (f *Feed) Drain(claim *run.Claim) (p run.Progress, isNew bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	p = f.take(claim)
	if f.log != nil {
		if text := f.log.String(); text != f.lastLog {
			p.Log, f.lastLog = text, text
		}
	}
	isNew = p.Log != "" || len(p.Points)+len(p.LogParts) > 0 || p.Restarted
	if isNew && f.started == nil {
		f.started = map[string]bool{}
	}
	p.Started = f.started
	return p, isNew
}

func (f *Feed) take(claim *run.Claim) run.Progress {
	p := run.Progress{Claim: claim, Points: f.points, LogParts: f.parts, Restarted: f.restarted, Streamed: f.started != nil}
	if long, is := f.log.(longLog); is {
		p.LogParts = append(p.LogParts, long.TakeParts()...)
	}
	f.points = nil
	f.parts = nil
	f.restarted = false
	f.failing = false
	return p
}

// PutBack takes back what was drained, and could not be stored.
func (f *Feed) PutBack(p run.Progress) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.points = append(p.Points, f.points...)
	f.parts = append(p.LogParts, f.parts...)
	f.restarted = f.restarted || p.Restarted
	f.lastLog = ""
	f.failing = true
}

// Complete adds to an ending what has not been drained. A solver that returns its whole curve has that stored in its place.
func (f *Feed) Complete(finish *run.Finish) {
	f.mu.Lock()
	defer f.mu.Unlock()
	rest := f.take(finish.Claim)
	finish.Reads = f.reads
	finish.LogParts = rest.LogParts
	finish.Restarted = rest.Restarted
	finish.Streamed = rest.Streamed
	if finish.Curve == nil || f.live && f.watch != nil {
		finish.Curve = rest.Points
		finish.Begun = f.started
	} else if rest.Streamed && !finish.Continues {
		finish.Restarted = true
	}
}

// Read takes the files that the attempt has read.
func (f *Feed) Read(reads *run.Snapshot) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reads = reads
}

// Reads returns them.
func (f *Feed) Reads() *run.Snapshot {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reads
}

func (f *Feed) restart() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.restarted = true
	f.points = nil
}
