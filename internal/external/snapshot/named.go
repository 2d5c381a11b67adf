package snapshot

import (
	"iter"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// namesIn yields the parts of a command's words that may name a file of the project.
func namesIn(words []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, word := range words {
			for name := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(" \t\n;&|=<>'\"", r) }) {
				if (!filepath.IsAbs(name) || isCode(filepath.Base(name))) && !yield(name) {
					return
				}
			}
		}
	}
}

const mostPaths = 1000

var pathLike = regexp.MustCompile(`/|\.\pL\w*$`)

// Paths gathers the first words that look like paths from the commands of a sweep's runs.
// One that is not there yet is kept too, so that it is known for output when a run writes it.
type Paths map[string]bool

// Add looks at the words of one run.
func (p Paths) Add(words []string) {
	for name := range namesIn(words) {
		if len(p) < mostPaths && pathLike.MatchString(name) {
			p[name] = true
		}
	}
}

// List returns them in order.
func (p Paths) List() []string { return slices.Sorted(maps.Keys(p)) }
