package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/value"
)

// A ruler lays the values of an axis along a figure's x: by size if they are numbers, and else side by side.
type ruler struct {
	figure.Axis
	grid   *series.Grid
	axis   string
	places map[string]int
}

func newRuler(g *series.Grid, axis string) ruler {
	r := ruler{figure.Axis{Label: label(axis)}, g, axis, map[string]int{}}
	if axis == "" {
		r.Names = []string{""}
		return r
	}
	var numbers []float64
	for _, c := range g.Cells {
		v := g.Coord(c, axis)
		if _, known := r.places[value.JSON(v)]; !known {
			r.places[value.JSON(v)] = len(r.Names)
			r.Names = append(r.Names, spell(g, axis, v))
			if x, numeric := value.Float(v); numeric && value.Finite(x) {
				numbers = append(numbers, x)
			}
		}
	}
	if len(numbers) == len(r.Names) && len(numbers) > 0 {
		r.Names, r.Log = nil, geometric(numbers)
	}
	if scale, sampled := g.Sweep.Settings.Sampled[axis]; sampled {
		r.Log = scale.Log
	}
	for _, d := range g.Space() {
		if d.Name == axis && d.Choices == nil {
			r.Log = d.Log
		}
	}
	return r
}

// geometric reports whether numbers span a wide range, and crowd at its low end.
func geometric(numbers []float64) bool {
	low := slices.Min(numbers)
	high := slices.Max(numbers)
	return high >= 8*low && (len(numbers) == 2 || stat.Mean(numbers, nil) < 0.45*(low+high))
}

func (r ruler) place(c *series.Cell) float64 {
	if r.Names != nil {
		return float64(r.places[value.JSON(r.grid.Coord(c, r.axis))])
	}
	x, _ := value.Float(r.grid.Coord(c, r.axis))
	return x
}

// means shows the mean of each cell, or why it has none. It joins the dots only where the values between them mean something.
func (r ruler) means(cells []*series.Cell, metric names.Field) figure.Series {
	s := figure.Series{Marks: figure.Dots, Points: r.trace(cells, metric)}
	if r.Names == nil {
		s.Marks |= figure.Line
	}
	for _, c := range cells {
		markGap(&s, r.place(c), c)
	}
	return s
}

// markGap marks the place of a cell that has no mean, with the reason.
func markGap(s *figure.Series, x float64, c *series.Cell) {
	if reason := c.Shortfall(); reason != "" {
		s.Gaps = append(s.Gaps, figure.Gap{X: x, Reason: reason})
	}
}

// trace returns the means of cells, from left to right. One that lacks most of its runs has none, and breaks the line.
func (r ruler) trace(cells []*series.Cell, metric names.Field) []figure.XY {
	return r.points(cells, func(c *series.Cell) (float64, float64) {
		if c.Shortfall() != "" {
			return math.NaN(), math.NaN()
		}
		return c.Mean(metric)
	})
}

func (r ruler) points(cells []*series.Cell, measure func(*series.Cell) (y, spread float64)) (points []figure.XY) {
	for _, c := range cells {
		p := figure.XY{X: r.place(c)}
		p.Y, p.Spread = measure(c)
		points = append(points, p)
	}
	slices.SortStableFunc(points, func(a, b figure.XY) int { return cmp.Compare(a.X, b.X) })
	return points
}
