package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// links holds the names of those that a process has looked at, by their targets. A program that resolves a link itself
// opens the target alone, but its result rests on where the link leads.
type links map[string][]string

func (l links) note(name, path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if target := realPath(path); !slices.Contains(l[target], name) {
			l[target] = append(l[target], name)
		}
	}
}

// namesOf returns those under which the links lead to a file. They need not count.
func (l links) namesOf(path string) (names []string) {
	for target := path; len(l) > 0 && target != filepath.Dir(target); target = filepath.Dir(target) {
		for _, link := range l[target] {
			names = append(names, link+path[len(target):])
		}
	}
	return names
}
