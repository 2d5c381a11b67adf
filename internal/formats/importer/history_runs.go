package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// tableOrHistory reads a history as curves, and any other table as runs.
func (r *reading) tableOrHistory(rows eachRow, beside map[string]any) error {
	h := r.historyOf(rows)
	if h == nil {
		return r.table(rows)
	}
	// Optimisers number their trials so.
	isLeftOut := func(name string) bool { return h.varies[name] > 0 && !h.isStepLike(name) && !r.wants(name) }
	if strings.HasPrefix(key(h.step), "iter") && h.stretches == 1 && slices.ContainsFunc(slices.Collect(maps.Keys(h.first)), isLeftOut) {
		return fmt.Errorf("%s: each row may be a step of one run, or a run of its own; "+
			"leave out --metrics for the first, or give --rename %s=trial", r.Path, h.step)
	}
	if h.step == "" {
		r.notes = append(r.notes, "the rows are read as the epochs of one run; if each is a run, add a column that tells them apart")
	} else {
		r.notes = append(r.notes,
			fmt.Sprintf("the rows are read as curves along %q; if each is a run, give that column another name with --rename", h.step))
	}
	return h.addRuns(rows, run.Incoming{Params: beside})
}

// A course is the rows of one run.
type course struct {
	settings map[string]any
	had      map[string]any // the last cell of each column
	steps    []any
	rows     []row // with the metrics alone
}

// startsAgain reports whether a row is the first of another run with the same settings. One that goes back less far is a rollback,
// and Keras counts from 0 again when a training goes on.
func (h *history) startsAgain(c *course, step any, cells map[string]any) bool {
	isBackAtStart := step == c.steps[0] && step != c.steps[len(c.steps)-1]
	return isBackAtStart && h.contradict(c.had, cells) && !h.isLaterEpoch(c.had, cells) && !h.isKeras
}

// addRuns adds those of a history, each with what is known from elsewhere.
func (h *history) addRuns(rows eachRow, known run.Incoming) error {
	if err := h.checkSettings(); err != nil {
		return err
	}
	var open []*course
	bySettings := map[string]*course{}
	finish := func() error {
		for _, c := range open {
			if err := h.addCourse(c, known); err != nil {
				return err
			}
		}
		open = nil
		clear(bySettings)
		return nil
	}

	before := 0
	err := rows(func(r row) error {
		step := h.stepOf(r, before)
		before++
		cells := h.cellsOf(r)
		settings, metrics := h.split(r, cells)
		name := value.JSON(settings)
		c := bySettings[name]
		if c == nil || h.startsAgain(c, step, cells) {
			if !h.interleaved {
				if err := finish(); err != nil {
					return err
				}
			}
			c = &course{settings: settings, had: map[string]any{}}
			bySettings[name] = c
			open = append(open, c)
		}
		maps.Copy(c.had, cells)
		c.steps = append(c.steps, step)
		c.rows = append(c.rows, metrics)
		return nil
	})
	if err != nil {
		return err
	}
	return finish()
}

func (h *history) split(r row, cells map[string]any) (settings map[string]any, metrics row) {
	settings = h.settingsAmong(cells)
	for i, name := range r.names {
		switch {
		case settings[name] != nil && r.text != nil:
			settings[name] = h.settingIn(r, i)
		case settings[name] == nil && cells[name] != nil:
			metrics.names = append(metrics.names, name)
			metrics.values = append(metrics.values, cells[name])
		}
	}
	return settings, metrics
}

func (r *reading) addCourse(c *course, in run.Incoming) error {
	in.Params = maps.Collect(maps.All(in.Params))
	maps.Copy(in.Params, c.settings)
	return r.addGathered(in, func(record func(map[string]any)) error {
		for i, metrics := range c.rows {
			report := map[string]any{"step": c.steps[i]}
			for k, name := range metrics.names {
				report[name] = metrics.values[k]
			}
			record(report)
		}
		return nil
	})
}
