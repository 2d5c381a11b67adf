package series

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// manyGroups is the size of a report from which solvers are asked for a quick answer.
const manyGroups = 200

// predict shows a group to its solver, if that is a solver.Predictor.
func (f *Rates) predict(ctx context.Context, r *Rate) (solver.Prediction, error) {
	name := r.First.Setup.Solver
	found, _ := solver.Lookup(name)
	predictor, predicts := found.(solver.Predictor)
	mixed := slices.ContainsFunc(r.Winners(), func(c *Cell) bool { return c.Setup.Solver != name })
	switch {
	case !predicts && slices.Contains(f.Declared.Predictors, name):
		return solver.Prediction{Doubt: notes.NoPredictor{Solver: name}.String()}, nil
	case !predicts || mixed || len(r.Samples) < 2 || r.repeated != nil || r.Metric.Source != names.Metric || f.options.Winner != "":
		return solver.Prediction{}, nil
	}
	last := r.Contests[len(r.Contests)-1]
	s := solver.Series{
		X:         r.X.Name,
		Metric:    r.Metric.Name,
		Tolerance: f.options.Tolerance,
		Quick:     len(f.Rates) > manyGroups,
		At:        f.continuation(r, last.Winner),
	}
	cells := f.likeLastWinner(r)
	tasks, err := f.Tasks(ctx, cells)
	if err != nil {
		return solver.Prediction{}, err
	}
	for i, task := range tasks {
		s.Points = append(s.Points, solver.SeriesPoint{X: r.Samples[i].X, Params: task.Params})
	}
	if len(last.Cells) > 1 {
		rivals, err := f.Tasks(ctx, last.Cells)
		if err != nil {
			return solver.Prediction{}, err
		}
		for _, rival := range rivals {
			s.Rivals = append(s.Rivals, rival.Params)
		}
	}
	s.Tuned = differing(s.Rivals)
	if f.followers != nil {
		s.Tuned = f.followers
	}
	return predictor.Predict(s), nil
}

// likeLastWinner returns, at each x, the rival with the settings that won at the last x, or else the winner.
func (f *Rates) likeLastWinner(r *Rate) []*Cell {
	cells := r.Winners()
	chosen := value.JSON(f.Key(cells[len(cells)-1], f.BestOver))
	for i, contest := range r.Contests {
		if k := slices.IndexFunc(contest.Cells, func(c *Cell) bool { return value.JSON(f.Key(c, f.BestOver)) == chosen }); k >= 0 {
			cells[i] = contest.Cells[k]
		}
	}
	return cells
}

// continuation resolves a cell's settings at other values of x. That needs one axis that moves x.
func (f *Rates) continuation(r *Rate, c *Cell) func(x float64) (solver.Values, bool) {
	along := only(f.Axes, f.along)
	return func(x float64) (solver.Values, bool) {
		if r.X.Source != names.Param || len(along) != 1 {
			return nil, false
		}
		coordinates := f.Coordinates(c)
		if along[0] == r.X.Name {
			coordinates[r.X.Name] = value.Number(x)
		} else if !f.moveHelper(coordinates, along[0], r.X.Name, x) {
			return nil, false
		}
		point, ok := f.resolve(coordinates)
		return point.Task.Params, ok
	}
}

// moveHelper finds by bisection the value of a positive axis at which a derived name, which must grow with it, is x.
func (f *Rates) moveHelper(coordinates map[string]any, axis, name string, x float64) bool {
	at := func(helper float64) float64 {
		coordinates[axis] = value.Number(helper)
		if derived, numeric := value.Float(f.derived(coordinates, name)); numeric {
			return derived
		}
		return math.NaN()
	}
	low := 0.0
	high, _ := value.Float(coordinates[axis])
	for high > 0 && high < 1e20 && at(high) < x {
		low, high = high, 2*high
	}
	for range 60 {
		if middle := (low + high) / 2; at(middle) < x {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Abs(at(high)/x-1) < 1e-6
}

func differing(settings []solver.Values) []string {
	names := map[string]bool{}
	for _, v := range settings {
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(v)), maps.Keys(settings[0])) {
			if name != "seed" && value.JSON(v[name]) != value.JSON(settings[0][name]) {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}
