package project

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/atomicfile"
)

// A program may go on from a checkpoint in its folder, which then rests on what earlier attempts read.
// So may another run, from a file that this one made in the project. So once a run writes, its reads are noted in a file.
// The notes stay when it ends, since a kill can still come before its result is stored.

func (p *Project) notesOf(runID string) string { return filepath.Join(p.RunsDir, ".reads", runID) }

func (r *Reader) startNotes() {
	if !r.attempt.noted {
		r.attempt.noted = true
		r.note(r.files)
	}
}

func (r *Reader) note(files run.Files) {
	line, _ := json.Marshal(files)
	_ = appendTo(r.notesOf(r.attempt.RunID), append(line, '\n')) // where this fails, so does the checkpoint
}

func (p *Project) readNotes(runID string) (files run.Files) {
	text, _ := os.ReadFile(p.notesOf(runID)) // most runs have none
	for line := range bytes.Lines(text) {
		_ = json.Unmarshal(line, &files)
	}
	return files
}

// inherit counts, as they are now, the files read by the runs whose output this one has read.
func (r *Reader) inherit() {
	for author := range r.attempt.authors {
		for name, was := range r.readNotes(author) {
			if r.files[name] == "" {
				r.record(name, r.state(name, cmp.Or(r.attempt.Version.digest(name), was)))
			}
		}
	}
}

// earlierReads returns those of a run's earlier attempts. If one has changed, it sets the run's folder aside instead.
func (p *Project) earlierReads(runID string) (files run.Files, restarted bool, err error) {
	files = p.readNotes(runID)
	if len(p.Changed(files)) == 0 {
		return files, false, nil
	}
	if err := atomicfile.SetAside(filepath.Join(p.RunsDir, runID)); err != nil {
		return nil, false, err
	}
	return nil, true, os.Remove(p.notesOf(runID))
}

// AcceptNotes lets an unfinished run go on from its folder under the files as they are now.
func (p *Project) AcceptNotes(runID string) error {
	files := p.readNotes(runID)
	if len(p.Changed(files)) == 0 {
		return nil
	}
	line, _ := json.Marshal(p.Now(files, nil).Files)
	return appendTo(p.notesOf(runID), append(line, '\n'))
}

// notesAbout reports whether there were notes of any run at the reader's start. A Slurm task that died leaves no other trace.
func (r *Reader) notesAbout() bool {
	if r.anyNotes == nil {
		r.anyNotes = new(exists(r.notesOf("")))
	}
	return *r.anyNotes
}
