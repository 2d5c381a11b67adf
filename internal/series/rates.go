package series

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/fit"
	"github.com/sweep/sweep/internal/formula"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/suggest"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// DefaultTolerance is how far from theory a slope may lie and still agree.
const DefaultTolerance = 0.05

// FewestPoints is how many values of x a fit needs.
const FewestPoints = 3

// Rates holds a fit for each group of a sweep.
type Rates struct {
	*Grid
	GroupBy  []string
	BestOver []string
	Rates    []*Rate
}

// A Rate is the fit of one group.
type Rate struct {
	settings.Fit
	First    *Cell        // of the group, which gives its coordinates
	Cells    []*Cell      // all of the group's that lie between from and to
	Samples  []fit.Sample // those that could be used, by ascending x
	Winners  []*Cell      // the cell behind each sample
	Diverged []float64    // the values of x that were left out for that
	Places   int          // values of x, usable or not
	Slope    fit.Estimate // NaN if there is no fit
	Theory   float64      // NaN if there is none
	Verdict  string       // empty without theory or fit
	Notes    []string
}

type fitter struct {
	*Rates
	options settings.Report
	chosen  settings.Fit
	along   []string
	theory  *formula.Formula
	uses    []string // the name behind each variable of theory
}

// FitRates groups a sweep by its coordinates, less the seed and the axes that move x, and fits each group.
func FitRates(ctx context.Context, db *store.Store, sweep store.Sweep, options settings.Report) (*Rates, error) {
	have, err := db.Names(ctx, sweep)
	if err != nil {
		return nil, err
	}
	f := &fitter{Rates: &Rates{}, options: options}
	names, err := f.readOptions(sweep.Settings, have)
	if err != nil {
		return nil, err
	}
	if f.Grid, err = Load(ctx, db, sweep, options.Where, names...); err != nil {
		return nil, err
	}
	f.GroupBy = Without(f.Axes, slices.Concat(f.along, f.BestOver)...)
	for _, cells := range f.Group(f.Cells, f.GroupBy) {
		rate, err := f.fitGroup(cells)
		if err != nil {
			return nil, err
		}
		f.Rates.Rates = append(f.Rates.Rates, rate)
	}
	return f.Rates, nil
}

// readOptions finds what the user's names mean, and returns the names to load.
func (f *fitter) readOptions(s settings.Sweep, have store.Names) (names []string, err error) {
	o := f.options
	if !(min(o.From, o.To, o.Tolerance) >= 0) {
		return nil, usage.Errorf("from, to and tolerance must be positive")
	} else if o.To > 0 && o.From > o.To {
		return nil, usage.Errorf("--from is larger than --to")
	}
	if f.chosen.Metric, err = FindMetric(s, o.Metric, have.Metrics); err != nil {
		return nil, err
	}
	if f.chosen.X, err = findX(s, o.X, have); err != nil {
		return nil, err
	}
	if f.BestOver, err = FindAxes(s, "best-over", o.BestOver...); err != nil {
		return nil, err
	}
	f.BestOver = slices.DeleteFunc(slices.Clone(s.Axes), func(axis string) bool { return !slices.Contains(s.WithZipped(f.BestOver...), axis) })
	names = Metrics(s, f.chosen.Metric)
	for _, main := range s.Fits {
		x := cmp.Or(f.chosen.X, main.X)
		along, err := axisBehind(s, x)
		axes := []string{along}
		if o.Along != "" {
			axes, err = FindAxes(s, "along", o.Along)
		}
		if err != nil {
			return nil, err
		}
		names, f.along = append(names, x), append(f.along, s.WithZipped(axes...)...)
	}
	if i := slices.IndexFunc(f.BestOver, func(axis string) bool { return slices.Contains(f.along, axis) }); i >= 0 {
		return nil, usage.Errorf("--best-over cannot name %s, since x moves with it", f.BestOver[i])
	}
	if o.Theory == "" {
		return names, nil
	}
	if f.theory, err = formula.Compile(o.Theory); err != nil {
		return nil, usage.Errorf("bad --theory %q: %w", o.Theory, err)
	}
	known := slices.Concat(s.Axes, slices.Sorted(maps.Keys(s.Sources)), have.Params)
	for _, written := range f.theory.Names {
		name, ok := settings.Match(written, known)
		if !ok {
			return nil, usage.Errorf("unknown name %q in --theory%s", written, suggest.Hint(written, s.Axes))
		}
		f.uses = append(f.uses, name)
	}
	return append(names, f.uses...), nil
}

func (f *fitter) fitGroup(cells []*Cell) (*Rate, error) {
	nan := math.NaN()
	r := &Rate{Fit: FitOf(cells[0], f.chosen), First: cells[0], Slope: fit.Estimate{Value: nan, Margin: nan}, Theory: nan}
	var left leftOut
	for _, place := range f.Group(cells, f.along) {
		if x := f.Level(place[0], r.X); x < f.options.From || f.options.To > 0 && x > f.options.To {
			continue
		}
		r.Cells, r.Places = append(r.Cells, place...), r.Places+1
		contest := f.Best(place, r.Metric, f.options.Maximize)
		winner, sample := contest.Winner, contest.HeldOut
		if left.barred = left.barred || len(contest.Barred) > 0; winner == nil {
			if AnyDiverged(place) {
				r.Diverged = append(r.Diverged, f.Level(place[0], r.X))
			}
			continue
		}
		if sample.X = f.Level(winner, r.X); math.IsNaN(sample.X) {
			continue
		}
		at, repeated := slices.BinarySearchFunc(r.Samples, sample.X, func(s fit.Sample, x float64) int { return cmp.Compare(s.X, x) })
		switch {
		case sample.X <= 0 || sample.Mean() <= 0:
			left.notPositive = append(left.notPositive, sample.X)
		case !repeated:
			r.Samples, r.Winners = slices.Insert(r.Samples, at, sample), slices.Insert(r.Winners, at, winner)
		case r.Winners[at].Run != winner.Run && !slices.Contains(left.repeated, sample.X):
			left.repeated = append(left.repeated, sample.X)
		}
	}
	var err error
	if r.Theory, left.noTheory, err = f.theoryOf(r.Fit, cells); err != nil {
		return nil, err
	}
	if len(r.Samples) >= FewestPoints && left.repeated == nil {
		if r.Slope = fit.Slope(r.Samples); !math.IsNaN(r.Theory) {
			r.Verdict = fit.Verdict(r.Slope, r.Theory, cmp.Or(f.options.Tolerance, DefaultTolerance))
		}
	}
	r.Notes = f.notes(r, left)
	return r, nil
}

// theoryOf returns the slope that theory gives every cell of a group, or NaN and perhaps the reason.
func (f *fitter) theoryOf(fitted settings.Fit, cells []*Cell) (slope float64, whyNot string, err error) {
	moving := slices.Concat(f.along, f.BestOver)
	batchMoves := slices.ContainsFunc(append([]string{"b"}, f.Sweep.Settings.Sources["b"]...), func(axis string) bool { return slices.Contains(moving, axis) })
	for i, c := range cells {
		own := c.Slope
		// The count of gradients is T times b, so with one b it has T's slope.
		sameX := fitted.X == c.Setup.Fit.X || fitted.X == "gradient_evaluations" && c.Setup.Fit.X == "T" && !batchMoves
		if f.theory != nil {
			v, err := f.theory.Eval(func(i int) any { return cmp.Or[any](f.Coord(c, f.uses[i]), f.Level(c, f.uses[i])) })
			var numeric bool
			if own, numeric = value.Float(v); err != nil || !numeric {
				return 0, "", usage.Errorf("--theory must give a number: %w", cmp.Or(err, fmt.Errorf("it gave %v", v)))
			} else if !value.Finite(own) {
				return math.NaN(), "its expression is not finite here", nil
			}
		} else if !sameX || fitted.Metric != c.Setup.Fit.Metric {
			own = math.NaN()
		}
		if i > 0 && cmp.Compare(own, slope) != 0 {
			return math.NaN(), "its slope changes along " + fitted.X, nil
		}
		slope = own
	}
	return slope, "", nil
}
