package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/formats/tracker"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// meta is the file meta.yaml of an experiment or a run.
type meta struct {
	Name    string `yaml:"name"`
	RunID   string `yaml:"run_id"`
	RunName string `yaml:"run_name"`
	Stage   string `yaml:"lifecycle_stage"`
	Status  int    `yaml:"status"`
	Started int64  `yaml:"start_time"`
	Ended   int64  `yaml:"end_time"`
	folder  string
}

var mlflowStatus = map[int]string{1: "running", 2: "scheduled", 3: "finished", 4: "failed", 5: "killed"}

// metasIn reads the meta.yaml of each folder that matches, and leaves out what was deleted.
func metasIn(dir, pattern string) (all []meta, err error) {
	paths, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, path := range paths {
		path = filepath.Join(dir, path)
		m := meta{folder: filepath.Dir(path)}
		text, err := os.ReadFile(path)
		if err == nil {
			err = yaml.Unmarshal(text, &m)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, err)
		}
		_, notRun := os.Stat(filepath.Join(m.folder, "metrics"))
		if m.Stage == "" && notRun == nil { // a kill has left the file empty, and the run counts as lost
			m = meta{folder: m.folder, RunID: filepath.Base(m.folder), Stage: "active"}
		}
		if m.Stage == "active" {
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b meta) int { return cmp.Compare(a.Started, b.Started) })
	return all, nil
}

// mlruns reads MLflow's folder, or that of one experiment in it.
func (r *reading) mlruns() error {
	experiments, err := metasIn(r.Path, "meta.yaml")
	if err == nil && len(experiments) == 0 {
		experiments, err = metasIn(r.Path, "*/meta.yaml")
	}
	if err != nil || len(experiments) == 0 {
		return cmp.Or(
			err,
			fmt.Errorf(
				"%s is a folder, but holds no log of a tracker or a trainer; name a file in it, or MLflow's mlflow.db",
				r.Path,
			),
		)
	}
	runs := map[string][]meta{}
	for _, experiment := range experiments {
		found, err := metasIn(experiment.folder, "*/meta.yaml")
		if err != nil {
			return err
		}
		if found = slices.DeleteFunc(found, func(m meta) bool { return m.RunID == "" }); len(found) > 0 {
			runs[experiment.Name] = append(runs[experiment.Name], found...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(runs)) {
		byID := map[string]meta{}
		for _, run := range runs[name] {
			byID[run.RunID] = run
		}
		for _, run := range runs[name] {
			m, err := run.read()
			m.inherit(func(id string) (parent mlflowRun) {
				if found, known := byID[id]; known {
					parent, _ = found.settings() // its own turn reports a fault
				}
				return parent
			})
			if err == nil {
				err = r.add(m.incoming(r.sweepName(name, len(runs)-1)), "run "+m.id)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (in meta) read() (mlflowRun, error) {
	m, err := in.settings()
	return m, cmp.Or(err, eachFile(filepath.Join(in.folder, "metrics"), func(name, path string) error {
		return tracker.OpenMLflowMetric(path, name).Read(func(r tracker.Report) {
			x, _ := value.Float(r.Values[name])
			m.points = append(m.points, mlflowPoint{run.Checkpoint{Step: r.Step, Metric: name, Value: x}, r.Time.UnixMilli()})
		})
	}))
}

// settings reads all of a run but its metrics.
func (in meta) settings() (mlflowRun, error) {
	m := mlflowRun{
		id: cmp.Or(in.RunID, filepath.Base(in.folder)), name: in.RunName, status: mlflowStatus[in.Status],
		started: in.Started, ended: in.Ended,
		params: map[string]string{}, tags: map[string]string{},
	}
	var err error
	for folder, into := range map[string]map[string]string{"params": m.params, "tags": m.tags} {
		err = cmp.Or(err, eachFile(filepath.Join(in.folder, folder), func(name, path string) error {
			text, err := os.ReadFile(path)
			into[name] = string(text)
			return err
		}))
	}
	return m, err
}

// eachFile visits the files below a folder, which need not exist. A name with a slash lies in a folder of its own.
func eachFile(dir string, visit func(name, path string) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || err == nil && (entry.IsDir() || entry.Name() == ".DS_Store") {
			return nil
		} else if err != nil {
			return err
		}
		return visit(name, filepath.Join(dir, name))
	})
}

var mlrunsFormat = sourceFormat{recognises: func(h head) bool { return h.isFolder }, read: (*reading).mlruns}

func isMLruns(dir string) bool {
	metas, _ := fs.Glob(os.DirFS(dir), "*/meta.yaml")
	return len(metas) > 0
}
