package report

import (
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

var notesColumn = table.Columns(table.Remarks, "notes")

// newTable starts a table with a column for each axis, then the report's own.
// An axis gives way if it has the name of one of those.
func newTable(title string, g *series.Grid, axes []string, own ...[]table.Column) *table.Table {
	t := &table.Table{Title: title, Keys: len(axes)}
	rest := slices.Concat(own...)
	for _, axis := range axes {
		column := table.Column{Name: axis, Style: table.Setting}
		if g.Declared.Roles[axis] == solver.RoleExponent {
			column.Style = table.Plain // it defines the theory, so it always shows
		}
		if slices.ContainsFunc(rest, func(c table.Column) bool { return c.Name == axis }) {
			column.Name = "axis_" + axis
		}
		t.Columns = append(t.Columns, column)
	}
	t.Columns = append(t.Columns, rest...)
	return t
}

// meanOf returns a cell's mean, or the reason why it has none.
func meanOf(c *series.Cell, metric names.Field) (mean any, standardError float64) {
	x, standardError := c.Mean(metric)
	switch {
	case value.Finite(x):
		return x, standardError
	case c.Diverged > 0:
		return table.Absent("diverged"), standardError
	case c.Pending > 0:
		return table.Absent("pending"), standardError
	case c.Failed > 0:
		return table.Absent(c.Ending()), standardError
	}
	return nil, standardError
}

// remarks says what is missing from cells, and what their solvers noted.
func remarks(cells ...*series.Cell) []string {
	all := series.Missing(cells...)
	if series.AnyDiverged(cells) {
		all = append(all, notes.NoMean)
	}
	return notes.Texts(append(all, series.Caveats(cells...)...))
}

// either spells the fields of which each row has one.
func either(fields []names.Field) string { return strings.Join(names.Bare(fields...), " or ") }
