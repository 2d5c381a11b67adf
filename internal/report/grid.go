package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// mostPivotColumns keeps a sparse pivot from growing with the square of the sweep.
const mostPivotColumns = 200

// A pivot has some axes down the side and some across the top. The others part it into blocks.
type pivot struct {
	*series.Grid
	metrics            []names.Field
	blocks, rows, cols []string
}

var (
	rowsOption  = settings.Option{Name: "rows", Takes: settings.Axes, Doc: "the `AXES` down the side"}
	colsOption  = settings.Option{Name: "cols", Takes: settings.Axis, Doc: "the `AXIS` across the top"}
	linesOption = settings.Option{Name: "lines", Takes: settings.Switch, Doc: "plot a line for each column, not a heat map"}
)

var gridKind = kind{settings.Kind{
	Name: "grid", Usage: "pivot the means over two axes", Example: "--rows r --cols n --plot grid.svg",
	Options: []settings.Option{metricOption, rowsOption, colsOption, linesOption},
}, request.grid}

func (q request) grid(ctx context.Context) (*Report, error) {
	rows, err := q.FindAxes("rows", q.List(rowsOption)...)
	if err != nil {
		return nil, err
	}
	cols, err := q.FindAxes("cols", q.List(colsOption)...)
	if err != nil {
		return nil, err
	}
	var p pivot
	load := q.load
	if len(series.Without(q.Sweep.Settings.Searched(), slices.Concat(rows, cols)...)) < len(q.Sweep.Settings.Searched()) {
		load = q.loadTrials
	}
	if p.Grid, p.metrics, err = load(ctx); err != nil {
		return nil, err
	}
	if err := p.chooseSides(rows, cols); err != nil {
		return nil, err
	}
	r := &Report{Table: p.tabulate()}
	switch sampled := sampledAxes(p.Grid); {
	case len(sampled) > 1 && len(series.Without(sampled, p.rows...)) == 0:
		r.Figure = drawScatter(p.Grid, [][]names.Field{p.metrics}, nil)
	case q.On(linesOption) || len(p.cols) == 0 || len(p.rows) == 0:
		r.Figure = p.drawLines()
	default:
		r.Figure = p.drawHeat()
	}
	return r, nil
}

// chooseSides fills in the sides that the user left open: rows from a sample, and else from the last axes that vary.
func (p *pivot) chooseSides(rows, cols []string) error {
	if len(rows) == 0 {
		rows = series.Without(sampledAxes(p.Grid), cols...)
	}
	withZipped := func(axes []string) []string {
		return append(axes, series.Without(series.Without(p.Beside(), p.Beside(axes...)...), axes...)...)
	}
	lastFree := func() []string {
		free := p.Varying(p.Beside(slices.Concat(rows, cols)...))
		return free[max(0, len(free)-1):]
	}
	if last := lastFree(); len(cols) == 0 && len(p.Varying(p.Beside(last...))) > 0 && len(p.Group(p.Cells, last)) <= mostPivotColumns {
		cols = last
	}
	if len(rows) == 0 {
		rows = lastFree()
	}
	p.rows = withZipped(rows)
	p.cols = withZipped(cols)
	p.blocks = p.Beside(slices.Concat(rows, cols)...)
	if shared := series.Without(p.rows, series.Without(p.rows, p.cols...)...); len(shared) > 0 {
		return usage.Errorf("--rows and --cols both move with %s; choose axes that vary on their own", shared[0])
	}
	if count := len(p.Group(p.Cells, p.cols)); count > mostPivotColumns {
		return usage.Errorf("%s has %d values, but the limit is %d columns; put it in --rows", p.cols[0], count, mostPivotColumns)
	}
	return nil
}

// levels parts cells by some axes, in ascending order if the first is numeric.
func (p pivot) levels(cells []*series.Cell, axes []string) [][]*series.Cell {
	groups := p.Group(cells, axes)
	slices.SortStableFunc(groups, func(a, b []*series.Cell) int {
		return slices.CompareFunc(p.Key(a[0], axes), p.Key(b[0], axes), func(x, y any) int {
			if _, numeric := value.Float(x); !numeric {
				return 0
			}
			return value.Compare(x, y)
		})
	})
	return groups
}

// columns returns one cell of each column, and a function that spreads a row's cells over them.
func (p pivot) columns() (heads []*series.Cell, spread func(row []*series.Cell) []*series.Cell) {
	place := map[*series.Cell]int{}
	for i, column := range p.levels(p.Cells, p.cols) {
		heads = append(heads, column[0])
		for _, c := range column {
			place[c] = i
		}
	}
	return heads, func(row []*series.Cell) []*series.Cell {
		cells := make([]*series.Cell, len(heads))
		for _, c := range row {
			cells[place[c]] = c
		}
		return cells
	}
}

func (p pivot) tabulate() *table.Table {
	heads, spread := p.columns()
	var headings []string
	for _, head := range heads {
		var parts []string
		for _, axis := range p.cols {
			parts = append(parts, axis+"="+value.Text(p.Coord(head, axis)))
		}
		headings = append(headings, strings.Join(parts, ","))
	}
	if len(p.cols) == 0 {
		headings = []string{"mean"}
	}
	side := slices.Concat(p.blocks, p.rows)
	t := newTable(fmt.Sprintf("mean %s", either(p.metrics)), p.Grid, side, table.Columns(table.Measured, headings...))
	for _, block := range p.Group(p.Cells, p.blocks) {
		for _, cells := range p.levels(block, p.rows) {
			row := p.Key(cells[0], side)
			for _, c := range spread(cells) {
				var mean any
				if c != nil {
					mean, _ = meanOf(c, series.MetricOf(c, p.metrics))
				}
				row = append(row, mean)
			}
			t.Add(row...)
		}
	}
	for _, remark := range remarks(p.Cells...) {
		t.Notes = append(t.Notes, "In some cells: "+remark)
	}
	return t
}

func (p pivot) drawLines() *figure.Figure {
	along := append(slices.Concat(p.rows, p.cols), "")[0]
	x := newRuler(p.Grid, along)
	f := &figure.Figure{X: x.Axis, Y: figure.Axis{Label: fieldLabel(p.metrics...), Log: true}}
	groupBy := p.Beside(along)
	b := newBoard(p.Grid, f, series.Without(groupBy, p.cols...), p.cols)
	if len(p.cols) == 0 || len(p.rows) == 0 {
		b = autoBoard(p.Grid, f, groupBy)
	}
	for _, cells := range p.Group(p.Cells, groupBy) {
		b.add(cells[0], x.means(cells, series.MetricOf(cells[0], p.metrics)))
	}
	return f
}

func (p pivot) drawHeat() *figure.Figure {
	f := &figure.Figure{X: figure.Axis{Label: label(p.cols...)}, Y: figure.Axis{Label: label(p.rows...)}}
	for _, block := range p.Group(p.Cells, p.blocks) {
		heat := p.heatOf(block, func(c *series.Cell) (float64, string) {
			mean, _ := c.Mean(series.MetricOf(c, p.metrics))
			return mean, c.Gap()
		})
		heat.Scale = fieldLabel(p.metrics...)
		f.Panels = append(f.Panels, figure.Panel{Title: describe(p.Grid, block[0], p.Varying(p.blocks)), Heat: heat})
	}
	return f
}

// heatOf maps one block. measure gives a cell's value, or the reason why it has none.
func (p pivot) heatOf(block []*series.Cell, measure func(*series.Cell) (float64, string)) *figure.Heat {
	heat := &figure.Heat{Gaps: map[[2]int]string{}}
	heads, spread := p.columns()
	for _, head := range heads {
		heat.Columns = append(heat.Columns, spellKey(p.Grid, head, p.cols))
	}
	for row, cells := range p.levels(block, p.rows) {
		values := slices.Repeat([]float64{math.NaN()}, len(heads))
		for column, c := range spread(cells) {
			var gap string
			if c != nil {
				values[column], gap = measure(c)
			}
			if gap != "" {
				heat.Gaps[[2]int{row, column}] = gap
			}
		}
		heat.Rows = append(heat.Rows, spellKey(p.Grid, cells[0], p.rows))
		heat.Values = append(heat.Values, values)
	}
	return heat
}
