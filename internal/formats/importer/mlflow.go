package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// An mlflowRun is what both of MLflow's stores hold of a run.
type mlflowRun struct {
	id, name, status string
	started, ended   int64 // in milliseconds; 0 if not known
	params           map[string]string
	points           []mlflowPoint
}

type mlflowPoint struct {
	run.Checkpoint
	timestamp int64
}

// paramValue gives a parameter its type back, since MLflow stores what Python's str makes of it.
func paramValue(text string) any {
	if v, known := map[string]any{"True": true, "False": false, "None": nil}[text]; known {
		return v
	}
	if looksLikeHash(text) || strings.EqualFold(text, "nan") {
		return text
	}
	switch v := parseJSON(text).(type) {
	case int64, value.Real, []any:
		return v
	case float64:
		if !strings.Contains(text, ".") || !strings.HasSuffix(text, "0") ||
			strings.Contains(text, "e") { // Python never prints 3.10 for a float
			return v
		}
	}
	return text
}

func (m mlflowRun) incoming(sweep string) run.Incoming {
	in := run.Incoming{Sweep: sweep, Key: m.id, Note: m.name, Params: map[string]any{}, Metrics: map[string]any{}, Seconds: math.NaN()}
	in.State, _ = stateOf(m.status)
	in.State = cmp.Or(in.State, run.Lost)
	for moment, milliseconds := range map[*time.Time]int64{&in.Started: m.started, &in.Ended: m.ended} {
		if milliseconds > 0 {
			*moment = time.UnixMilli(milliseconds)
		}
	}
	for name, text := range m.params {
		in.Params[name] = paramValue(text)
	}
	slices.SortStableFunc(m.points, func(a, b mlflowPoint) int {
		return cmp.Or(cmp.Compare(a.Metric, b.Metric), cmp.Compare(a.Step, b.Step), cmp.Compare(a.timestamp, b.timestamp))
	})
	for from := 0; from < len(m.points); {
		to := from + 1
		for to < len(m.points) && m.points[to].Metric == m.points[from].Metric {
			to++
		}
		in.Metrics[m.points[from].Metric] = m.points[to-1].Value
		in.Curve = append(in.Curve, curveOf(m.points[from:to])...)
		from = to
	}
	return in
}

// curveOf returns that of one metric. MLflow gives a value that was logged without a step the step 0:
// one such is only a final value, and several are numbered in turn.
func curveOf(points []mlflowPoint) (curve []run.Checkpoint) {
	stepless := points[0].Step == 0 && points[len(points)-1].Step == 0
	if stepless && len(points) == 1 {
		return nil
	}
	for i, p := range points {
		if stepless {
			p.Step = float64(i)
		}
		curve = append(curve, p.Checkpoint)
	}
	return curve
}

// unclamped undoes the SQL store's way with infinity, which it stores as the largest float.
func unclamped(x float64) float64 {
	if math.Abs(x) == math.MaxFloat64 {
		return math.Inf(int(math.Copysign(1, x)))
	}
	return x
}

func (s *source) mlflow() {
	const live = ` FROM runs r JOIN experiments e USING (experiment_id) WHERE r.lifecycle_stage = ?1 AND e.lifecycle_stage = ?1`
	var experiments int
	s.each(`SELECT count(DISTINCT experiment_id)`+live, "active", []any{&experiments}, func() {})
	var m mlflowRun
	var experiment string
	s.each(
		`SELECT e.name, run_uuid, coalesce(r.name, ''), status, coalesce(start_time, 0), coalesce(end_time, 0)`+live+` ORDER BY `+
			`start_time, run_uuid`,
		"active",
		[]any{&experiment, &m.id, &m.name, &m.status, &m.started, &m.ended},
		func() {
			m.params, m.points = map[string]string{}, nil
			var name, text string
			s.each(`SELECT key, value FROM params WHERE run_uuid = ?`, m.id, []any{&name, &text}, func() { m.params[name] = text })
			var p mlflowPoint
			var isNaN bool
			s.each(`SELECT key, value, step, timestamp, is_nan FROM metrics WHERE run_uuid = ? ORDER BY rowid`, m.id,
				[]any{&p.Metric, &p.Value, &p.Step, &p.timestamp, &isNaN}, func() {
					if p.Value = unclamped(p.Value); isNaN {
						p.Value = math.NaN()
					}
					m.points = append(m.points, p)
				})
			s.fail(s.add(m.incoming(s.sweepName(experiment, experiments-1)), "run "+m.id))
		},
	)
}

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
			fmt.Errorf("%s is a folder, but no mlruns folder of MLflow; if that holds only artifacts, import mlflow.db", r.Path),
		)
	}
	runs := map[string][]meta{}
	for _, experiment := range experiments {
		found, err := metasIn(experiment.folder, "*/meta.yaml")
		if err != nil {
			return err
		}
		if found = slices.DeleteFunc(found, func(m meta) bool { return m.RunID == "" }); len(found) > 0 {
			runs[experiment.Name] = found
		}
	}
	for _, experiment := range experiments {
		for _, run := range runs[experiment.Name] {
			m, err := run.read()
			if err == nil {
				err = r.add(m.incoming(r.sweepName(experiment.Name, len(runs)-1)), "run "+m.id)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (in meta) read() (mlflowRun, error) {
	m := mlflowRun{
		id:      in.RunID,
		name:    in.RunName,
		status:  mlflowStatus[in.Status],
		started: in.Started,
		ended:   in.Ended,
		params:  map[string]string{},
	}
	err := eachFile(filepath.Join(in.folder, "params"), func(name, text string) error {
		m.params[name] = text
		return nil
	})
	return m, cmp.Or(err, eachFile(filepath.Join(in.folder, "metrics"), func(name, text string) error {
		for i, line := range strings.Split(strings.TrimSpace(text), "\n") {
			fields := append(strings.Fields(line), "0", "0", "0") // old versions wrote no step
			timestamp, timeErr := strconv.ParseInt(fields[0], 10, 64)
			x, valueErr := strconv.ParseFloat(fields[1], 64)
			step, stepErr := strconv.ParseInt(fields[2], 10, 64)
			if cmp.Or(timeErr, valueErr, stepErr) != nil || len(fields) < 5 {
				return fmt.Errorf("%s:%d: %q is not a time, a value and a step", filepath.Join(in.folder, "metrics", name), i+1, line)
			}
			m.points = append(m.points, mlflowPoint{run.Checkpoint{Step: float64(step), Metric: name, Value: x}, timestamp})
		}
		return nil
	}))
}

// eachFile visits the files below a folder, which need not exist. A name with a slash lies in a folder of its own.
func eachFile(dir string, visit func(name, text string) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || err == nil && (entry.IsDir() || entry.Name() == ".DS_Store") {
			return nil
		} else if err != nil {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		return visit(name, string(text))
	})
}

var mlrunsFormat = sourceFormat{recognises: func(h head) bool { return h.isFolder }, read: (*reading).mlruns}
