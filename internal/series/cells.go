// Package series gathers a sweep's runs into cells and groups, and fits a rate to each group.
package series

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/fit"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

// A Cell holds the replicates of one point: the runs that differ in nothing but the seed.
type Cell struct {
	Coords                    []any // by the grid's axes; nil where the solver has no such axis
	Setup                     *store.Setup
	Slope                     float64 // of theory, or NaN
	Run                       int64   // one of its runs
	Seeded, Exact             bool
	Pending, Diverged, Failed int

	kept   []string  // the names that are kept for each run
	point  string    // of the first run
	seeds  []int     // of the runs that are done
	values []float64 // for each of those, every kept name
	first  []float64 // the names as the first run has them, in whatever state
}

// Runs returns the number of replicates, in any state.
func (c *Cell) Runs() int { return len(c.seeds) + c.Pending + c.Diverged + c.Failed }

// lacking counts the runs that are done without a number for the kept name at, where others have one.
func (c *Cell) lacking(at int) (runs int) {
	for k := range c.seeds {
		if math.IsNaN(c.values[k*len(c.kept)+at]) {
			runs++
		}
	}
	if runs == len(c.seeds) {
		return 0
	}
	return runs
}

// PointWithSeed returns the JSON of the cell's point with another seed, which must be its last coordinate.
func (c *Cell) PointWithSeed(seed int) string {
	return fmt.Sprintf(`%s"seed":%d}`, c.point[:strings.LastIndex(c.point, `"seed":`)], seed)
}

// A Grid is a sweep's cells, in the order of its spec.
type Grid struct {
	Sweep store.Sweep
	Axes  []string // without the seed
	Cells []*Cell

	names []string // those that cells keep for each run, and then those known only of a cell's first
	byKey map[string]*Cell
	seeds map[string]int
}

// levelled are the parameters whose Level is known without being asked for.
var levelled = []string{"seed", "r", "nu", "gamma", "L"}

// Load reads a sweep with the named metrics or parameters, where a condition holds, if there is one.
func Load(ctx context.Context, db *store.Store, sweep store.Sweep, where string, names ...string) (*Grid, error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	g := &Grid{
		Sweep: sweep, Axes: Without(sweep.Settings.Axes, "seed"),
		names: slices.Concat(names, Without(levelled, names...)), byKey: map[string]*Cell{}, seeds: map[string]int{},
	}
	seedAt := slices.Index(g.names, "seed")
	err := db.Observe(ctx, sweep, g.names, func(o *store.Observation) error {
		key, seed := splitSeed(o.Point)
		c := g.byKey[key]
		if c == nil {
			point, err := value.ParseObject(o.Point)
			if err != nil {
				return err
			}
			c = &Cell{Coords: make([]any, len(g.Axes)), Setup: o.Setup, Slope: o.Slope, Run: o.Run, Seeded: seed != "", kept: names, point: o.Point, first: slices.Clone(o.Values)}
			// A user's program may be random without saying so.
			c.Exact = !c.Seeded && math.IsNaN(o.Values[seedAt]) && o.Setup.Solver != "command"
			for i, axis := range g.Axes {
				c.Coords[i] = point[axis]
			}
			g.byKey[key], g.Cells = c, append(g.Cells, c)
		}
		if _, known := g.seeds[seed]; !known {
			g.seeds[seed] = len(g.seeds)
		}
		switch o.State {
		case store.Done:
			c.seeds, c.values = append(c.seeds, g.seeds[seed]), append(c.values, o.Values[:len(c.kept)]...)
		case store.Diverged:
			c.Diverged++
		case store.Failed:
			c.Failed++
		default:
			c.Pending++
		}
		return nil
	})
	if err == nil && where != "" {
		err = g.keep(where)
	}
	return g, err
}

// splitSeed takes the seed out of a point's JSON. A flat point needs no parsing, which matters at a million.
func splitSeed(point string) (rest, seed string) {
	if !strings.ContainsAny(point[1:], `\{[`) {
		before, after, found := strings.Cut(point, `"seed":`)
		if !found {
			return point, ""
		}
		if after[0] != '"' {
			end := strings.IndexAny(after, ",}")
			return before + after[end:], after[:end]
		}
	}
	object, _ := value.ParseObject(point)
	if v, ok := object["seed"]; ok {
		seed = value.JSON(v)
	}
	delete(object, "seed")
	return value.JSON(object), seed
}

// CellAt returns the cell that holds a point, or nil.
func (g *Grid) CellAt(point string) *Cell {
	key, _ := splitSeed(point)
	return g.byKey[key]
}

// Sample returns the numbers that a cell's finished runs have for a loaded name.
func (g *Grid) Sample(c *Cell, name string) fit.Sample {
	s, at := fit.Sample{Exact: c.Exact}, slices.Index(g.names, name)
	if at >= len(c.kept) {
		return s
	}
	for k, seed := range c.seeds {
		if v := c.values[k*len(c.kept)+at]; !math.IsNaN(v) {
			s.Seeds, s.Values = append(s.Seeds, seed), append(s.Values, v)
		}
	}
	return s
}

// Level returns a name's value in a cell: the parameter itself, or the mean of the metric.
func (g *Grid) Level(c *Cell, name string) float64 {
	s := g.Sample(c, name)
	if len(s.Values) == 0 {
		return c.first[slices.Index(g.names, name)]
	} else if slices.Min(s.Values) == slices.Max(s.Values) {
		return s.Values[0]
	}
	return s.Mean()
}

// Mean returns that of a metric over seeds, or NaN if a replicate diverged: the mean of the survivors is biased.
func (g *Grid) Mean(c *Cell, name string) (mean, standardError float64) {
	if c.Diverged > 0 {
		return math.NaN(), math.NaN()
	}
	s := g.Sample(c, name)
	return s.Mean(), s.StandardError()
}

// Coord returns a cell's value on an axis.
func (g *Grid) Coord(c *Cell, axis string) any {
	if i := slices.Index(g.Axes, axis); i >= 0 {
		return c.Coords[i]
	}
	return nil
}

// Key returns a cell's values on the given axes.
func (g *Grid) Key(c *Cell, axes []string) []any {
	key := make([]any, len(axes))
	for i, axis := range axes {
		key[i] = g.Coord(c, axis)
	}
	return key
}

// Without returns the names that are not among those to drop.
func Without(names []string, drop ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(drop, name) })
}

// Varying returns those of the axes that have more than one value.
func (g *Grid) Varying(axes []string) []string {
	return slices.DeleteFunc(slices.Clone(axes), func(axis string) bool { return !slices.Contains(g.Sweep.Settings.Varying, axis) })
}

// Group parts cells by their values on the given axes, in order of first appearance.
func (g *Grid) Group(cells []*Cell, by []string) [][]*Cell {
	var groups [][]*Cell
	index := map[string]int{}
	for _, c := range cells {
		key := value.JSON(g.Key(c, by))
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], c)
	}
	return groups
}

// FitOf returns what to fit in a cell: the user's choice, or else the solver's.
func FitOf(c *Cell, chosen settings.Fit) settings.Fit {
	return settings.Fit{X: cmp.Or(chosen.X, c.Setup.Fit.X), Metric: cmp.Or(chosen.Metric, c.Setup.Fit.Metric)}
}
