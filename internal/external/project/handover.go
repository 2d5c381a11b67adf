package project

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/opendb"
)

// A run may hand files to its followers through the project, where another run can overwrite them.

// sampleOf returns a digest that is the same for equal content, whenever it was written. Of a large file it reads only some parts.
// The file's present state, if the caller has it, spares a small one a second reading.
func sampleOf(path, state string) string {
	if info, err := os.Stat(path); err == nil && info.Size() > largeFile && info.Mode().IsRegular() {
		return sampleOfLarge(path, info.Size())
	}
	if len(state) == len(byContent) {
		return state
	}
	return stateOf(path, "")
}

func sampleOfLarge(path string, size int64) string {
	const parts, partSize = 64, 16 << 10
	file, err := opendb.Open(path)
	if err != nil {
		return unreadable
	}
	defer file.Close()
	hash := sha256.New()
	for part := range int64(parts) {
		_, _ = io.Copy(hash, io.NewSectionReader(file, (size-partSize)*part/(parts-1), partSize))
	}
	return fmt.Sprintf("%d bytes like %x", size, hash.Sum(nil))
}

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
	return left != "" && !grows && sampleOf(p.pathOf(name), "") != left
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
