// Package snapshot records a project's source and configuration files by their content,
// so that a result can be told from one that other code made.
package snapshot

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/system/opendb"
)

// Limits on a snapshot.
const (
	maxFile    = 1 << 20 // a larger one that is named is known by its size and time
	maxBytes   = 32 << 20
	maxEntries = 20_000 // files and folders that are looked at
	maxLinked  = 2000   // the same, behind links to folders
)

// Files holds digests by path. A path starts at the spec's folder, and has slashes.
type Files map[string]string

// A Snapshot is a project's files at one time.
type Snapshot struct {
	ID       string // a hash of Files
	Files    Files
	Contents map[string][]byte // by digest; it lacks the files that are only watched
	Partial  bool              // a limit was reached
}

// A Project takes snapshots of one folder. It reads a file again only if that has been touched. It is not safe for concurrent use.
type Project struct {
	Dir   string
	Words []string        // of the command; a file that they name is taken whatever its type
	Paths []string        // further files, which are watched, but whose content is not kept
	Skip  map[string]bool // absolute paths
	// Written holds the files that runs have made, with their latest content. They are left out, but code only until someone edits it.
	Written Files

	read map[string]file
	seen map[string]bool // the paths of the first snapshot
}

type file struct {
	info    fs.FileInfo
	digest  string
	content []byte
}

// Take takes a snapshot. From the second on, it takes some files for the output of runs:
// a new one unless it is source code, and a changed one unless it is source code or configuration.
func (p *Project) Take() *Snapshot {
	s := &Snapshot{Files: Files{}, Contents: map[string][]byte{}}
	before := p.read
	first := p.seen == nil
	if first {
		p.seen = map[string]bool{}
	}
	p.read = map[string]file{}
	size := 0
	isOutput := func(name string, f file) bool {
		switch {
		case p.Written[name] != "" && !MayBeEdited(name):
			return true
		case first:
			return p.Written[name] == f.digest
		case !p.seen[name]:
			return !IsSource(name)
		}
		return !MayBeEdited(name) && before[name].digest != f.digest
	}
	add := func(path string, keep bool) {
		name, _ := filepath.Rel(p.Dir, path)
		name = filepath.ToSlash(name)
		if _, again := p.read[name]; again || p.Skip[path] {
			return
		}
		f, ok := load(path, before[name], keep)
		switch {
		case !ok:
			return
		case isOutput(name, f):
			p.Written[name] = f.digest
		case size+len(f.content) > maxBytes:
			s.Partial, p.seen[name] = true, true
			return
		default:
			s.Files[name] = f.digest
			p.seen[name] = true
			size += len(f.content)
			if f.content != nil {
				s.Contents[f.digest] = f.content
			}
		}
		p.read[name] = f
	}
	for name := range namesIn(p.Words) {
		path := p.pathOf(name)
		add(path, mayKeep(path))
	}
	whole := walk(p.Dir, p.Skip, func(path string, linked bool) {
		if mayKeep(path) {
			add(path, !linked)
		}
	})
	s.Partial = s.Partial || !whole
	for _, name := range p.Paths {
		add(p.pathOf(name), false)
	}
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		fmt.Fprintf(hash, "%q %s\n", name, s.Files[name])
	}
	s.ID = fmt.Sprintf("%.12x", hash.Sum(nil))
	return s
}

// mayKeep reports whether a file's content may be stored: it is small, and its name is not that of a secret.
func mayKeep(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() <= maxFile && !isSecret(filepath.Base(path))
}

func (p *Project) pathOf(name string) string {
	return filepath.Clean(digest.Path(p.Dir, filepath.FromSlash(name)))
}

func load(path string, known file, keep bool) (file, bool) {
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular() || secretName.MatchString(filepath.Base(path)):
		return file{}, false
	case known.info != nil && os.SameFile(known.info, info) && known.info.Size() == info.Size() &&
		known.info.ModTime().Equal(info.ModTime()):
		return known, true
	case info.Size() > maxFile:
		return file{info, fmt.Sprintf("%d bytes at %d", info.Size(), info.ModTime().Unix()), nil}, opendb.Check(path) == nil
	}
	opened, err := opendb.Open(path)
	if err != nil {
		return file{}, false
	}
	defer opened.Close()
	content, err := io.ReadAll(io.LimitReader(opened, maxFile))
	f := file{info: info, digest: fmt.Sprintf("%x", sha256.Sum256(content))}
	if keep {
		f.content = content
	}
	return f, err == nil
}

// Changed names the files that differ between an earlier snapshot and the latest. A configuration file that is only new
// cannot have mattered before, unless it was there all along, and was taken for output.
func (p *Project) Changed(was, now Files) (names []string) {
	for name, old := range was {
		path, present := p.pathOf(name), now[name]
		if p.Skip[path] || present == "" && p.Written[name] != "" {
			continue
		}
		if present == "" { // it may only be named no longer
			f, _ := load(path, file{}, false)
			present = f.digest
		}
		if present != old && (present != "" || MayBeEdited(name)) { // data that is gone has changed no result
			names = append(names, name)
		}
	}
	for name := range now {
		if was[name] == "" && (IsSource(name) || p.Written[name] != "") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
