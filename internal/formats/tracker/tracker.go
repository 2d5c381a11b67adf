// Package tracker reads the logs of TensorBoard, W&B and MLflow, also while they grow. It reaches no network.
package tracker

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A Report is some values of one step.
type Report struct {
	Step   float64 // NaN for final values
	Time   time.Time
	Values map[string]any
}

// A Header is what a log says of its run beside the reports. What it lacks is zero.
type Header struct {
	ID, Name, Project, Note string
	Tags                    []string
	Params                  map[string]any
	Started                 time.Time
	Ended, Failed           bool
}

// A Log is one file of a tracker.
type Log struct {
	Header
	path   string
	format *format
	offset int64 // up to which it has been read
	prefix string
}

// A format is one tracker's.
type format struct {
	name    string
	matches func(path string) bool
	// read goes on from the log's offset, and moves that past each whole record.
	read      func(l *Log, r *bufio.Reader, visit func(Report)) error
	variables func(dir string) []string
}

var formats = []*format{tensorBoard, wandb, mlflow}

// Names returns those of the trackers.
func Names() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// Variables returns those that make a tracker's client write into a folder, offline.
func Variables(name, dir string) []string { return formats[slices.Index(Names(), name)].variables(dir) }

// Open returns the log at a path with its tracker's name, or nil if the path is not that of one.
func Open(path string) (*Log, string) {
	for _, f := range formats {
		if f.matches(path) {
			return &Log{path: path, format: f, Header: Header{Params: map[string]any{}}}, f.name
		}
	}
	return nil, ""
}

// Read visits the reports that have been written since the last call. One that is only half there is left for the next.
func (l *Log) Read(visit func(Report)) error {
	file, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	rest := bufio.NewReaderSize(io.NewSectionReader(file, l.offset, math.MaxInt64-l.offset), 1<<16)
	if err := l.format.read(l, rest, visit); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s, at byte %d: %w", l.path, l.offset, err)
	}
	return nil
}

var errDamaged = errors.New("the record is damaged")

// In lists the logs in a folder, at any depth. The empty name is that of no folder.
func In(dir string) (paths []string) {
	if dir == "" {
		return nil
	}
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if log, _ := Open(path); err == nil && log != nil && !entry.IsDir() {
			paths = append(paths, filepath.Clean(path))
		}
		return nil // a file may vanish meanwhile
	})
	return paths
}

// Find names a tracker that has a log in a folder or among some files, if any has.
func Find(dir string, others []string) string {
	for _, path := range append(In(dir), others...) {
		if _, name := Open(path); name != "" {
			return name
		}
	}
	return ""
}

// A Follower reads the logs that appear in a run's folder.
type Follower struct {
	names []string
	dir   string
	logs  map[string]*Log
}

// Follow passes over what the folder holds already, which an earlier attempt has reported.
func Follow(names []string, dir string) *Follower {
	f := &Follower{names, dir, map[string]*Log{}}
	_ = f.Read(nil, func(Report) {})
	return f
}

// Read visits what is new, in the folder and in some other files, in the order of its time.
func (f *Follower) Read(others []string, visit func(Report)) (err error) {
	var reports []Report
	for _, path := range slices.Compact(slices.Sorted(slices.Values(append(In(f.dir), others...)))) {
		if log, name := Open(path); f.logs[path] == nil && slices.Contains(f.names, name) {
			f.logs[path] = log
		}
		if f.logs[path] != nil {
			if fault := f.logs[path].Read(func(r Report) { reports = append(reports, r) }); !errors.Is(fault, fs.ErrNotExist) {
				err = cmp.Or(err, fault)
			}
		}
	}
	if len(f.logs) > 1 {
		slices.SortStableFunc(reports, func(a, b Report) int { return a.Time.Compare(b.Time) })
	}
	for _, r := range reports {
		visit(r)
	}
	return err
}

// Final stands in place of the step among values that belong to no curve, whatever epoch they name.
type Final struct{}

// Object returns the report as a program would print it.
func (r Report) Object() map[string]any {
	r.Values["step"] = r.Step
	if math.IsNaN(r.Step) {
		r.Values["step"] = Final{}
	}
	return r.Values
}
