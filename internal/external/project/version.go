package project

import (
	"maps"
	"sync"
	"time"

	"github.com/sweep/sweep/internal/run"
)

// A Version is the files that a sweep's results rest on, as this process knows them. It is safe for concurrent use.
type Version struct {
	mu       sync.Mutex
	files    run.Files
	admitted *run.Snapshot // the latest
	pace     pace
	changed  []string
}

// Set replaces the files.
func (v *Version) Set(files run.Files) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.files = files
	v.admitted = nil
	v.pace = pace{}
}

// Changed names the files that have been edited.
func (v *Version) Changed(p *Project) []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.pace.run(func() { v.changed = p.Changed(v.files) })
	return v.changed
}

// Admit adds what a run has read, unless that is of another version: then it names the files that differ.
func (v *Version) Admit(reads *run.Snapshot) (conflicts []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if reads == v.admitted {
		return nil
	}
	if conflicts = reads.Files.Conflicts(v.files); conflicts != nil {
		v.changed = conflicts
		return conflicts
	}
	if v.files == nil {
		v.files = run.Files{}
	}
	maps.Copy(v.files, reads.Files)
	v.admitted = reads
	return nil
}

func (v *Version) digest(name string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.files[name]
}

// A pace lets a look at files take a fiftieth of the time at most, however short the runs are.
type pace struct{ next time.Time }

func (p *pace) run(look func()) {
	start := time.Now()
	if start.Before(p.next) {
		return
	}
	look()
	p.next = start.Add(50 * min(time.Since(start), 100*time.Millisecond))
}
