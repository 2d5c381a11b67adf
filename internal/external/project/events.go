package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/external/watch"
	"github.com/sweep/sweep/internal/formats/tracker"
)

// writeEvents notes a tracker's log that the run writes, maybe outside its own folder. tensorboardX names one by the second,
// so two runs may choose the same. The later is then refused it, and must start again.
func (r *Reader) writeEvents(name string, a watch.Access) (refused bool) {
	log, kind := tracker.Open(a.Path)
	if log == nil {
		return false
	}
	if kind == "tensorboard" && r.attempt.ReadsEvents && !strings.Contains(a.Path, r.attempt.RunID) {
		name = cmp.Or(name, a.Path)
		r.write(name, a)
		if r.outputs.heldByOther(name, r.attempt.RunID) {
			r.attempt.clashed = true
			return true
		}
	}
	if !slices.Contains(r.attempt.events, a.Path) {
		r.attempt.events = append(r.attempt.events, a.Path)
	}
	return false
}

// EventFiles returns the trackers' logs that the run has written, since a script may choose their place itself.
func (r *Reader) EventFiles() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.attempt.events)
}

// Clashed reports whether the run was refused an event file that another was writing.
func (r *Reader) Clashed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.attempt.clashed
}
