package series

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// A Grid is a sweep's cells, in the order of its spec.
type Grid struct {
	*Study
	Axes  []string // without the seed
	Cells []*Cell

	varying   []string // the axes with more than one value among the cells
	followers []string // the axes whose values follow from the others
	crowded   map[string]bool
	filter    string // the SQL of the condition that its runs meet, if there is one
	byKey     map[string]*Cell
}

var seedField = names.Field{Source: names.Param, Name: "seed"}

// Load reads some fields of the runs that meet a condition, if there is one.
func (s *Study) Load(ctx context.Context, where string, wanted ...names.Field) (*Grid, error) {
	filter, err := s.Filter(where)
	if err != nil {
		return nil, err
	}
	requirements, err := s.requirements()
	if err != nil {
		return nil, err
	}
	for _, e := range requirements {
		wanted = slices.Concat(wanted, e.Fields)
	}
	var fields []names.Field
	for _, field := range wanted {
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	g := &Grid{
		filter:  filter,
		Study:   s,
		Axes:    Without(s.Sweep.Settings.Axes, "seed"),
		varying: s.Sweep.Settings.Varying,
		byKey:   map[string]*Cell{},
		crowded: map[string]bool{},
	}
	type repeat struct {
		cell *Cell
		seed string
	}
	seeds := map[string]int{}
	repeats := map[repeat]int{}
	err = s.db.Observe(ctx, s.Sweep, filter, append(slices.Clip(fields), seedField), func(o *store.Observation) error {
		key, seed := splitSeed(o.Point)
		if g.byKey[key] == nil {
			c, err := g.newCell(o, fields, seed != "")
			if err != nil {
				return err
			}
			g.byKey[key], g.Cells = c, append(g.Cells, c)
		}
		c := g.byKey[key]
		if s.Sweep.Settings.Search != nil {
			c.Members = append(c.Members, o.Run)
		}
		// Outside runs may repeat a point and a seed. Each is then a replicate of its own.
		if s.Sweep.Settings.Outside {
			repeats[repeat{c, seed}]++
			seed += "+" + strconv.Itoa(repeats[repeat{c, seed}])
		}
		if _, known := seeds[seed]; !known {
			seeds[seed] = len(seeds)
		}
		// A program's run is marked as diverged by any metric, but that need not be one of those asked for.
		if o.State == run.Diverged && s.Declared.External && allMeasured(fields, o.Values) {
			o.State = run.Done
			c.Marked++
		}
		switch o.State {
		case run.Done:
			c.seeds = append(c.seeds, seeds[seed])
			c.values = append(c.values, o.Values[:len(fields)]...)
		case run.Diverged:
			c.Diverged++
		case run.Failed:
			c.Failed++
		case run.Pruned, run.Stopped, run.Lost:
			c.Failed++
			c.cutShort = append(c.cutShort, o.State)
			if o.State == run.Pruned {
				c.pruned = append(c.pruned, o.Values[:len(fields)]...)
			}
		default:
			c.Pending++
		}
		return nil
	})
	for _, c := range g.Cells {
		c.judge(requirements)
		if s.Sweep.Settings.Outside && len(c.seeds) > 0 {
			c.pruned = nil // another tool has pruned a repeat, which says nothing against the run that it finished
		}
	}
	if err != nil || filter == "" {
		return g, err
	}
	if len(g.Cells) == 0 {
		return nil, usage.Errorf("--where %q holds for no run of %s", where, s.Sweep.Name)
	}
	isConstant := func(axis string) bool { return axis != "seed" && len(g.Group(g.Cells, []string{axis})) == 1 }
	g.varying = slices.DeleteFunc(slices.Clone(g.varying), isConstant)
	return g, nil
}

// allMeasured reports whether some of the fields are metrics, and all of those have a number.
func allMeasured(fields []names.Field, values []float64) (measured bool) {
	for i, field := range fields {
		if field.Source == names.Metric && math.IsNaN(values[i]) {
			return false
		}
		measured = measured || field.Source == names.Metric
	}
	return measured
}

// newCell starts a cell from its first run, whose last value is the parameter seed.
func (g *Grid) newCell(o *store.Observation, fields []names.Field, seeded bool) (*Cell, error) {
	point, err := value.ParseObject(o.Point)
	c := &Cell{
		Coords: make([]any, len(g.Axes)), Setup: o.Setup, Slope: o.Slope, Run: o.Run, Point: o.Point, Seeded: seeded,
		fields: fields, first: slices.Clone(o.Values),
	}
	// A user's program may be random without saying so.
	c.Exact = !seeded && math.IsNaN(o.Values[len(fields)]) && !g.Declared.External && len(o.Setup.Command) == 0
	for i, axis := range g.Axes {
		c.Coords[i] = point[axis]
	}
	for i, field := range fields {
		if _, derived := g.Sweep.Settings.Sources[field.Name]; derived && field.Source == names.Param && math.IsNaN(c.first[i]) {
			if x, numeric := value.Float(g.derived(point, field.Name)); numeric {
				c.first[i] = x
			}
		}
	}
	return c, err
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

// Coordinates returns a cell's value on each axis that it has.
func (g *Grid) Coordinates(c *Cell) map[string]any {
	coordinates := map[string]any{}
	for i, axis := range g.Axes {
		if c.Coords[i] != nil || strings.Contains(c.Point, value.JSON(axis)+":null") {
			coordinates[axis] = c.Coords[i]
		}
	}
	return coordinates
}

// Tasks returns the task of each cell's first run.
func (g *Grid) Tasks(ctx context.Context, cells []*Cell) ([]store.Task, error) {
	runs := make([]int64, len(cells))
	for i, c := range cells {
		runs[i] = c.Run
	}
	return g.db.Tasks(ctx, runs)
}

// Crowded reports whether two values of an axis agree in their first six digits.
func (g *Grid) Crowded(axis string) bool {
	if _, known := g.crowded[axis]; !known {
		seen := map[string]float64{}
		for _, c := range g.Cells {
			if x, isFraction := g.Coord(c, axis).(float64); isFraction {
				short := strconv.FormatFloat(x, 'g', 6, 64)
				other, taken := seen[short]
				g.crowded[axis] = g.crowded[axis] || taken && other != x
				seen[short] = x
			}
		}
	}
	return g.crowded[axis]
}

// Varying returns those of the axes that have more than one value.
func (g *Grid) Varying(axes []string) []string { return only(axes, g.varying) }

// Beside returns the axes that neither are the given ones nor walk with them.
func (g *Grid) Beside(axes ...string) []string {
	return Without(g.Axes, slices.Concat(g.Sweep.Settings.WithZipped(axes...), g.followers)...)
}

// MethodAxes returns the varying axes among which the best can be chosen:
// those that change neither the problem nor which metric measures it.
func (g *Grid) MethodAxes() []string {
	changesMetric := func(axis string) bool {
		return len(g.MainMetrics()) > 1 && slices.ContainsFunc(g.Group(g.Cells, g.Beside(axis)), func(cells []*Cell) bool {
			return slices.ContainsFunc(cells, func(c *Cell) bool { return c.Setup.Fit.Metric != cells[0].Setup.Fit.Metric })
		})
	}
	return slices.DeleteFunc(g.Varying(g.Beside(g.problemAxes()...)), changesMetric)
}

// Group parts cells by their values on the given axes, in order of first appearance.
func (g *Grid) Group(cells []*Cell, by []string) [][]*Cell {
	var groups [][]*Cell
	index := map[string]int{}
	for _, c := range cells {
		key := value.JSON(g.Key(c, by))
		if _, known := index[key]; !known {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], c)
	}
	return groups
}

// EachCurve visits one metric's curve in each run of the cells that is done, diverged or running.
func (g *Grid) EachCurve(ctx context.Context, metric, by string, visit func(*Cell, store.Curve)) error {
	return g.db.ObserveCurves(ctx, g.Sweep, g.filter, metric, by, func(point string, curve store.Curve) {
		key, _ := splitSeed(point)
		if c := g.byKey[key]; c != nil {
			visit(c, curve)
		}
	})
}
