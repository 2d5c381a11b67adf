package project

import (
	"cmp"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/external/watch"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/digest"
)

// mostGrowingCalls bounds the calls in one interpreter that each read a new file, since every later call carries those.
const mostGrowingCalls = 256

// A Reader records what runs read, one run at a time. A process that serves several runs has read, for each of them,
// all that it has read so far.
type Reader struct {
	*Project
	post *watch.Post // nil if nothing can be watched

	mu       sync.Mutex
	attempt  attempt
	files    run.Files
	snapshot *run.Snapshot   // of files, or nil if they have grown since
	made     map[string]bool // the files whose content the process gave them
	signals  map[string]bool // the files that it has waited for
	matched  map[string]bool // the folders whose next listing is only for a pattern
	links    links
	grown    int
	pace     pace
	outdated bool
	wasBlind bool
	anyNotes *bool
}

// An Attempt says which run is about to read.
type Attempt struct {
	RunID     string
	Earlier   string // the run that it follows, in a later stage
	Inputs    []string
	Version   *Version
	Repeats   bool // the run is known to have been tried before
	Continues bool // it is served by the process of the run before
	Unseen    bool // its processes are not started through the reader

	ReadsEvents bool // its metrics come from the files that it writes for TensorBoard
}

type attempt struct {
	Attempt
	given    run.Files // its inputs, and what earlier attempts read before they wrote into its folder
	written  map[string]bool
	authors  map[string]bool // the runs whose output it has read
	usurped  []string        // the files of the earlier run that it read after another had overwritten them
	events   []string
	strayed  watch.Access // the first that would have found a file, but for the freezing
	blind    bool
	hindered bool
	ranTool  bool
	clashed  bool
	noted    bool // its reads are being written down beside its folder
}

// NewReader returns one that the caller must close.
func (p *Project) NewReader() *Reader {
	r := &Reader{
		Project: p, files: run.Files{}, links: links{},
		made: map[string]bool{}, signals: map[string]bool{}, matched: map[string]bool{},
	}
	if !p.blind.Load() {
		r.post = watch.Take()
	}
	return r
}

// Close comes after the last of its processes has ended.
func (r *Reader) Close() {
	if r.post != nil {
		r.post.Release()
	}
	if r.wasBlind {
		r.noteNewFiles()
	}
}

// Outdated reports whether a process that the reader has started must not serve another run.
func (r *Reader) Outdated() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pace.run(func() { r.outdated = r.outdated || len(r.Changed(r.files)) > 0 })
	return r.outdated || r.grown > mostGrowingCalls
}

// Begin starts the record of a run. It reports whether the run's folder was set aside, since other code had written it.
func (r *Reader) Begin(a Attempt) (restarted bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !a.Continues {
		r.files = run.Files{}
		r.snapshot = nil
	}
	r.attempt = attempt{Attempt: a, authors: map[string]bool{}}
	if a.Repeats || r.notesAbout() {
		r.attempt.given, restarted, err = r.earlierReads(a.RunID)
	}
	r.attempt.noted = r.attempt.given != nil
	for _, name := range a.Inputs {
		if r.attempt.given == nil {
			r.attempt.given = run.Files{}
		}
		r.attempt.given[name] = r.state(name, cmp.Or(a.Version.digest(name), byContent))
	}
	for name, state := range r.attempt.given {
		r.record(name, state)
	}
	if r.post == nil || a.Unseen {
		r.readAll()
	}
	return restarted, err
}

// Start starts a new process for the present run.
func (r *Reader) Start(cmd *exec.Cmd) error {
	r.hookPython(cmd)
	if r.post == nil {
		return cmd.Start()
	}
	r.mu.Lock()
	r.outdated = false
	if !r.attempt.blind {
		r.files = run.Files{}
		maps.Copy(r.files, r.attempt.given)
		r.snapshot = nil
	}
	clear(r.made)
	clear(r.links)
	clear(r.matched)
	r.grown = 0
	r.mu.Unlock()

	r.Observe(watch.Access{Kind: watch.Execute, Path: digest.Path(r.home, cmd.Path)})
	return r.post.Start(cmd, r)
}

// readAll counts the whole project, since the run's own reads cannot be seen. The files that runs have made are left out.
func (r *Reader) readAll() {
	if r.attempt.blind {
		return
	}
	r.attempt.blind = true
	r.wasBlind = true
	for _, name := range r.whole() {
		if r.files[name] == "" && !r.outputs.made(name) {
			r.record(name, r.state(name, r.attempt.Version.digest(name)))
		}
	}
}

// Hindered reports whether the run started a program that needs privileges, which no watched process can gain.
// The project's later readers then do without watching.
func (r *Reader) Hindered() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.attempt.hindered {
		r.blind.Store(true)
	}
	return r.attempt.hindered
}

// End returns what the run has read. With over, no later attempt will go on from its folder.
func (r *Reader) End(over bool) *run.Snapshot {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inherit()
	var left []entry
	for name := range r.attempt.written {
		path := r.pathOf(name)
		state := stateOf(path, r.files[name])
		left = append(left, entry{Run: r.attempt.RunID, Name: name, Left: state, Found: sampleOf(path, state)})
	}
	r.outputs.add(left...)
	// A file that the run writes itself, such as a shared table, is not the earlier run's alone.
	r.attempt.usurped = slices.DeleteFunc(r.attempt.usurped, func(name string) bool { return r.attempt.written[name] })
	if r.attempt.blind && !over {
		r.startNotes()
	}

	if r.snapshot == nil {
		r.grown++
		r.pace = pace{}
	}
	r.pace.run(r.verify)
	if r.snapshot == nil {
		r.snapshot = r.Project.snapshot(maps.Clone(r.files))
	}
	r.attempt.written = nil
	r.attempt.noted = false
	return r.snapshot
}

// verify marks the files that have changed since they were opened.
func (r *Reader) verify() {
	for name := range r.files {
		if dir, isListing := strings.CutSuffix(name, foldersEnding); isListing && r.outputs.numbersFoldersIn(dir) {
			delete(r.files, name)
			r.snapshot = nil
		}
	}
	for _, name := range r.Changed(r.files) {
		r.record(name, run.EditedMeanwhile)
		r.outdated = true
	}
}

// Code returns the id of what has been read so far.
func (r *Reader) Code() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.files.AddTo("")
}

// noteNewFiles takes the files that have appeared during an unwatched run for its output, with those that earlier runs made.
func (r *Reader) noteNewFiles() {
	known := r.whole()
	for _, name := range r.listAll() {
		if _, was := slices.BinarySearch(known, name); !was || r.outputs.made(name) {
			if state := stateOf(r.pathOf(name), ""); r.outputs.before(name, state, state) != absent {
				r.outputs.add(entry{Name: name, Origin: absent}, entry{Name: name, Left: state})
			}
		}
	}
}
