package report

import (
	"slices"

	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/value"
)

var notesColumn = table.Columns(table.Remarks, "notes")

// newTable starts a table with a column for each axis, then the report's own.
// An axis gives way if it has the name of one of those.
func newTable(title string, axes []string, own ...[]table.Column) *table.Table {
	t, rest := &table.Table{Title: title}, slices.Concat(own...)
	for _, axis := range axes {
		column := table.Column{Name: axis, Style: table.Setting}
		if axis == "r" || axis == "nu" {
			column.Style = table.Plain // these define the theory, so they always show
		} else if slices.ContainsFunc(rest, func(c table.Column) bool { return c.Name == axis }) {
			column.Name = "axis_" + axis
		}
		t.Columns = append(t.Columns, column)
	}
	t.Columns = append(t.Columns, rest...)
	return t
}

// meanOf returns a cell's mean, or the reason why it has none.
func meanOf(g *series.Grid, c *series.Cell, metric string) (mean any, standardError float64) {
	x, standardError := g.Mean(c, metric)
	switch {
	case value.Finite(x):
		return x, standardError
	case c.Diverged > 0:
		return table.Absent("diverged"), standardError
	case c.Pending > 0:
		return table.Absent("pending"), standardError
	case c.Failed > 0:
		return table.Absent("failed"), standardError
	}
	return nil, standardError
}

// remarks says what is missing from cells, and what their solvers noted.
func remarks(cells ...*series.Cell) []string {
	notes := series.Missing(cells...)
	if series.AnyDiverged(cells) {
		notes = append(notes, "a point with a diverged run has no mean, since that of the survivors is biased")
	}
	return append(notes, series.Caveats(cells...)...)
}
