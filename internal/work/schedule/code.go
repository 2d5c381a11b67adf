package schedule

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sweep/sweep/internal/external/snapshot"
	"github.com/sweep/sweep/internal/store"
)

// freshFor is how long a snapshot stands for a project's files, unless taking it is slow.
const freshFor = 500 * time.Millisecond

// codeWatch knows the state of the code that runs are about to start under.
type codeWatch struct {
	db       *store.Store
	mu       sync.Mutex
	projects map[string]*watched
}

type watched struct {
	*snapshot.Project
	id    string
	until time.Time
}

// current returns the id of a stored snapshot of a folder.
func (w *codeWatch) current(ctx context.Context, dir string, command, paths []string) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	key := dir + "\x00" + strings.Join(slices.Concat(command, paths), "\x00")
	if w.projects[key] == nil {
		project, err := w.db.Project(ctx, dir, command, paths)
		if err != nil {
			return "", err
		}
		w.projects[key] = &watched{Project: project}
	}
	p, start := w.projects[key], time.Now()
	if start.Before(p.until) {
		return p.id, nil
	}
	taken := p.Take()
	until := time.Now().Add(max(freshFor, 20*time.Since(start)))
	if taken.ID != p.id {
		if err := w.db.SaveProject(ctx, p.Project, taken); err != nil {
			return "", err
		}
	}
	p.id, p.until = taken.ID, until
	return p.id, nil
}

// finish records the files that the runs have left in their projects.
func (w *codeWatch) finish(ctx context.Context) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.projects {
		p.Take()
		if len(p.Written) > 0 {
			err = errors.Join(err, w.db.SaveProject(ctx, p.Project, nil))
		}
	}
	return err
}
