package store

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/digest"
)

// Earlier formats recorded no data file. So a run counts as having read those that its script, its settings or its parameters name.

// A dataFile is one of a project's, as the upgrade finds it.
type dataFile struct {
	name, path string
	info       fs.FileInfo
}

// oldData finds the data files of runs of an earlier format.
type oldData struct {
	q       *session
	byDir   map[string]map[string][]dataFile // and then by the last part of the name
	byCode  map[string][]dataFile
	outputs map[string]bool // by path
}

var (
	fileWord     = regexp.MustCompile(`[\w.+-]+`)
	settingsName = regexp.MustCompile(`\.(ya?ml|json|toml|ini|cfg|conf|gin)$`)
)

// filesIn leaves out hidden folders, environments, and all beyond a limit.
func (d *oldData) filesIn(dir string) map[string][]dataFile {
	const mostEntries = 200_000
	if d.byDir[dir] != nil {
		return d.byDir[dir]
	}
	files := map[string][]dataFile{}
	entries := 0
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if entries++; err != nil || entries > mostEntries {
			return fs.SkipDir
		}
		if entry.IsDir() && path != dir && (entry.Name()[0] == '.' || exists(filepath.Join(path, "pyvenv.cfg"))) {
			return fs.SkipDir
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !strings.Contains(entry.Name(), ".db") {
			name, _ := filepath.Rel(dir, path)
			files[entry.Name()] = append(files[entry.Name()], dataFile{filepath.ToSlash(name), path, info})
		}
		return nil
	})
	d.byDir[dir] = files
	return files
}

// namedIn returns the files that a text names, but for those that were written while a run went on, or into a run's folder.
func (d *oldData) namedIn(dir, text string) (named []dataFile) {
	runsDir, _ := filepath.Abs(d.q.store.Beside("runs"))
	for _, word := range slices.Compact(slices.Sorted(slices.Values(fileWord.FindAllString(text, -1)))) {
		for _, f := range d.filesIn(dir)[word] {
			if !strings.HasPrefix(f.path, runsDir) && !d.isOutput(dir, f) {
				named = append(named, f)
			}
		}
	}
	return named
}

func (d *oldData) isOutput(dir string, f dataFile) bool {
	// A file's time may lag the clock by a tick, so one that a run wrote at once can seem older than that run.
	const tick = 10 * time.Millisecond
	if _, known := d.outputs[f.path]; !known {
		d.outputs[f.path] = d.q.query(`SELECT 1 FROM written WHERE dir = ? AND path = ?
			UNION ALL SELECT 1 FROM other_attempts WHERE started_at <= ? AND ? <= finished_at`,
			dir, f.name, stamp(f.info.ModTime().Add(tick)), stamp(f.info.ModTime())).first(new(int))
	}
	return d.outputs[f.path]
}

// namedByCode reads the command, the scripts that were part of the runs' ids, and the files of settings.
func (d *oldData) namedByCode(setup *run.Setup, snapshot string) []dataFile {
	key := fmt.Sprint(setup.Dir, setup.Command, setup.Inputs, snapshot)
	if _, known := d.byCode[key]; !known {
		texts := slices.Clone(setup.Command)
		for path, sum := range d.q.snapshot(snapshot) {
			if slices.Contains(setup.InputPaths(), path) || settingsName.MatchString(path) {
				texts = append(texts, d.q.texts(`SELECT CAST(content AS TEXT) FROM contents WHERE digest = ?`, sum)...)
			}
		}
		d.byCode[key] = d.namedIn(setup.Dir, strings.Join(texts, " "))
	}
	return d.byCode[key]
}

// readBy returns the state in which a run that ended at some time found its data files.
func (d *oldData) readBy(setup *run.Setup, snapshot, params, ended string) run.Files {
	const largest = 8 << 20 // of the files that go by their content
	files := run.Files{}
	if !setup.ReadsFiles() || setup.Outside {
		return files
	}
	// In a copy of the folder every file is new, so times show nothing.
	isCopy := slices.ContainsFunc(setup.InputPaths(), func(script string) bool {
		info, err := os.Stat(digest.Path(setup.Dir, script))
		return err == nil && stamp(info.ModTime()) > ended
	})
	for _, f := range slices.Concat(d.namedByCode(setup, snapshot), d.namedIn(setup.Dir, params)) {
		if !isCopy && ended != "" && stamp(f.info.ModTime()) > ended {
			files[f.name] = "older than " + stamp(f.info.ModTime())
		} else if f.info.Size() > largest {
			files[f.name] = fmt.Sprintf("%d bytes at %d", f.info.Size(), f.info.ModTime().Unix())
		} else if sum, err := digest.File(f.path); err == nil {
			files[f.name] = sum
		}
	}
	return files
}
