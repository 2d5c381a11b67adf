package series

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// FrontierOptions say which frontier to find, in the user's words.
type FrontierOptions struct {
	Budget, Over, Metric, Where string
	Counter                     string // what the curves go by
	By, BestOver                []string
	Maximize                    bool
}

// Frontiers holds one for each group of a sweep.
type Frontiers struct {
	*Grid
	Size, Metric names.Field
	GroupBy      []string
	Frontiers    []*Frontier

	maximize bool
}

// A Frontier is the best metric and the best size at each budget.
type Frontier struct {
	Cells            []*Cell
	Spent            []Spent
	Metrics, Winners []fit.Sample
	Metric, Winner   fit.Estimate // the exponents
	Predicted        solver.Exponents
	Notes            []notes.Note
}

// Spent is what a size reached with a budget.
type Spent struct {
	Budget, Size, Metric float64

	cell *Cell
	step float64 // of its curve, or 0 for its result
}

// stepField stands for what the curves go by. It is not [names.Step], which only a function of a curve may name.
var stepField = names.Field{Source: names.BuiltIn, Name: "place on a curve"}

// FindFrontiers groups a grid by the axes that move neither the budget nor the size.
// A budget that names what the curves go by follows them.
func (s *Study) FindFrontiers(ctx context.Context, o FrontierOptions) (*Frontiers, error) {
	if o.Budget == "" || o.Over == "" {
		return nil, usage.Errorf("say what a run costs and what to choose, as in --budget '6*N*D' --over N")
	}
	budget, err := s.parseIn("budget", o.Budget, expr.Parse, func(written string) (names.Field, bool) {
		if field, found := s.All.Resolve(written); found && (written != o.Counter || field.Source == names.Param) {
			return field, true
		}
		return stepField, written == o.Counter
	})
	if err != nil {
		return nil, err
	}
	f := &Frontiers{maximize: o.Maximize}
	find := s.FindMetrics
	if slices.Contains(budget.Fields, stepField) {
		find = s.FindCurves
	} else if o.Counter != store.ByStep {
		return nil, usage.Errorf("--x has the curves go by %s, so the budget must name that", o.Counter)
	}
	metrics, metricErr := find(o.Metric)
	over, overErr := s.FindAxes("best-over", o.BestOver...)
	by, byErr := s.FindSplit(o.By)
	f.Size, err = s.FindQuantity("over", o.Over)
	if err := cmp.Or(metricErr, overErr, byErr, err); err != nil {
		return nil, err
	}
	f.Metric = metrics[0]
	moving := append(slices.DeleteFunc(slices.Clone(budget.Fields), func(f names.Field) bool { return f == stepField }), f.Size)
	if f.Grid, err = s.LoadWinners(ctx, o.Where, append(slices.Clone(moving), f.Metric)...); err != nil {
		return nil, err
	}
	if f.GroupBy = by; !s.Sweep.Settings.Outside {
		f.GroupBy = f.Beside(append(over, f.axesMoving(moving)...)...)
	} else if len(o.By) == 0 {
		f.GroupBy = f.unlikeAxes(moving, f.axesMoving(moving), over)
	}
	spent, err := f.spending(ctx, budget, o.Counter)
	for _, rivals := range f.Group(f.Cells, f.Beside(over...)) {
		if len(rivals) > 1 && f.Awaits(Best(rivals, f.Metric, o.Maximize)) {
			for _, c := range rivals {
				delete(spent, c)
			}
		}
	}
	for _, cells := range f.Group(f.Cells, f.GroupBy) {
		frontier := &Frontier{Cells: cells, Notes: Missing(cells...)}
		for _, c := range cells {
			frontier.Spent = append(frontier.Spent, spent[c]...)
		}
		f.trace(frontier)
		f.Frontiers = append(f.Frontiers, frontier)
		if len(over) == 0 && s.Sweep.Settings.Search == nil && o.Counter == store.ByStep { // a solver knows only its steps
			err = cmp.Or(err, f.predict(ctx, frontier))
		}
	}
	return f, err
}

// axesMoving returns those behind some fields, less the ones that set the problem.
func (g *Grid) axesMoving(fields []names.Field) (axes []string) {
	for _, field := range fields {
		behind, derived := g.Sweep.Settings.Sources[field.Name]
		if !derived {
			axis, _ := g.axisBehind(field)
			behind = []string{axis}
		}
		axes = append(axes, behind...)
	}
	return Without(axes, g.Declared.With(solver.RoleProblem, solver.RoleExponent)...)
}

func (f *Frontiers) spending(ctx context.Context, budget *expr.Expression, counter string) (map[*Cell][]Spent, error) {
	spent := map[*Cell][]Spent{}
	add := func(c *Cell, step, metric float64) {
		cost, _ := value.Float(budget.Eval(func(field names.Field) any {
			if field == stepField {
				return step
			}
			return c.Level(field)
		}))
		if cost > 0 && metric > 0 && c.Level(f.Size) > 0 && value.Finite(cost+metric) {
			spent[c] = append(spent[c], Spent{cost, c.Level(f.Size), metric, c, step})
		}
	}
	if !slices.Contains(budget.Fields, stepField) {
		for _, c := range f.Cells {
			mean, _ := c.Mean(f.Metric)
			add(c, 0, mean)
		}
		return spent, nil
	}
	curves := map[*Cell][]store.Curve{}
	err := f.EachCurve(ctx, f.Metric.Name, counter, func(c *Cell, curve store.Curve) { curves[c] = append(curves[c], curve) })
	for c, own := range curves {
		c.Average(own, func(p MeanPoint) {
			if p.Runs >= c.Runs()-c.Pending-c.Failed { // the mean of the survivors would be biased
				add(c, p.Step, p.Mean)
			}
		})
	}
	return spent, err
}

// trace takes the runs at equal budgets if most have two such rivals, and else the lower envelope of each size's curve.
func (f *Frontiers) trace(frontier *Frontier) {
	slices.SortStableFunc(frontier.Spent, func(a, b Spent) int { return cmp.Compare(a.Budget, b.Budget) })
	levels := isoFLOP(frontier.Spent)
	method := notes.FromIsoFLOP
	if levels == nil {
		levels = f.envelope(frontier.Spent)
		method = notes.FromEnvelope
	}
	var doubts []float64
	for _, rivals := range levels {
		sizes, metrics := f.bestBy(rivals, func(s Spent) float64 { return s.Size })
		if best := fit.Interpolate(sizes, metrics, f.maximize); best.Inside && best.Y > 0 {
			budget := rivals[len(rivals)/2].Budget
			frontier.Metrics = append(frontier.Metrics, fit.Sample{X: budget, Values: []float64{best.Y}, Exact: true})
			frontier.Winners = append(frontier.Winners, fit.Sample{X: budget, Values: []float64{best.X}, Exact: true})
			doubts = append(doubts, best.Doubt)
		}
	}
	frontier.Metric = fit.Estimate{Value: math.NaN(), Margin: math.NaN()}
	frontier.Winner = frontier.Metric
	frontier.Predicted = solver.Exponents{Metric: math.NaN(), Winner: math.NaN()}
	if len(doubts) < FewestPoints {
		method = notes.NoFrontier
	} else {
		frontier.Metric = slopeOfVertices(frontier.Metrics, make([]float64, len(doubts)))
		frontier.Winner = slopeOfVertices(frontier.Winners, doubts)
	}
	frontier.Notes = append(frontier.Notes, method, notes.Budgets{Used: len(doubts), OnEdge: len(levels) - len(doubts)})
}

// bestBy returns the best metric at each key, by ascending key.
func (f *Frontiers) bestBy(all []Spent, key func(Spent) float64) (keys, metrics []float64) {
	best := map[float64]float64{}
	for _, s := range all {
		if old, known := best[key(s)]; !known || s.Metric > old == f.maximize {
			best[key(s)] = s.Metric
		}
	}
	keys = slices.Sorted(maps.Keys(best))
	for _, k := range keys {
		metrics = append(metrics, best[k])
	}
	return keys, metrics
}

// isoFLOP returns the sets of three or more sizes whose budgets agree to a tenth, or nil unless those hold most of the runs.
func isoFLOP(all []Spent) (levels [][]Spent) {
	held := 0
	for from, to := 0, 1; from < len(all); to++ {
		if to < len(all) && all[to].Budget < 1.1*all[to-1].Budget {
			continue
		}
		sizes := map[float64]bool{}
		for _, s := range all[from:to] {
			sizes[s.Size] = true
		}
		if len(sizes) >= 3 && all[to-1].Budget < 1.1*all[from].Budget && all[from].step == 0 {
			levels = append(levels, all[from:to])
			held += to - from
		}
		from = to
	}
	if 4*held < 3*len(all) {
		return nil
	}
	return levels
}

// envelope reads each size's curve at budgets that are evenly spaced in the logarithm, two to a decade and at least twelve.
func (f *Frontiers) envelope(all []Spent) (levels [][]Spent) {
	if len(all) < 2 {
		return nil
	}
	first := all[0].Budget
	last := all[len(all)-1].Budget
	budgets := floats.LogSpan(make([]float64, max(12, int(2*math.Log10(last/first)))), first, last)
	levels = make([][]Spent, len(budgets))
	bySize := map[float64][]Spent{}
	for _, s := range all {
		bySize[s.Size] = append(bySize[s.Size], Spent{Budget: math.Log(s.Budget), Metric: math.Log(s.Metric)})
	}
	for size, curve := range bySize {
		x, y := f.bestBy(curve, func(s Spent) float64 { return s.Budget })
		var line interp.FittablePredictor = &interp.FritschButland{}
		if len(x) < 3 {
			line = &interp.PiecewiseLinear{}
		}
		if len(x) < 2 || line.Fit(x, y) != nil {
			continue
		}
		for i, budget := range budgets {
			if at := math.Log(budget); at >= x[0] && at <= x[len(x)-1] {
				levels[i] = append(levels[i], Spent{Budget: budget, Size: size, Metric: math.Exp(line.Predict(at))})
			}
		}
	}
	return slices.DeleteFunc(levels, func(rivals []Spent) bool { return rivals == nil })
}

func (f *Frontiers) predict(ctx context.Context, frontier *Frontier) error {
	found, _ := solver.Lookup(frontier.Cells[0].Setup.Solver)
	predictor, predicts := found.(solver.FrontierPredictor)
	if !predicts || f.Sweep.Settings.Outside || len(frontier.Spent) == 0 {
		return nil
	}
	tasks, err := f.Tasks(ctx, frontier.Cells)
	if err != nil {
		return err
	}
	var runs []solver.Spending
	for _, s := range frontier.Spent {
		runs = append(runs, solver.Spending{Budget: s.Budget, Step: s.step, Params: tasks[slices.Index(frontier.Cells, s.cell)].Params})
	}
	frontier.Predicted = predictor.PredictFrontier(runs, f.Size.Name, f.Metric.Name)
	return nil
}
