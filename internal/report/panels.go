package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/series"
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
	var pairs []string
	for _, axis := range axes {
		if v := g.Coord(c, axis); v != nil {
			pairs = append(pairs, label(axis)+" = "+spell(g, axis, v))
		}
	}
	return strings.Join(pairs, ", ")
}

// spell writes a value for people, with every digit if two of its axis would otherwise read the same.
func spell(g *series.Grid, axis string, v any) string {
	if _, isFraction := v.(float64); isFraction && g.Crowded(axis) {
		return value.JSON(v)
	}
	return table.Spell(v)
}

func spellKey(g *series.Grid, c *series.Cell, axes []string) string {
	var texts []string
	for _, axis := range axes {
		texts = append(texts, spell(g, axis, g.Coord(c, axis)))
	}
	return strings.Join(texts, ", ")
}

// A board deals groups of cells onto a figure: some axes choose the panel, and others the colour.
type board struct {
	*figure.Figure
	grid              *series.Grid
	panelBy, colourBy []string
	ramp              *ruler // nil unless the colours are a scale
	panels, colours   map[string]int
	x, y              figure.Axis // of the panels that are being filled, if they are not the figure's
}

// newBoard follows the user's choice of colours or panels, if there is one, and leaves the other axes to the other means.
func newBoard(g *series.Grid, f *figure.Figure, panelBy, colourBy []string) *board {
	all := slices.Concat(panelBy, colourBy)
	if chosen := g.Sweep.Settings.WithZipped(g.ColourBy...); len(chosen) > 0 {
		panelBy = series.Without(all, chosen...)
		colourBy = series.Without(all, panelBy...)
	} else if chosen := g.Sweep.Settings.WithZipped(g.PanelBy...); len(chosen) > 0 {
		colourBy = series.Without(all, chosen...)
		panelBy = series.Without(all, colourBy...)
	}
	b := &board{
		Figure:   f,
		grid:     g,
		panelBy:  g.Varying(panelBy),
		colourBy: g.Varying(colourBy),
		panels:   map[string]int{},
		colours:  map[string]int{},
	}
	b.chooseRamp()
	return b
}

// chooseRamp takes a colour scale for a numeric axis, if there are more curves than colours and that axis tells them apart.
func (b *board) chooseRamp() {
	groups := len(b.grid.Group(b.grid.Cells, b.colourBy))
	for _, axis := range slices.Concat(b.grid.ColourBy, b.colourBy) {
		if groups <= figure.Colours || !slices.Contains(b.colourBy, axis) {
			continue
		}
		isDrawn := slices.Contains(sampledAxes(b.grid), axis) || b.grid.Sweep.Settings.Outside
		if r := newRuler(b.grid, axis); r.Names == nil && (isDrawn || len(b.grid.Group(b.grid.Cells, []string{axis})) == groups) {
			b.ramp, b.Ramp = &r, r.Axis
			return
		}
	}
}

// colourAxes chooses which of the axes that part groups to show as colours: all if the groups
// are few, and else the last that has few values.
func colourAxes(g *series.Grid, axes []string) []string {
	axes = g.Varying(axes)
	groups := len(g.Group(g.Cells, axes))
	if groups <= 3 || len(axes) == 1 && groups <= 3*figure.Colours || g.Sweep.Settings.Outside {
		return axes
	}
	if drawn := series.Without(axes, series.Without(axes, sampledAxes(g)...)...); len(drawn) > 0 {
		return drawn
	}
	for _, axis := range slices.Backward(axes) {
		if together := g.Sweep.Settings.WithZipped(axis); len(g.Group(g.Cells, together)) <= figure.Colours {
			return series.Without(axes, series.Without(axes, together...)...)
		}
	}
	for _, axis := range slices.Backward(axes) {
		if newRuler(g, axis).Names == nil {
			return series.Without(axes, series.Without(axes, g.Sweep.Settings.WithZipped(axis)...)...)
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
		b.panels[key] = len(b.Panels)
		b.Panels = append(b.Panels, figure.Panel{Title: describe(b.grid, c, b.panelBy), X: b.x, Y: b.y})
	}
	return &b.Panels[b.panels[key]]
}

// add draws series for the group of a cell, in its panel and colour. The first stands in the legend.
func (b *board) add(c *series.Cell, all ...figure.Series) {
	name := describe(b.grid, c, b.colourBy)
	panel := b.panel(c)
	if _, known := b.colours[name]; !known {
		b.colours[name] = len(b.colours)
	}
	if b.ramp == nil {
		all[0].Name = name
	}
	for _, s := range all {
		if s.Colour != figure.Ink && b.ramp != nil {
			s.Level = new(b.ramp.place(c))
		} else if s.Colour != figure.Ink {
			s.Colour = b.colours[name]
		}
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

// noteExponent adds to the title of a cell's panel, in the order of the legend.
func (b *board) noteExponent(c *series.Cell, exponent float64) {
	p := b.panel(c)
	if math.IsNaN(exponent) || len(b.colours) > 4 {
		return
	}
	if strings.Contains(p.Title, "exponent ") {
		p.Title += ","
	} else {
		p.Title = strings.TrimPrefix(p.Title+", exponent", ", ")
	}
	p.Title += strings.Replace(fmt.Sprintf(" %.3f", exponent), "-", "−", 1)
}
