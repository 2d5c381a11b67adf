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
		r.notes = append(r.notes, fmt.Sprintf("the rows are read as curves along %q, as their step; "+
			"if each is a run, give that column another name with --rename", h.step))
	}
	return h.addRuns(rows, run.Incoming{Params: beside})
}

// A course is the rows of one run.
type course struct {
	settings map[string]any
	had      map[string]any // the last cell of each column
	ahead    map[string]any // from lines of its own before its first step
	ending   map[string]any // its state, error and times, where they are no settings
	early    []row          // results that came before any step
	steps    []any
	rows     []row // with the metrics alone
}

// startsAgain reports whether a row is the first of another run with the same settings. One that goes back less far is a rollback,
// and Keras counts from 0 again when a training goes on.
func (h *history) startsAgain(c *course, step any, cells map[string]any) bool {
	if len(c.steps) == 0 {
		return h.hasError(c.ending)
	}
	isBackAtStart := step == c.steps[0] && step != c.steps[len(c.steps)-1]
	return isBackAtStart && h.contradict(c.had, cells) && !h.isLaterEpoch(c.had, cells) && !h.isKeras
}

// A dealer gives each row of a history to its run.
type dealer struct {
	*history
	known   run.Incoming // from elsewhere, of every run
	dealt   int          // rows that have a step
	open    []*course
	courses map[string]*course // the latest with each name
	last    *course
	headings
}

func (h *history) addRuns(rows eachRow, known run.Incoming) error {
	if err := h.checkSettings(); err != nil {
		return err
	}
	h.edits.step = h.edits.name(h.step)
	d := &dealer{history: h, known: known, courses: map[string]*course{}}
	if err := rows(d.deal); err != nil {
		return err
	}
	d.dropUnusedHeading()
	return d.finishOpen()
}

func (d *dealer) deal(r row) error {
	step := d.stepOf(r, d.dealt)
	if _, numeric := value.Float(step); !numeric {
		return d.dealStepless(r)
	}
	d.dealt++
	cells := d.cellsOf(r)
	settings, metrics := d.split(r, cells)
	c := d.courses[d.nameOf(settings)]
	if c == nil || d.startsAgain(c, step, cells) {
		if !d.interleaved && d.stepless == 0 { // no later row can belong to an earlier run
			if err := d.finishOpen(); err != nil {
				return err
			}
		}
		c = d.start(settings)
	}
	if len(c.steps) == 0 {
		maps.Copy(c.settings, c.ahead)
		maps.Copy(c.settings, settings)
		c.ahead = nil
	}
	maps.Copy(c.had, cells)
	c.steps = append(c.steps, step)
	c.rows = append(c.rows, d.withoutEnding(c, metrics))
	d.follow(c)
	return nil
}

func (d *dealer) start(settings map[string]any) *course {
	c := &course{settings: d.withHeading(settings), had: map[string]any{}, ahead: map[string]any{}, ending: map[string]any{}}
	d.courses[d.nameOf(settings)] = c
	d.open = append(d.open, c)
	return c
}

func (d *dealer) nameOf(settings map[string]any) string {
	return value.JSON([]any{d.heading, d.telling(settings)})
}

// telling returns the settings but those that all steps share.
func (h *history) telling(settings map[string]any) map[string]any {
	telling := maps.Clone(settings)
	maps.DeleteFunc(telling, func(name string, v any) bool { return h.differs[name] == 0 && isSameCell(v, h.first[name]) })
	return telling
}

func (d *dealer) finishOpen() error {
	for _, c := range d.open {
		in := d.known
		d.closeWithoutSteps(c)
		d.takeEnding(c, &in)
		if err := d.addCourse(c, in); err != nil {
			return err
		}
	}
	d.open = nil
	clear(d.courses)
	return nil
}

// roleOf leaves a run's id among its parameters, since it may be all that tells the runs apart.
func (h *history) roleOf(name string) role {
	if usual := usualRoles[key(h.edits.name(name))]; usual != identifier && !h.isNamedMetric(name) {
		return usual
	}
	return unused
}

// withoutEnding returns a row's metrics, and keeps any state or error among them.
func (h *history) withoutEnding(c *course, metrics row) (rest row) {
	for i, name := range metrics.names {
		if text, isText := metrics.values[i].(string); isText && h.tellsEnding(name, text) {
			c.ending[name] = text
		} else {
			rest.add(name, metrics.values[i])
		}
	}
	return rest
}

func (h *history) hasError(cells map[string]any) bool {
	for name, v := range cells {
		if h.roleOf(name) == failure && v != "" {
			return true
		}
	}
	return false
}

func (h *history) tellsEnding(name, text string) bool {
	_, isState := stateOf(text)
	return h.roleOf(name) == failure || h.roleOf(name) == state && isState
}

// takeEnding gives a run its state, error and times. A cell that only has such a name, as "duration: 10ep" has, stays a parameter.
func (h *history) takeEnding(c *course, in *run.Incoming) {
	for _, cells := range []map[string]any{c.settings, c.ending} {
		for _, name := range slices.Sorted(maps.Keys(cells)) {
			own := column{role: h.roleOf(name)}
			if changed := *in; own.role != unused && own.put(&changed, cells[name], false) == nil {
				*in = changed
				delete(cells, name)
			}
		}
	}
	if in.Error != "" && (in.State == "" || in.State == run.Running) {
		in.State = run.Failed
	}
}

func (h *history) split(r row, cells map[string]any) (settings map[string]any, metrics row) {
	settings = h.settingsAmong(cells)
	for i, name := range r.names {
		switch {
		case settings[name] != nil && r.text != nil:
			settings[name] = h.settingIn(r, i)
		case settings[name] == nil && cells[name] != nil:
			metrics.add(name, cells[name])
		}
	}
	return settings, metrics
}

func (r *reading) addCourse(c *course, in run.Incoming) error {
	in.Params = maps.Collect(maps.All(in.Params))
	maps.Copy(in.Params, c.settings)
	return r.addGathered(in, func(record func(map[string]any)) error {
		for _, metrics := range c.early {
			record(metrics.into(map[string]any{}))
		}
		for i, metrics := range c.rows {
			record(metrics.into(map[string]any{"step": c.steps[i]}))
		}
		return nil
	})
}

func (r row) into(object map[string]any) map[string]any {
	for i, name := range r.names {
		object[name] = r.values[i]
	}
	return object
}

func (r *row) add(name string, v any) {
	r.names = append(r.names, name)
	r.values = append(r.values, v)
}
