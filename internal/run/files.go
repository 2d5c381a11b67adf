package run

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"slices"
	"strings"
)

// Files holds what a run found of each file that it read, by the file's path from the spec's folder.
// That is a digest, or a word such as "absent".
type Files map[string]string

// EditedMeanwhile stands for a file that changed during a run, which may so have read both versions. No file matches it.
const EditedMeanwhile = "edited during the run"

// ProbeEnding follows the name of a file of which a run only asked whether it exists.
const ProbeEnding = " (whether it exists)"

// IsProbe reports whether a name has that ending.
func IsProbe(name string) bool { return strings.HasSuffix(name, ProbeEnding) }

// A Snapshot is a set of files that runs have read. It never changes.
type Snapshot struct {
	ID       string
	Files    Files
	Contents map[string][]byte // by digest, of the few files whose content is stored
}

// NewSnapshot keeps the map that it is given.
func NewSnapshot(files Files) *Snapshot { return &Snapshot{ID: files.AddTo(""), Files: files} }

// AddTo returns the id of a set of files after these have joined it. The empty text stands for the empty set.
func (f Files) AddTo(id string) string {
	sum := sha256.Sum256(nil)
	_, _ = hex.Decode(sum[:], []byte(id))
	for path, digest := range f {
		entry := sha256.Sum256([]byte(path + "\x00" + digest))
		subtle.XORBytes(sum[:], sum[:], entry[:])
	}
	return hex.EncodeToString(sum[:12])
}

// Conflicts names the files that both sets have, in different versions.
func (f Files) Conflicts(other Files) (paths []string) {
	for path, digest := range f {
		if theirs, both := other[path]; both && theirs != digest || digest == EditedMeanwhile {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Counts reports whether a run in this state has a result that reports and searches use.
func Counts(state string) bool { return state == Done || state == Diverged || state == Pruned }
