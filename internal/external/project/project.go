// Package project knows the files around a spec: which of them a run read, and whether they have changed since.
//
// A result is current while the files that its run read are unchanged. A file that runs have written counts as it was
// before they did, for as long as nobody else edits it.
package project

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/system/opendb"
)

// A Place says where a sweep's code lies and runs.
type Place struct {
	Dir     string // the spec's folder
	Frozen  string // the same in a copy, if runs start there
	RunsDir string // holds a folder for each run
	Writer  string // the command whose outputs it shares, with NULs between the words
	NoCode  bool   // no file's content may be stored
}

// A Project is the files of one command in one place. It is safe for concurrent use.
type Project struct {
	Place
	home    string   // the folder that runs start in, free of links
	roots   []root   // the nearest first
	own     []string // the files and folders of the database
	outputs *journal
	keeper  keeper

	originalTop string // of the user's own project, also if runs start in a copy
	frozenTop   string // the folder of the copy that stands for that
	pythonHook  func() string

	foreign sync.Map // of booleans, by folder
	whole   func() []string
	blind   atomic.Bool // watching hinders this command
}

// A root is a folder whose files count.
type root struct {
	path string
	name string // what stands for it in the names of files
}

// Open returns the project of a command: the git repository of the spec's folder, or else that folder,
// with the folders that it links to, and those of the scripts that the command names.
func Open(place Place, command []string) *Project {
	dir := cmp.Or(place.Frozen, place.Dir)
	stem := strings.TrimSuffix(realPath(place.RunsDir), "-runs")
	p := &Project{
		Place:   place,
		home:    realPath(dir),
		own:     []string{realPath(place.RunsDir), place.RunsDir, stem + "-jobs", stem + ".db", stem + ".db-locks"},
		outputs: newJournal(place.RunsDir, cmp.Or(place.Writer, strings.Join(command, "\x00"))),
	}
	if place.Frozen == "" {
		p.own = append(p.own, stem+"-frozen")
	}
	original := realPath(place.Dir)
	p.originalTop = topOf(original)
	inside, _ := below(original, p.originalTop)
	p.frozenTop = strings.TrimSuffix(p.home, inside)
	p.whole = sync.OnceValue(p.listAll)
	p.pythonHook = sync.OnceValue(p.placePythonHook)

	top := topOf(p.home)
	p.addRoot(top, p.relative(top))
	p.addRoot(dir, ".")
	entries, _ := os.ReadDir(p.home) // a folder that is gone is reported when a run starts
	for _, entry := range entries {
		if path := filepath.Join(p.home, entry.Name()); entry.Type()&fs.ModeSymlink != 0 {
			p.addRoot(realPath(path), entry.Name())
		}
	}
	for _, script := range scriptsIn(command, p.home) {
		p.addRoot(filepath.Dir(digest.Path(p.home, script)), filepath.Dir(script))
	}
	if place.Frozen != "" { // a run may reach past its copy
		p.addRoot(p.originalTop, p.originalTop)
	}
	return p
}

func (p *Project) addRoot(path, name string) { p.roots = append(p.roots, root{path, name}) }

func (p *Project) relative(path string) string {
	name, err := filepath.Rel(p.home, path)
	if err != nil {
		return path
	}
	return name
}

// realPath resolves the links in as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// topOf returns the top of a folder's git repository, or else the folder.
func topOf(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if exists(filepath.Join(top, ".git")) {
			return top
		}
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// below returns the rest of a path that lies in a folder, or is that folder.
func below(path, folder string) (rest string, is bool) {
	rest, is = strings.CutPrefix(path, folder)
	return rest, is && (rest == "" || os.IsPathSeparator(rest[0]))
}

// nameOf returns the name under which a file counts, if it does. One that is reached from the project by a relative path does.
func (p *Project) nameOf(path, from string) (name string, counts bool) {
	for _, r := range p.roots {
		if rest, inside := below(path, r.path); inside {
			name = filepath.Join(r.name, rest)
			if !filepath.IsAbs(name) {
				name = p.relative(filepath.Join(p.home, name))
			}
			return filepath.ToSlash(name), !p.isForeign(path, r.path)
		}
	}
	if _, inside := below(from, p.roots[0].path); inside {
		return filepath.ToSlash(p.relative(path)), !p.isForeign(path, "")
	}
	return "", false
}

func (p *Project) pathOf(name string) string { return digest.Path(p.home, filepath.FromSlash(name)) }

// isForeign reports whether a path below a root belongs to the database, to git, or to installed software.
func (p *Project) isForeign(path, root string) bool {
	for ; path != root && path != filepath.Dir(path); path = filepath.Dir(path) {
		verdict, known := p.foreign.Load(path)
		if !known {
			verdict = slices.Contains(p.own, path) || isToolFolder(path) || isDatabaseFile(path)
			p.foreign.Store(path, verdict)
		}
		if verdict.(bool) {
			return true
		}
	}
	return false
}

var (
	toolFolders   = []string{".git", "__pycache__", "node_modules", "site-packages", "dist-packages"}
	systemFolders = []string{"/proc", "/sys", "/dev"}
	userHome, _   = os.UserHomeDir()
	userCache, _  = os.UserCacheDir()
)

func isToolFolder(path string) bool {
	name := filepath.Base(path)
	switch {
	case slices.Contains(toolFolders, name), slices.Contains(systemFolders, path), path == userCache:
		return true
	case name[0] == '.' && filepath.Dir(path) == userHome:
		return true
	}
	return exists(filepath.Join(path, "pyvenv.cfg")) || exists(filepath.Join(path, "conda-meta"))
}

// besideDatabase matches the names of what lies beside a database. The first group is the stem that they share.
var besideDatabase = regexp.MustCompile(`^(.*)(-runs|-jobs|\.db-(wal|shm|locks))$`)

func isDatabaseFile(path string) bool {
	match := besideDatabase.FindStringSubmatch(path)
	return match != nil && exists(match[1]+".db") || opendb.Is(path)
}

// A Cache opens the project of each place and command once.
type Cache struct {
	mu       sync.Mutex
	projects map[cacheKey]*Project
}

type cacheKey struct {
	Place
	command string
}

// Open is the function of that name.
func (c *Cache) Open(place Place, command []string) *Project {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.projects == nil {
		c.projects = map[cacheKey]*Project{}
	}
	key := cacheKey{place, strings.Join(command, "\x00")}
	if c.projects[key] == nil {
		c.projects[key] = Open(place, command)
	}
	return c.projects[key]
}
