package project

import (
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/run"
)

// A run may hand files to its followers through the project, where another run can overwrite them.

func (j *journal) leftBy(runID string) run.Files {
	j.mu.Lock()
	defer j.mu.Unlock()
	return maps.Clone(j.byRun[runID])
}

func (p *Project) isOverwritten(name, runID string) bool {
	p.outputs.mu.Lock()
	left := p.outputs.byRun[runID][name]
	grows := left != "" && p.outputs.files[name].grows
	p.outputs.mu.Unlock()
	return left != "" && !grows && stateOf(p.pathOf(name), left) != left
}

// Overwritten reports whether a file that a run wrote is no longer as that run left it.
func (p *Project) Overwritten(runID string) bool {
	for name := range p.outputs.leftBy(runID) {
		if p.isOverwritten(name, runID) {
			return true
		}
	}
	return false
}

// Usurped names the files that the run has read for its earlier run's, though another run had overwritten them.
func (r *Reader) Usurped() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(r.attempt.usurped)))
}
