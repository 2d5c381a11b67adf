package importer

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/formats/tracker"
	"github.com/sweep/sweep/internal/run"
)

// trackerFormat is a log of TensorBoard or W&B, or a folder with some at any depth.
var trackerFormat = sourceFormat{
	recognises: func(h head) bool { return len(logsAt(h.path)) > 0 && !isMLruns(h.path) },
	read:       (*reading).trackers,
}

func logsAt(path string) []string {
	paths := tracker.In(path)
	if log, _ := tracker.Open(path); log != nil {
		paths = []string{path}
	}
	return slices.DeleteFunc(paths, func(path string) bool { _, name := tracker.Open(path); return name == "mlflow" })
}

func (r *reading) trackers() error {
	paths := logsAt(r.Path)
	isWandB := func(path string) bool { return filepath.Ext(path) == ".wandb" }
	if slices.ContainsFunc(paths, isWandB) { // it may have copies of TensorBoard's logs among its files
		paths = slices.DeleteFunc(paths, func(path string) bool { return !isWandB(path) })
	}

	// A run that was resumed has several files.
	byRun := map[string][]string{}
	for _, path := range paths {
		name, _ := tracker.EventsRun(path)
		if isWandB(path) {
			name = filepath.Base(path)
		}
		byRun[name] = append(byRun[name], path)
	}
	for _, name := range slices.Sorted(maps.Keys(byRun)) {
		if err := r.trackedRun(name, byRun[name], len(byRun) > 1); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) trackedRun(name string, paths []string, several bool) error {
	in := run.Incoming{Params: map[string]any{}}
	var reports []tracker.Report
	for _, path := range paths {
		log, kind := tracker.Open(path)
		if err := log.Read(func(report tracker.Report) { reports = append(reports, report) }); err != nil {
			return err
		}
		maps.Copy(in.Params, log.Params)
		in.Key = cmp.Or(log.ID, in.Key, filepath.Base(path))
		in.Note = strings.TrimSpace(log.Name + "\n" + log.Note)
		in.Tags = log.Tags
		in.Started = cmp.Or(in.Started, log.Started)
		if kind == "wandb" {
			in.Sweep = cmp.Or(r.Name, log.Project)
			switch {
			case log.Failed:
				in.State = run.Failed
			case log.Ended:
				in.State = run.Done
			default:
				in.State = run.Running
			}
		}
	}
	if len(reports) == 0 && len(in.Params) == 0 {
		r.skipped++
		return nil
	}
	if in.State == "" {
		slices.SortStableFunc(reports, func(a, b tracker.Report) int { return a.Time.Compare(b.Time) })
		if relative, err := filepath.Rel(r.Path, name); err == nil && several {
			in.Note = filepath.ToSlash(relative)
		}
	}
	if len(in.Params) == 0 && several { // nothing says that such runs are repeats of each other
		in.Params["run"] = cmp.Or(in.Note, in.Key)
	}
	for _, report := range reports {
		if report.Time.After(in.Ended) && report.Time.After(in.Started) {
			in.Ended = report.Time
		}
	}
	return r.addGathered(in, func(record func(map[string]any)) error {
		for _, report := range reports {
			record(report.Object())
		}
		return nil
	})
}
