package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/digest"
)

// What stands in place of a digest.
const (
	absent     = "absent"
	folder     = "folder"
	unreadable = "unreadable" // also a pipe or a device
)

// largeFile is the size from which a file goes by its size and time.
const largeFile = 8 << 20

// stateOf returns a file's digest, in the same form as like. It may be empty, and byContent asks for a hash at any size.
func stateOf(path, like string) string {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return unreadable
	case err != nil:
		return absent
	case info.IsDir():
		return folder
	case strings.Contains(like, " bytes at ") && !strings.Contains(like, "."): // format 2 kept whole seconds
		return fmt.Sprintf("%d bytes at %d", info.Size(), info.ModTime().Unix())
	case info.Size() > largeFile && len(like) != len(byContent), strings.Contains(like, " bytes at "):
		return fmt.Sprintf("%d bytes at %d.%09d", info.Size(), info.ModTime().Unix(), info.ModTime().Nanosecond())
	}
	sum, err := digest.OfKnown(path, info)
	if err != nil {
		return unreadable
	}
	return sum
}

var byContent = strings.Repeat("0", 2*sha256.Size)

// state returns what a run would find of a file now, had no run written it.
func (p *Project) state(name, like string) string {
	if file, isProbe := strings.CutSuffix(name, run.ProbeEnding); isProbe {
		return p.presence(file, like)
	}
	if dir, isListing := strings.CutSuffix(name, foldersEnding); isListing {
		if p.outputs.numbersFoldersIn(dir) {
			return like
		}
		return p.listing(dir, "", true)
	}
	if dir, ending, isListing := strings.Cut(name, filesEnding); isListing {
		return p.listing(dir, ending, false)
	}
	return p.outputs.before(name, stateOf(p.pathOf(name), like), like)
}

// Changed names the files that are no longer as a run found them.
func (p *Project) Changed(files run.Files) (names []string) {
	for name, was := range files {
		if p.state(name, was) != was {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Now returns the present state of the files that a run read, and of some inputs.
func (p *Project) Now(files run.Files, inputs []string) *run.Snapshot {
	now := make(run.Files, len(files))
	for name, was := range files {
		now[name] = p.state(name, was)
	}
	for _, name := range inputs {
		now[name] = p.state(name, byContent)
	}
	return p.snapshot(now)
}

func (p *Project) snapshot(files run.Files) *run.Snapshot {
	s := run.NewSnapshot(files)
	if !p.NoCode {
		s.Contents = p.keeper.contents(p, files)
	}
	return s
}

// listAll names each file of the project.
func (p *Project) listAll() (names []string) {
	for _, r := range p.roots {
		_ = filepath.WalkDir(r.path, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil //nolint:nilerr // what cannot be listed cannot be found by a run either
			}
			name, counts := p.nameOf(path, "")
			switch {
			case entry.IsDir() && !counts:
				return fs.SkipDir
			case !entry.IsDir() && counts && !isOurOutput(path):
				names = append(names, name)
			}
			return nil
		})
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isOurOutput reports whether a file is where this process's own output goes.
func isOurOutput(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(ownOutputs(), func(own fs.FileInfo) bool { return os.SameFile(own, info) })
}

var ownOutputs = sync.OnceValue(func() (infos []fs.FileInfo) {
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := file.Stat(); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
})
