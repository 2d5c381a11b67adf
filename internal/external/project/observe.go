package project

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/external/watch"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/digest"
)

// Observe is for watch.Observer.
func (r *Reader) Observe(a watch.Access) (hide bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if a.Kind == watch.Execute {
		r.attempt.hindered = r.attempt.hindered || r.post.Hinders(a.Path)
		r.attempt.ranTool = r.attempt.ranTool || isTool(filepath.Base(a.Path))
		if slices.Contains(startsElsewhere, filepath.Base(a.Path)) {
			r.readAll()
		}
	}
	if source := sourceOfBytecode(a.Path); source != "" && a.Kind == watch.Read {
		return r.readBytecode(a.Path, source)
	}

	r.noteStraying(a)
	name, counts := r.nameOf(a.Path, a.From)
	if counts && r.attempt.ranTool {
		if a.Kind, counts = kindForTool(a); !counts {
			return false
		}
	}
	switch {
	case a.Kind == watch.MakeFolder && exists(a.Path):
		return false
	case a.Kind == watch.Probe:
		if counts {
			r.probe(name, a.Path)
		}
		return false
	case a.Kind == watch.Read:
		for _, throughLink := range r.links.namesOf(a.Path) {
			if _, alsoCounts := r.nameOf(r.pathOf(throughLink), r.home); alsoCounts {
				r.read(throughLink, a)
			}
		}
	}
	writes := a.Kind != watch.Read && a.Kind != watch.Execute
	if writes && r.writeEvents(name, a) {
		return true
	}
	inOwnFolder := !counts && strings.Contains(a.Path, r.attempt.RunID)
	switch {
	case writes && inOwnFolder:
		r.startNotes()
	case writes && counts:
		r.write(name, a)
	}
	if writes && a.Kind != watch.Update {
		return false
	}
	if inOwnFolder || counts && r.hasOutputs() { // a run may have linked to a file of the project
		if target, alsoCounts := r.nameOf(realPath(a.Path), ""); alsoCounts && target != name {
			r.read(target, a)
		}
	}
	if counts {
		r.read(name, a)
	} else if mayHoldSecrets(a.Path) {
		r.keeper.learnSecrets(a.Path, stateOf(a.Path, ""))
	}
	return false
}

// Miss is for watch.Observer.
func (r *Reader) Miss() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.readAll()
}

// readBytecode counts a module's source. Python's own test misses an edit of the same size within the same second,
// so a cached file that is not newer than its source is hidden.
func (r *Reader) readBytecode(path, source string) (hide bool) {
	name, counts := r.nameOf(source, "")
	if !counts {
		return false
	}
	r.read(name, watch.Access{Path: source})
	cached, cachedErr := os.Stat(path)
	written, sourceErr := os.Stat(source)
	return cachedErr == nil && sourceErr == nil && !cached.ModTime().After(digest.ChangeTime(written))
}

func (r *Reader) read(name string, a watch.Access) {
	if r.made[name] {
		return
	}
	state := r.state(name, cmp.Or(r.files[name], r.attempt.Version.digest(name)))
	if author := r.outputs.author(name, r.attempt.RunID); author != "" {
		r.attempt.authors[author] = true
		if author != r.attempt.Earlier && r.isOverwritten(name, r.attempt.Earlier) {
			r.attempt.usurped = append(r.attempt.usurped, name)
		}
	}
	switch {
	case state != folder && r.editedSinceFreezing(name, state):
		r.record(name, run.EditedMeanwhile)
	case state != folder:
		r.keeper.learnSecrets(a.Path, state)
		r.record(name, state)
	case r.matched[name]:
		delete(r.matched, name)
	case a.Kind == watch.Read && (a.From != "" || !r.holdsModules(a.Path)) && !marksItsPlace(a):
		r.list(name)
	}
}

func (r *Reader) record(name, state string) {
	switch earlier, again := r.files[name]; {
	case earlier == state:
		return
	case again:
		state = run.EditedMeanwhile
	}
	r.files[name] = state
	r.snapshot = nil
	if r.attempt.noted {
		r.note(run.Files{name: state})
	}
}

func (r *Reader) write(name string, a watch.Access) {
	r.made[name] = r.made[name] || a.Kind == watch.Replace || a.Kind != watch.MakeFolder && !exists(a.Path)
	if r.attempt.written[name] {
		return
	}
	if r.attempt.written == nil {
		r.attempt.written = map[string]bool{}
		r.startNotes()
	}
	r.attempt.written[name] = true
	r.outputs.add(entry{
		Run: r.attempt.RunID, Name: name, Folder: a.Kind == watch.MakeFolder, Adds: a.Kind == watch.Append || r.files[name] != "",
		Origin: r.state(name, r.files[name]), Found: sampleOf(r.pathOf(name), ""),
	})
}
