package program

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/system/opendb"
)

const maxMetricsFile = 1 << 30

// A metricsFile is where a program writes its metrics. Its path may be a glob.
type metricsFile struct {
	path   string
	before map[string]os.FileInfo // what other runs left there
}

// expectFile notes what is there before the program starts. A file in the run's own folder
// can only be from an earlier attempt at this run.
func expectFile(call Call) metricsFile {
	f := metricsFile{path: call.MetricsFile}
	if f.path != "" && (call.RunDir == "" || !strings.HasPrefix(f.path, call.RunDir)) {
		f.before = f.matches()
	}
	return f
}

func (f metricsFile) read(into *metrics) error {
	if f.path == "" {
		return nil
	}
	found := f.matches()
	if len(found) == 0 {
		return fmt.Errorf("the program did not write its metrics file %s", f.path)
	}
	maps.DeleteFunc(found, func(path string, info os.FileInfo) bool {
		old := f.before[path]
		return old != nil && os.SameFile(info, old) && info.ModTime().Equal(old.ModTime()) && info.Size() == old.Size()
	})
	if len(found) == 0 {
		return fmt.Errorf("the program did not write its metrics file %s, which is from an earlier run", f.path)
	}

	oldestFirst := func(a, b string) int {
		return cmp.Or(found[a].ModTime().Compare(found[b].ModTime()), cmp.Compare(a, b))
	}
	for _, path := range slices.SortedFunc(maps.Keys(found), oldestFirst) {
		if found[path].Size() > maxMetricsFile {
			return fmt.Errorf("the metrics file %s is larger than the limit of 1 GiB", path)
		}
		read := ReadJSONFile
		if slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(path))) {
			read = readTableFile
		}
		if err := read(path, into.record); err != nil {
			return fmt.Errorf("cannot read the metrics file %s: %w", path, err)
		}
	}
	return nil
}

// ReadJSONFile gives each object of a file to record.
func ReadJSONFile(path string, record func(map[string]any)) error {
	file, err := opendb.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(dataset.Text(file))
	if err != nil {
		return err
	}
	objects, err := ParseObjects(bytes.TrimSpace(text))
	for _, object := range objects {
		record(object)
	}
	return err
}

func readTableFile(path string, record func(map[string]any)) error {
	results, err := dataset.OpenResults(path, dataset.Layout{})
	if err != nil {
		return err
	}
	return results.EachRow(func(row dataset.Row) error {
		object := map[string]any{}
		for i, name := range row.Header {
			if lower := strings.ToLower(name); slices.Contains(stepNames, lower) {
				name = lower
			}
			if row.Values[i] != nil && name != "" {
				object[name] = row.Values[i]
			}
		}
		record(object)
		return nil
	})
}

func (f metricsFile) matches() map[string]os.FileInfo {
	paths := []string{f.path}
	if !isFile(f.path) {
		paths, _ = doublestar.FilepathGlob(f.path, doublestar.WithFilesOnly())
	}
	found := map[string]os.FileInfo{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			found[path] = info
		}
	}
	return found
}
