package project

import (
	"path/filepath"

	"github.com/sweep/sweep/internal/run"
)

// Reported returns the snapshot of what a process says that it has read, given by full paths.
// A name that is no path stands for code that lies in no file, such as a notebook's cell.
func (p *Project) Reported(reads run.Files) *run.Snapshot {
	files := run.Files{}
	for path, sum := range reads {
		if !filepath.IsAbs(path) {
			files[path] = sum
		} else if name, counts := p.nameOf(filepath.Clean(path), ""); counts {
			files[name] = sum
		}
	}
	return p.snapshot(files)
}
