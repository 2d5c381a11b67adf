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
	place    string // of the first
	settings map[string]any
	had      map[string]any // the last cell of each column
	lastStep any
	steps    []any // nil for a row that has none
	rows     []row // with the metrics alone
}

// startsAgain reports whether a row is the first of another run with the same settings. One that goes back less far is a rollback,
// and Keras counts from 0 again when a training goes on.
func (h *history) startsAgain(c *course, step any, cells map[string]any) bool {
	isBackAtStart := step == c.steps[0] && step != c.lastStep
	return isBackAtStart && h.contradict(c.had, cells) && !h.isLaterEpoch(c.had, cells) && !h.isKeras
}

// A dealer gives each row of a history to its run.
type dealer struct {
	*history
	known      run.Incoming // from elsewhere, of every run
	dealt      int          // rows that have a step
	open       []*course
	bySettings map[string]*course
	last       *course

	isHeaded bool           // the table starts with a line of parameters
	heading  map[string]any // the latest of them
	waiting  *looseRow      // until the next row tells whether it is one
}

func (h *history) addRuns(rows eachRow, known run.Incoming) error {
	if err := h.checkSettings(); err != nil {
		return err
	}
	d := &dealer{history: h, known: known, bySettings: map[string]*course{}}
	if err := rows(d.deal); err != nil {
		return err
	}
	if err := d.settleAsResult(); err != nil {
		return err
	}
	return d.finishOpen()
}

func (d *dealer) deal(r row) error {
	step := d.stepOf(r, d.dealt)
	if _, numeric := value.Float(step); !numeric {
		return d.dealStepless(r)
	}
	if err := d.settleBefore(step); err != nil {
		return err
	}
	d.dealt++
	cells := d.cellsOf(r)
	settings, metrics := d.split(r, cells)
	name := d.nameOf(settings)
	c := d.bySettings[name]
	if c == nil || d.startsAgain(c, step, cells) {
		if !d.interleaved {
			if err := d.finishOpen(); err != nil {
				return err
			}
		}
		c = &course{place: r.place, settings: d.withHeading(settings), had: map[string]any{}}
		d.bySettings[name] = c
		d.open = append(d.open, c)
	}
	maps.Copy(c.had, cells)
	c.lastStep = step
	c.steps = append(c.steps, step)
	c.rows = append(c.rows, metrics)
	d.last = c
	return nil
}

func (d *dealer) nameOf(settings map[string]any) string { return value.JSON(d.withHeading(settings)) }

func (d *dealer) finishOpen() error {
	for _, c := range d.open {
		in := d.known
		if err := d.takeOwnColumns(c, &in); err != nil {
			return err
		}
		if err := d.addCourse(c, in); err != nil {
			return err
		}
	}
	d.open = nil
	clear(d.bySettings)
	return nil
}

// takeOwnColumns moves a run's id, state, error and times out of its settings, as in a table with a row for each run.
func (h *history) takeOwnColumns(c *course, in *run.Incoming) error {
	for _, name := range slices.Sorted(maps.Keys(c.settings)) {
		own := column{role: usualRoles[key(h.edits.name(name))]}
		if own.role == unused {
			continue
		}
		if err := own.put(in, c.settings[name], false); err != nil {
			return fmt.Errorf("%s:%s: column %q has %.60s, %w", h.Path, c.place, name, value.JSON(c.settings[name]), err)
		}
		delete(c.settings, name)
	}
	if in.State == "" && in.Error != "" {
		in.State = run.Failed
	}
	return nil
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
			report := map[string]any{}
			if c.steps[i] != nil {
				report["step"] = c.steps[i]
			}
			for k, name := range metrics.names {
				report[name] = metrics.values[k]
			}
			record(report)
		}
		return nil
	})
}
