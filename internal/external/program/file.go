package program

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/system/opendb"
)

const maxMetricsFile = 256 << 20

// A metricsFile is where a program writes its metrics.
type metricsFile struct {
	path   string
	before os.FileInfo // what another run left there, if anything
}

// expectFile notes what a file holds before the program starts. One in the run's own folder
// can only be from an earlier attempt at this run.
func expectFile(call Call) metricsFile {
	f := metricsFile{path: call.MetricsFile}
	if f.path != "" && (call.RunDir == "" || !strings.HasPrefix(f.path, call.RunDir)) {
		f.before, _ = os.Stat(f.path)
	}
	return f
}

func (f metricsFile) read(into *metrics) error {
	if f.path == "" {
		return nil
	}
	info, err := os.Stat(f.path)
	switch {
	case err != nil:
		return fmt.Errorf("the program did not write its metrics file %s", f.path)
	case f.before != nil && os.SameFile(info, f.before) && info.ModTime().Equal(f.before.ModTime()) && info.Size() == f.before.Size():
		return fmt.Errorf("the program did not write its metrics file %s, which is from an earlier run", f.path)
	case info.Size() > maxMetricsFile:
		return fmt.Errorf("the metrics file %s is larger than the limit of 256 MiB", f.path)
	}
	read := readJSONFile
	if slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(f.path))) {
		read = readTableFile
	}
	if err := read(f.path, into.record); err != nil {
		return fmt.Errorf("cannot read the metrics file %s: %w", f.path, err)
	}
	return nil
}

func readJSONFile(path string, record func(map[string]any)) error {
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
	return dataset.EachRow(path, dataset.Layout{}, func(row dataset.Row) error {
		object := map[string]any{}
		for i, name := range row.Header {
			if strings.EqualFold(name, "step") {
				name = "step"
			}
			if row.Values[i] != nil && name != "" {
				object[name] = row.Values[i]
			}
		}
		record(object)
		return nil
	})
}
