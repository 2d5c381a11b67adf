package execute

import (
	"fmt"
	"sync"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A Feed gathers what a running attempt reports, until it is stored.
type Feed struct {
	mu        sync.Mutex
	points    []solver.Checkpoint
	log       fmt.Stringer
	lastLog   string
	started   map[string]bool
	reads     *run.Snapshot
	restarted bool                    // and that has not been stored yet
	watch     func(solver.Checkpoint) // may be nil
}

// Checkpoint is for solver.Live.
func (f *Feed) Checkpoint(c solver.Checkpoint) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if value.Finite(c.Step) {
		f.points = append(f.points, c)
	}
	if f.watch != nil {
		f.watch(c)
	}
}

// Log is for solver.Live.
func (f *Feed) Log(soFar fmt.Stringer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.log = soFar
}

// Drain returns what is new, if anything is.
func (f *Feed) Drain(claim *run.Claim) (p run.Progress, isNew bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	p = run.Progress{Claim: claim, Points: f.points}
	f.points = nil
	if f.log != nil {
		if text := f.log.String(); text != f.lastLog {
			p.Log, f.lastLog = text, text
		}
	}
	p.Restarted, f.restarted = f.restarted, false
	isNew = p.Log != "" || len(p.Points) > 0 || p.Restarted
	if isNew && f.started == nil {
		f.started = map[string]bool{}
	}
	p.Started = f.started
	return p, isNew
}

// Streamed reports whether Drain has ever returned something.
func (f *Feed) Streamed() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.started != nil
}

// Read takes the files that the attempt has read.
func (f *Feed) Read(reads *run.Snapshot) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reads = reads
}

// Reads returns them, and whether the attempt has started over since the last Drain.
func (f *Feed) Reads() (reads *run.Snapshot, restarted bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reads, f.restarted
}

func (f *Feed) restart() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.restarted = true
	f.points = nil
}
