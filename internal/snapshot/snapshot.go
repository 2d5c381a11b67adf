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
	"strings"

	"github.com/sweep/sweep/internal/digest"
	"github.com/sweep/sweep/internal/guarded"
)

// Limits on a snapshot.
const (
	maxFile    = 1 << 20   // whose content is kept
	maxHashed  = 256 << 20 // a larger file is known by its size and time
	maxBytes   = 32 << 20
	maxEntries = 20_000 // files and folders that are looked at
)

// Files holds digests by path. A path starts at the spec's folder, and has slashes.
type Files map[string]string

// A Snapshot is a project's files at one time.
type Snapshot struct {
	ID       string // a hash of Files
	Files    Files
	Contents map[string][]byte // by digest
	Partial  bool              // a limit was reached
}

// A Project takes snapshots of one folder. It reads a file again only if that has been touched. It is not safe for concurrent use.
type Project struct {
	Dir   string
	Words []string        // of the commands; a file that they name is taken whatever its type
	Skip  map[string]bool // absolute paths
	// Written holds the files that runs have made, with their latest content. They are left out until someone edits them.
	Written Files

	read map[string]file
	seen map[string]bool // the paths of the first snapshot
}

type file struct {
	info    fs.FileInfo
	digest  string
	content []byte
}

// Take takes a snapshot. From the second on, it takes new files for the output of runs, unless they are source code.
func (p *Project) Take() *Snapshot {
	s, before, first := &Snapshot{Files: Files{}, Contents: map[string][]byte{}}, p.read, p.seen == nil
	if first {
		p.seen = map[string]bool{}
	}
	p.read = map[string]file{}
	size := 0
	add := func(path string) {
		name, _ := filepath.Rel(p.Dir, path)
		name = filepath.ToSlash(name)
		if _, again := p.read[name]; again || p.Skip[path] {
			return
		}
		f, ok := load(path, before[name])
		if !ok {
			return
		}
		p.read[name] = f
		switch {
		case first && p.Written[name] == f.digest, !first && !p.seen[name] && !IsSource(name):
			p.Written[name] = f.digest
		case size+len(f.content) > maxBytes:
			s.Partial, p.seen[name] = true, true
			delete(p.read, name)
		default:
			s.Files[name], s.Contents[f.digest], size, p.seen[name] = f.digest, f.content, size+len(f.content), true
		}
	}
	for name := range namesIn(p.Words) {
		add(filepath.Clean(digest.Path(p.Dir, name)))
	}
	walked := walk(p.Dir, p.Skip, func(path string) {
		if mayKeep(path) {
			add(path)
		}
	})
	s.Partial = s.Partial || !walked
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

// unkept starts the digest of a file whose content is not stored.
const unkept = "unkept "

// IsKept reports whether the content with a digest is stored.
func IsKept(digest string) bool { return !strings.HasPrefix(digest, unkept) }

func load(path string, known file) (file, bool) {
	info, err := os.Stat(path)
	switch {
	case err != nil || !info.Mode().IsRegular() || secretName.MatchString(filepath.Base(path)):
		return file{}, false
	case known.info != nil && os.SameFile(known.info, info) && known.info.Size() == info.Size() && known.info.ModTime().Equal(info.ModTime()):
		return known, true
	case info.Size() > maxHashed:
		return file{info, fmt.Sprint(unkept, info.Size(), info.ModTime().Unix()), nil}, guarded.Check(path) == nil
	case !mayKeep(path):
		sum, err := digest.File(path)
		return file{info, unkept + sum, nil}, err == nil
	}
	opened, err := guarded.Open(path)
	if err != nil {
		return file{}, false
	}
	defer opened.Close()
	content, err := io.ReadAll(io.LimitReader(opened, maxFile))
	return file{info, fmt.Sprintf("%x", sha256.Sum256(content)), content}, err == nil
}

// Changed names the files that differ between an earlier snapshot and the latest. A configuration file that is only new
// cannot have mattered before, unless it was there all along, and was taken for output.
func (p *Project) Changed(was, now Files) (names []string) {
	for name, old := range was {
		path, present := filepath.Clean(digest.Path(p.Dir, filepath.FromSlash(name))), now[name]
		if p.Skip[path] || present == "" && p.Written[name] != "" {
			continue
		}
		if present == "" { // it may only be named no longer
			f, _ := load(path, file{})
			present = f.digest
		}
		if present != old {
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
