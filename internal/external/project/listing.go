package project

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/system/opendb"
)

// The names of a folder's files, and those of its folders, count under the folder's name with these endings.
// An extension may follow the first, as in data/*.csv.
const (
	filesEnding   = "/*"
	foldersEnding = "/*/"
)

// listing returns a digest of the names of a folder's files, or of its folders, or of both with some ending. Hidden ones do not count.
func (p *Project) listing(dir, ending string, folders bool) string {
	path := p.pathOf(dir)
	entries, _ := os.ReadDir(path) // one that is gone has no names
	p.outputs.refresh()
	names := p.outputs.formerEntries(dir, folders)
	for _, entry := range entries {
		name := entry.Name()
		if (entry.IsDir() == folders || ending != "") && !p.outputs.made(filepath.ToSlash(filepath.Join(dir, name))) &&
			p.isListed(filepath.Join(path, name)) {
			names = append(names, name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ending) })
	slices.Sort(names)
	return fmt.Sprintf("names %.12x", sha256.Sum256([]byte(strings.Join(slices.Compact(names), "/"))))
}

func (p *Project) isListed(path string) bool {
	name := filepath.Base(path)
	return name[0] != '.' && name != "__pycache__" && !slices.Contains(p.own, path) && !besideDatabase.MatchString(name) &&
		(!strings.HasPrefix(name, filepath.Base(strings.TrimSuffix(p.RunsDir, "-runs"))) || !opendb.Is(path))
}

func (r *Reader) list(dir string) {
	r.recordListing(dir + filesEnding)
	r.recordListing(dir + foldersEnding)
}

func (r *Reader) recordListing(name string) {
	if r.files[name] == "" {
		r.record(name, r.state(name, ""))
	}
}

// announce takes a name such as data/* or data/*.csv, by which our hook in Python says what a program is about to list.
func (r *Reader) announce(pattern string) {
	dir, ending := filepath.Dir(pattern), filepath.Ext(pattern)
	if ending == "" {
		r.list(dir)
		return
	}
	r.matched[dir] = true
	r.recordListing(dir + filesEnding + ending)
}

// holdsModules reports whether Python may list a folder only to import from it, which it does by the full path.
// If a program lists such a folder for its own ends, our hook announces that.
func (r *Reader) holdsModules(path string) bool {
	entries, _ := os.ReadDir(path)
	isModule := func(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".py") }
	return path == r.home || path == r.roots[0].path || slices.ContainsFunc(entries, isModule)
}
