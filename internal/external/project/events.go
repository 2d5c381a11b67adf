package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/external/watch"
)

// writeEvents notes a file that the run writes for TensorBoard, outside its own folder. tensorboardX names one by the second,
// so two runs may choose the same. The later is then refused it, and must start again.
func (r *Reader) writeEvents(name string, a watch.Access) (refused bool) {
	if !strings.Contains(filepath.Base(a.Path), "tfevents") {
		return false
	}
	if r.attempt.ReadsEvents && !strings.Contains(a.Path, r.attempt.RunID) {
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

// EventFiles returns those that the run has written for TensorBoard, whose clients cannot be told where to write.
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
