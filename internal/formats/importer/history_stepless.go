package importer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/value"
)

// fewestAmongStepless is how many steps a run must have, for a table in which some rows have none to be a history.
const fewestAmongStepless = 3

// seeStepless gives up on a table in which such rows are the rule.
func (h *history) seeStepless() error {
	const mostAhead = 10
	if h.stepless++; h.stepless > h.rows+mostAhead {
		return errNoHistory
	}
	return nil
}

// A looseRow has no step. It is a total, the parameters of the run below it, or results of the run above it.
type looseRow struct {
	place    string
	settings map[string]any // those that the steps have too
	others   map[string]any
}

func (d *dealer) dealStepless(r row) error {
	cells := d.cellsOf(r)
	settings, _ := d.split(r, cells)
	maps.DeleteFunc(settings, func(name string, _ any) bool { return d.filled[name] == 0 })
	others := maps.Clone(cells)
	maps.DeleteFunc(others, func(name string, _ any) bool { return settings[name] != nil })
	loose := &looseRow{r.place, settings, others}

	fillsCurve := slices.ContainsFunc(slices.Collect(maps.Keys(others)), func(name string) bool { return d.filled[name] > 0 })
	looksLikeStep := fillsCurve && slices.Contains(r.names, d.step)
	isRunsOwn := len(settings) > 0 && d.bySettings[d.nameOf(settings)] != nil
	isLabelled := isSummaryLabel(d.stepOf(r, 0)) || !isRunsOwn && slices.ContainsFunc(r.values, isSummaryLabel)
	switch {
	case looksLikeStep && isLabelled:
		d.notes = append(d.notes, fmt.Sprintf("%s:%s sums up the rows above it, and is left out", d.Path, r.place))
		return nil
	case looksLikeStep:
		return d.refuse(loose)
	case d.last == nil:
		d.isHeaded = true
		return d.head(loose)
	}
	err := d.settleAsResult()
	d.waiting = loose
	return err
}

func isSummaryLabel(v any) bool {
	text, _ := v.(string)
	return dataset.IsSummaryLabel(text)
}

func (d *dealer) refuse(loose *looseRow) error {
	return fmt.Errorf("%s:%s: the row has no number in %q, but the others are steps of curves; "+
		"give it one or delete it, or if each row is a run, give that column another name with --rename", d.Path, loose.place, d.step)
}

// settleBefore places the waiting row, given the step of the next.
func (d *dealer) settleBefore(step any) error {
	if d.waiting == nil || !d.isHeaded || value.Compare(step, d.last.lastStep) > 0 {
		return d.settleAsResult()
	}
	loose := d.waiting
	d.waiting = nil
	d.heading = nil
	return d.head(loose)
}

func (d *dealer) head(loose *looseRow) error {
	if len(d.Metrics) > 0 && slices.ContainsFunc(slices.Collect(maps.Keys(loose.others)), d.wants) {
		return d.refuse(loose)
	}
	d.heading = d.withHeading(loose.others)
	return nil
}

func (d *dealer) withHeading(settings map[string]any) map[string]any {
	if d.heading == nil {
		return settings
	}
	all := maps.Clone(d.heading)
	maps.Copy(all, settings)
	return all
}

func (d *dealer) settleAsResult() error {
	loose := d.waiting
	if loose == nil {
		return nil
	}
	d.waiting = nil
	c := d.last
	if d.interleaved {
		c = d.bySettings[d.nameOf(loose.settings)]
	}
	if c == nil || d.contradict(c.settings, loose.settings) || d.contradict(c.settings, loose.others) {
		return d.refuse(loose)
	}
	var results row
	for _, name := range slices.Sorted(maps.Keys(loose.others)) {
		if c.settings[name] == nil {
			results.names = append(results.names, name)
			results.values = append(results.values, loose.others[name])
		}
	}
	c.steps = append(c.steps, nil)
	c.rows = append(c.rows, results)
	return nil
}
