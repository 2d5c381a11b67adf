package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/figure"
	"github.com/sweep/sweep/internal/names"
	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

var symbols = map[string]string{
	"nu": "ν", "gamma": "γ", "eta": "η", "epsilon": "ε", "excess_risk": "excess risk", "last_risk": "risk of the last iterate",
}

// label spells names for a figure.
func label(all ...string) string {
	return table.Printable(strings.Join(labels(all), ", "), "")
}

func fieldLabel(fields ...names.Field) string { return label(names.Bare(fields...)...) }

func labels(all []string) (spelt []string) {
	for _, name := range all {
		spelt = append(spelt, cmp.Or(symbols[name], name))
	}
	return spelt
}

// describe spells a cell's place on some axes.
func describe(g *series.Grid, c *series.Cell, axes []string) string {
	return table.Pairs(labels(axes), g.Key(c, axes))
}

func spellKey(key []any) string {
	var texts []string
	for _, v := range key {
		texts = append(texts, table.Spell(v))
	}
	return strings.Join(texts, ", ")
}

// A board deals groups of cells onto a figure: some axes choose the panel, and others the colour.
type board struct {
	*figure.Figure
	grid              *series.Grid
	panelBy, colourBy []string
	panels, colours   map[string]int
	x, y              figure.Axis // of the panels that are being filled, if they are not the figure's
}

func newBoard(g *series.Grid, f *figure.Figure, panelBy, colourBy []string) *board {
	return &board{Figure: f, grid: g, panelBy: g.Varying(panelBy), colourBy: g.Varying(colourBy), panels: map[string]int{}, colours: map[string]int{}}
}

// colourAxes chooses which of the axes that part groups to show as colours: all if the groups
// are few, and else the last that has few values.
func colourAxes(g *series.Grid, axes []string) []string {
	axes = g.Varying(axes)
	if groups := len(g.Group(g.Cells, axes)); groups <= 3 || len(axes) == 1 && groups <= 2*figure.Colours {
		return axes
	}
	for _, axis := range slices.Backward(axes) {
		if together := g.Sweep.Settings.WithZipped(axis); len(g.Group(g.Cells, together)) <= figure.Colours {
			return series.Without(axes, series.Without(axes, together...)...)
		}
	}
	return nil
}

// autoBoard is a board with colourAxes in colour, and the rest as panels.
func autoBoard(g *series.Grid, f *figure.Figure, axes []string) *board {
	colourBy := colourAxes(g, axes)
	return newBoard(g, f, series.Without(axes, colourBy...), colourBy)
}

func (b *board) panel(c *series.Cell) *figure.Panel {
	key := value.JSON(append(b.grid.Key(c, b.panelBy), b.x.Label, b.y.Label))
	if _, known := b.panels[key]; !known {
		b.panels[key], b.Panels = len(b.Panels), append(b.Panels, figure.Panel{Title: describe(b.grid, c, b.panelBy), X: b.x, Y: b.y})
	}
	return &b.Panels[b.panels[key]]
}

// add draws series for the group of a cell, in its panel and colour. The first stands in the legend.
func (b *board) add(c *series.Cell, all ...figure.Series) {
	name, panel := describe(b.grid, c, b.colourBy), b.panel(c)
	if _, known := b.colours[name]; !known {
		b.colours[name] = len(b.colours)
	}
	all[0].Name = name
	for _, s := range all {
		s.Colour = b.colours[name]
		panel.Series = append(panel.Series, s)
	}
}

// mainAxis returns the axis to draw against when the user names none: the size of the problem, or else the effort, if that varies.
func mainAxis(g *series.Grid) string {
	varying := g.Varying(g.Axes)
	for _, name := range g.Declared.With(solver.RoleSize, solver.RoleEffort) {
		if slices.Contains(varying, name) {
			return name
		}
	}
	if len(varying) == 0 {
		return ""
	}
	return varying[len(varying)-1]
}
