package importer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/value"
)

var (
	kindKeys       = []string{"event", "type", "kind", "split", "phase", "stage", "mode", "level", "msg", "message"} // of a log's line
	stampKeys      = []string{"time", "timestamp", "ts", "wall time"}
	statisticWords = []string{"std", "stdev", "sd", "median", "min", "max", "best"}
)

// seeStepless gives up on a table in which such rows are the rule.
func (h *history) seeStepless() error {
	const mostAhead = 10
	if h.stepless++; h.stepless > h.rows+mostAhead {
		return errNoHistory
	}
	return nil
}

// isPlainAmongStepless asks more of a short table, whose rows with no step may be runs that failed.
func (h *history) isPlainAmongStepless() bool {
	const fewestEven, fewestUneven = 3, 5
	return h.longest >= fewestUneven || h.longest >= fewestEven && !h.skips
}

// dealStepless takes a row that has no step. It is a summary, a heading, or a row of the run with its settings.
func (d *dealer) dealStepless(r row) error {
	settings, others := d.splitStepless(r)
	isTableRow := slices.Contains(r.names, d.step) && !slices.Equal(r.names, d.configuration)
	looksLikeStep := isTableRow && d.fillsCurve(others)
	c := d.courseOf(settings)
	switch {
	case looksLikeStep && (isSummary(d.stepOf(r, 0)) || (c == nil || len(settings) == 0) && slices.ContainsFunc(r.values, isSummary)):
		d.notes = append(d.notes, fmt.Sprintf("%s:%s sums up the rows above it, and is left out", d.Path, r.place))
		return nil
	case !isTableRow && len(d.telling(settings)) == 0 && d.isHeading(others):
		d.head(others)
		return nil
	case c == nil && d.interleaved && len(settings) == 0, c != nil && looksLikeStep:
		return fmt.Errorf("%s:%s: the row has no number in %q, but the others are steps of curves; "+
			"give it one or delete it, or if each row is a run, give that column another name with --rename", d.Path, r.place, d.step)
	case c == nil:
		c = d.start(settings)
	}
	d.addStepless(c, others, isTableRow)
	d.follow(c)
	return nil
}

// splitStepless returns the settings that the steps have too, and the other cells but for the line's kind and time.
func (d *dealer) splitStepless(r row) (settings, others map[string]any) {
	others = d.cellsOf(r)
	settings, _ = d.split(r, others)
	maps.DeleteFunc(settings, func(name string, _ any) bool { return d.filled[name] == 0 })
	maps.DeleteFunc(others, func(name string, _ any) bool { return settings[name] != nil || slices.Contains(stampKeys, key(name)) })
	if !d.fillsCurve(others) || d.last == nil {
		maps.DeleteFunc(settings, func(name string, _ any) bool { return d.differs[name] == 0 && slices.Contains(kindKeys, key(name)) })
	}
	if slices.Equal(r.names, d.configuration) {
		others[d.step] = r.values[slices.Index(r.names, d.step)]
	}
	return settings, others
}

func (h *history) fillsCurve(cells map[string]any) bool {
	for name := range cells {
		if h.filled[name] > 0 && !h.isStepLike(name) && h.roleOf(name) == unused {
			return true
		}
	}
	return false
}

// isResult reports whether a cell is surely one. A configuration may well have a loss, such as "mse".
func (h *history) isResult(name string, v any) bool {
	_, numeric := value.Float(v)
	return numeric && h.isNamedMetric(name)
}

func isSummary(v any) bool {
	text, _ := v.(string)
	return dataset.IsSummaryLabel(text) || slices.Contains(statisticWords, key(text))
}

// courseOf returns the run that has some settings, or else the run above if nothing speaks against that.
func (d *dealer) courseOf(settings map[string]any) *course {
	if c := d.courses[d.nameOf(settings)]; c != nil {
		return c
	}
	if d.last == nil || d.interleaved || d.isUnused || d.contradict(d.last.settings, settings) {
		return nil
	}
	return d.last
}

// addStepless puts results at the run's last step. What a log says of a run before its first step are parameters.
func (d *dealer) addStepless(c *course, cells map[string]any, isTableRow bool) {
	var results row
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		v := cells[name]
		text, isText := v.(string)
		switch role := d.roleOf(name); {
		case isSameCell(v, c.settings[name]):
		case isText && d.tellsEnding(name, text), role == duration, role == end:
			c.ending[name] = v
		case len(c.steps) == 0 && !isTableRow && !d.isResult(name, v):
			c.ahead[name] = v
		default:
			results.add(name, v)
		}
	}
	if len(c.steps) == 0 {
		c.early = append(c.early, results)
		return
	}
	c.steps = append(c.steps, c.steps[len(c.steps)-1])
	c.rows = append(c.rows, results)
}

// closeWithoutSteps settles what was said of a run whose steps never came. Where no metrics are named, its numbers are results.
func (h *history) closeWithoutSteps(c *course) {
	var results row
	for _, name := range slices.Sorted(maps.Keys(c.ahead)) {
		if _, isText := c.ahead[name].(string); isText || len(h.Metrics) > 0 {
			c.settings[name] = c.ahead[name]
		} else {
			results.add(name, c.ahead[name])
		}
	}
	c.early = append(c.early, results)
}
