package importer

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

const trainerState = "trainer_state.json"

// trainerFormat is Hugging Face's trainer_state.json.
var trainerFormat = sourceFormat{
	recognises: func(h head) bool { return h.extension == ".json" && strings.Contains(h.start, `"log_history"`) },
	read:       func(r *reading) error { return r.trainerState(r.Path, run.Incoming{}) },
}

func (r *reading) trainerState(path string, in run.Incoming) error {
	return r.addGathered(in, func(record func(map[string]any)) error { return program.ReadJSONFile(path, record) })
}

// settingsBeside names the file of a run's settings that Lightning and Ultralytics write beside its history.
var settingsBeside = map[string]string{"metrics.csv": "hparams.yaml", "results.csv": "args.yaml"}

// trainersFormat is a folder with such files at any depth.
var trainersFormat = sourceFormat{
	recognises: func(h head) bool { return h.isFolder && !isMLruns(h.path) && len(trainerLogs(h.path)) > 0 },
	read:       (*reading).trainers,
}

// trainerLogs returns the file of each run, by its folder. Of the checkpoints of one run, the last holds all that the others do.
func trainerLogs(dir string) map[string]string {
	logs := map[string]string{}
	steps := map[string]float64{}
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, _ fs.DirEntry, _ error) error {
		folder, name := filepath.Dir(path), filepath.Base(path)
		if name != trainerState && settingsBeside[name] == "" {
			return nil
		}
		number, isCheckpoint := strings.CutPrefix(filepath.Base(folder), "checkpoint-")
		step, err := strconv.ParseFloat(number, 64)
		if isCheckpoint && err == nil {
			folder = filepath.Dir(folder)
		} else {
			step = math.Inf(1) // the run's own file comes after all its checkpoints
		}
		if step >= steps[folder] {
			logs[folder] = path
			steps[folder] = step
		}
		return nil
	})
	return logs
}

func (r *reading) trainers() error {
	logs := trainerLogs(r.Path)
	for _, folder := range slices.Sorted(maps.Keys(logs)) {
		path := logs[folder]
		params := r.settingsOf(path)
		name, _ := filepath.Rel(r.Path, folder)
		in := run.Incoming{Params: params, Note: filepath.ToSlash(name)}
		if len(params) == 0 && len(logs) > 1 { // nothing says that such runs are repeats of each other
			params["run"] = in.Note
		}
		var err error
		if filepath.Base(path) == trainerState {
			err = r.trainerState(path, in)
		} else {
			err = r.trainerHistory(path, in)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) trainerHistory(path string, in run.Incoming) error {
	rows := r.textRows(path)
	h := r.historyOf(rows)
	if h == nil {
		return fmt.Errorf("%s has no row for each epoch or step; import it by itself", path)
	}
	return h.addRuns(rows, in)
}

// settingsOf returns those that lie beside a history, if any do.
func (r *reading) settingsOf(history string) map[string]any {
	params := map[string]any{}
	name := settingsBeside[filepath.Base(history)]
	if name == "" {
		return params
	}
	path := filepath.Join(filepath.Dir(history), name)
	text, err := os.ReadFile(path)
	if err != nil {
		return params
	}
	var settings map[string]any
	if err := yaml.Unmarshal(text, &settings); err != nil {
		r.notes = append(r.notes, fmt.Sprintf("the run has no parameters, since %s cannot be read: %v", path, err))
		return params
	}
	var flat row
	flat.addObject("", settings)
	for i, name := range flat.names {
		if flat.values[i] != nil {
			params[name] = value.Plain(flat.values[i])
		}
	}
	return params
}
