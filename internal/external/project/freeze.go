package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/external/watch"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/usage"
)

// Limits on a frozen copy.
const (
	largestFrozen = 64 << 20
	mostFrozen    = 8 << 30
)

// An item is a file, a folder or a link of a frozen copy.
type item struct {
	name string // from the project's top
	info fs.FileInfo
	link string // the target, if it is not copied
}

// Freeze copies the project into a folder that only its owner can enter, and returns the spec's folder in the copy.
// Large files, environments and what links lead to are linked instead. A copy of the same files is used again.
func (p *Project) Freeze(into string) (string, error) {
	top := p.roots[0].path
	items, id, err := p.itemsToFreeze(top)
	if err != nil {
		return "", err
	}
	frozen := filepath.Join(into, id)
	inside, _ := below(p.home, top)
	if exists(frozen) {
		return frozen + inside, nil
	}

	if err := os.MkdirAll(into, 0o700); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(into, ".draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	for _, it := range items {
		if err := it.copy(top, draft); err != nil {
			return "", fmt.Errorf("cannot freeze the project: %w", err)
		}
	}
	if err := os.Rename(draft, frozen); err != nil && !exists(frozen) {
		return "", err
	}
	return frozen + inside, nil
}

// editedSinceFreezing reports whether a name leads past the copy, to an original that has changed since it was copied.
func (p *Project) editedSinceFreezing(name, state string) bool {
	rest, inOriginal := below(name, p.originalTop)
	if p.Frozen == "" || !inOriginal || p.outputs.concerns(name) {
		return false
	}
	copied := stateOf(p.frozenTop+rest, state)
	return copied != absent && copied != state
}

// noteStraying notes a path that leads up out of the copy, and so misses what lies beside the original.
func (r *Reader) noteStraying(a watch.Access) {
	if r.Frozen == "" || r.attempt.strayed.From != "" {
		return
	}
	top := r.frozenTop
	_, inCopy := below(a.Path, top)
	_, besideCopy := below(a.Path, filepath.Dir(top))
	if inCopy || !besideCopy && a.From == "" || exists(a.Path) {
		return
	}
	relative, _ := filepath.Rel(top, a.Path) // both are absolute
	if original := filepath.Join(r.originalTop, relative); exists(original) {
		r.attempt.strayed = watch.Access{Path: original, From: a.From}
	}
}

// Strayed returns a file that the run has missed because it is frozen, or nothing.
// Tools look for their settings in each folder above, by full paths, so those are named only if the run has failed.
func (r *Reader) Strayed(failed bool) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if failed || r.attempt.strayed.From != "" {
		return r.attempt.strayed.Path
	}
	return ""
}

func (p *Project) itemsToFreeze(top string) (items []item, id string, err error) {
	hash := sha256.New()
	var size int64
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
		info, err := os.Lstat(path)
		if err != nil || path == top {
			return nil //nolint:nilerr // it has just been deleted
		}
		it := item{name: path[len(top)+1:], info: info}
		var skip error
		if info.IsDir() {
			skip = fs.SkipDir
		}
		switch {
		case slices.Contains(p.own, path) || isDatabaseFile(path) || entry.Name() == "__pycache__" || isOurOutput(path):
			return skip
		case info.Mode()&fs.ModeSymlink != 0:
			it.link = realPath(path)
			if _, inside := below(it.link, top); inside {
				it.link, _ = filepath.Rel(filepath.Dir(path), it.link)
			}
		case info.IsDir() && !isToolFolder(path):
			skip = nil
		case !info.Mode().IsRegular() || info.Size() > largestFrozen:
			it.link = path
		default:
			size += info.Size()
			fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano(), digest.ChangeTime(info).UnixNano())
		}
		fmt.Fprintf(hash, "%q %q\n", it.name, it.link)
		items = append(items, it)
		if size > mostFrozen {
			return usage.Errorf("freeze would copy more than the limit of 8 GiB from %s; move the data elsewhere, and link to it", top)
		}
		return skip
	})
	return items, fmt.Sprintf("%.6x", hash.Sum(nil)), err
}

func (it item) copy(top, into string) error {
	to := filepath.Join(into, it.name)
	switch {
	case it.link != "":
		return os.Symlink(it.link, to)
	case it.info.IsDir():
		return os.Mkdir(to, 0o700)
	}
	source, err := os.Open(filepath.Join(top, it.name))
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil // no run could read it either
	} else if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, it.info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, time.Time{}, it.info.ModTime()))
}
