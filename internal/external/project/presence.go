package project

import (
	"cmp"
	"os"
	"path"
	"strings"

	"github.com/sweep/sweep/internal/run"
)

const present = "present"

// presence says whether a file exists. One that runs write, or write into, is no input, and so is always as expected.
// One that holds at most a line's end is a signal, such as a request to stop, and counts as absent. So does a folder.
func (p *Project) presence(name, expected string) string {
	found := present
	if info, err := os.Stat(p.pathOf(name)); err != nil || info.IsDir() || info.Size() <= 1 {
		found = absent
	}
	if found != expected {
		p.outputs.refresh()
	}
	if p.outputs.concerns(name) {
		return expected
	}
	return found
}

// probe records that a run asked whether a file exists, unless the file or its folder's names count already.
// One that it asks for again, and finds changed, is a signal that it was waiting for.
func (r *Reader) probe(name, fullPath string) {
	if strings.HasPrefix(path.Base(name), "*") { // our hook in Python announces a listing so
		r.announce(name)
		return
	}
	if !r.outputs.concerns(name) {
		r.links.note(name, fullPath)
	}
	key := name + run.ProbeEnding
	listed := r.files[path.Dir(name)+filesEnding] != "" && path.Base(name)[0] != '.'
	if name == "." || listed || r.files[name] != "" || r.signals[name] {
		return
	}
	earlier := r.files[key]
	switch state := r.presence(name, cmp.Or(earlier, r.attempt.Version.digest(key))); {
	case earlier != "" && earlier != state:
		r.signals[name] = true
		delete(r.files, key)
		r.snapshot = nil
	case state != "":
		r.record(key, state)
	}
}
