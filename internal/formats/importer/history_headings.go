package importer

import (
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/value"
)

// headings follows the lines of configuration in a log that starts with one. Each gives the parameters of the steps below it.
type headings struct {
	columns  []string // of those above the first step
	heading  map[string]any
	previous map[string]any // the last that had rows
	isUnused bool           // no row has come below it yet
}

func (d *dealer) isHeading(cells map[string]any) bool {
	names := slices.Collect(maps.Keys(cells))
	names = slices.DeleteFunc(names, func(name string) bool { return d.roleOf(name) != unused })
	isResult := func(name string) bool { return d.isResult(name, cells[name]) }
	if len(names) == 0 || slices.ContainsFunc(names, isResult) || d.hasError(cells) {
		return false
	}
	isNew := func(name string) bool { return !slices.Contains(d.columns, name) }
	changes := func(name string) bool {
		return d.filled[name] == 0 && d.heading[name] != nil && !isSameCell(d.heading[name], cells[name])
	}
	return d.last == nil || d.isUnused || !slices.ContainsFunc(names, isNew) || slices.ContainsFunc(names, changes)
}

func (d *dealer) head(cells map[string]any) {
	if d.last == nil {
		d.columns = slices.AppendSeq(d.columns, maps.Keys(cells))
	}
	if !d.isUnused || d.contradict(d.heading, cells) {
		d.dropUnusedHeading()
		d.heading = nil
	}
	d.heading = d.withHeading(cells)
	d.isUnused = true
}

// dropUnusedHeading counts a run that ended before its first step. A heading that only repeats the last is none.
func (d *dealer) dropUnusedHeading() {
	if d.isUnused && value.JSON(d.heading) != value.JSON(d.previous) {
		d.skipped++
	}
}

func (d *dealer) follow(c *course) {
	d.last = c
	d.previous = d.heading
	d.isUnused = false
}

func (h *headings) withHeading(settings map[string]any) map[string]any {
	all := map[string]any{}
	maps.Copy(all, h.heading)
	maps.Copy(all, settings)
	return all
}
