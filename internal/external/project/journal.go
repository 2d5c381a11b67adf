package project

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/private"
)

// A journal remembers what a command's runs have written in the project, and what each such file was before.
// It is a file among the runs' folders, since workers on other hosts must know at once, and since it must outlast a kill.
// If it is lost, outputs look like edits, and at worst some runs are computed again.
type journal struct {
	path string

	mu      sync.Mutex
	offset  int64 // up to which it has been read
	files   map[string]*output
	byRun   map[string]run.Files // what each run left in the files that it wrote
	parents map[string]bool      // the folders in which runs make numbered folders, such as version_3
	touched map[string]bool      // the files, and all folders above them
}

// An output is a file that runs write.
type output struct {
	origin  string          // its state before they did
	left    string          // its state when the last of them ended
	writers map[string]bool // the runs that have not ended
	first   string          // of those
	latest  [2]string       // the last two runs that wrote it
	grows   bool            // the last of them only added to it
}

// An entry is a line of the journal. It has an origin when a run is about to write, and else says that the run has ended.
type entry struct {
	Run    string `json:"run"`
	Name   string `json:"name"`
	Origin string `json:"origin,omitempty"`
	Found  string `json:"found,omitempty"` // a sample of the content, at that moment
	Left   string `json:"left,omitempty"`
	Folder bool   `json:"folder,omitempty"`
	Adds   bool   `json:"adds,omitempty"` // the run keeps what the file holds, or has read it
}

func newJournal(runsDir, command string) *journal {
	name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(command)))
	j := &journal{
		path:    filepath.Join(runsDir, ".written", name),
		files:   map[string]*output{},
		byRun:   map[string]run.Files{},
		parents: map[string]bool{},
		touched: map[string]bool{},
	}
	j.refresh()
	return j
}

// refresh reads what has been added, by any process.
func (j *journal) refresh() {
	j.mu.Lock()
	defer j.mu.Unlock()
	file, err := os.Open(j.path)
	if err != nil {
		return
	}
	defer file.Close()
	news, _ := io.ReadAll(io.NewSectionReader(file, j.offset, math.MaxInt64-j.offset))
	news = news[:bytes.LastIndexByte(news, '\n')+1]
	j.offset += int64(len(news))
	for line := range bytes.Lines(news) {
		var e entry
		if json.Unmarshal(line, &e) == nil {
			j.apply(e)
		}
	}
}

func (j *journal) apply(e entry) {
	o := j.files[e.Name]
	if o == nil {
		o = &output{writers: map[string]bool{}}
		j.files[e.Name] = o
	}
	for name := e.Name; !j.touched[name]; name = path.Dir(name) {
		j.touched[name] = true
	}
	if e.Origin == "" {
		delete(o.writers, e.Run)
		o.left = e.Left
		if o.latest[0] == e.Run {
			j.leave(e.Run, e.Name, e.Found)
		}
		return
	}
	o.origin = e.Origin
	o.grows = e.Adds
	if !o.writers[o.first] {
		o.first = e.Run
	}
	o.writers[e.Run] = true
	if o.latest[0] != e.Run && !e.Folder {
		if o.writers[o.latest[0]] {
			j.leave(o.latest[0], e.Name, e.Found)
		}
		o.latest = [2]string{e.Run, o.latest[0]}
	}
	if e.Folder {
		j.parents[e.Name] = true
	}
	if e.Folder && strings.ContainsAny(path.Base(e.Name), "0123456789") {
		j.parents[path.Dir(e.Name)] = true
	}
}

func (j *journal) leave(runID, name, state string) {
	if j.byRun[runID] == nil {
		j.byRun[runID] = run.Files{}
	}
	j.byRun[runID][name] = state
}

func (j *journal) add(entries ...entry) {
	if len(entries) == 0 {
		return
	}
	var lines bytes.Buffer
	for _, e := range entries {
		_ = json.NewEncoder(&lines).Encode(e)
	}
	if appendTo(j.path, lines.Bytes()) == nil {
		j.refresh()
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range entries {
		j.apply(e)
	}
}

// appendTo adds to a file in a hidden folder among the runs' folders.
func appendTo(path string, text []byte) error {
	if err := private.MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

// before returns what a file was before runs wrote it, given its present state. Another's edit counts as it is.
// The journal is read again unless the state is the expected one.
func (j *journal) before(name, present, expected string) string {
	if present != expected {
		j.refresh()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if o := j.files[name]; o != nil && o.origin != "" && (len(o.writers) > 0 || o.left == present) {
		return o.origin
	}
	return present
}

// made reports whether runs have brought a file into being.
func (j *journal) made(name string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.files[name] != nil && j.files[name].origin == absent
}

// concerns reports whether runs write a file, or into a folder.
func (j *journal) concerns(name string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.touched[name]
}

// heldByOther reports whether a run that began to write a file before the one that asks is still going.
func (j *journal) heldByOther(name, asking string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	o := j.files[name]
	return o != nil && o.first != asking && o.writers[o.first]
}

// author returns the last run that wrote a file, other than the one that asks, or "".
func (j *journal) author(name, asking string) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	o := j.files[name]
	switch {
	case o == nil:
		return ""
	case o.latest[0] == asking:
		return o.latest[1]
	}
	return o.latest[0]
}

// numbersFoldersIn reports whether runs may list a folder only to find the next free name in it.
func (j *journal) numbersFoldersIn(dir string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.parents[dir]
}

// formerEntries names the files, or the folders, that were in a folder before runs wrote or removed them.
func (j *journal) formerEntries(dir string, folders bool) (names []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for name, o := range j.files {
		if path.Dir(name) == dir && o.origin != absent && (o.origin == folder) == folders && path.Base(name)[0] != '.' {
			names = append(names, path.Base(name))
		}
	}
	return names
}

// CloseWrites takes the files that killed runs were writing as they are now, so that a later edit of one is seen.
// No run of the project may be going.
func (p *Project) CloseWrites() {
	var entries []entry
	p.outputs.refresh()
	p.outputs.mu.Lock()
	for name, o := range p.outputs.files {
		for runID := range o.writers {
			entries = append(entries, entry{Run: runID, Name: name, Left: stateOf(p.pathOf(name), "")})
		}
	}
	p.outputs.mu.Unlock()
	p.outputs.add(entries...)
}

// hasOutputs reports whether runs have written into the project.
func (p *Project) hasOutputs() bool {
	p.outputs.mu.Lock()
	defer p.outputs.mu.Unlock()
	return len(p.outputs.files) > 0
}
