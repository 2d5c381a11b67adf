package series

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/system/processors"
	"github.com/sweep/sweep/internal/usage"
)

// DefaultTolerance is how far from theory a slope may lie and still agree.
const DefaultTolerance = 0.05

// FewestPoints is how many values of x a fit needs.
const FewestPoints = 3

// RateOptions say what to fit, in the user's words. The zero value fits what the solvers' theories are about.
type RateOptions struct {
	X, Along, Metric, Theory, Where string
	From, To, Tolerance, Within     float64
	BestOver, By                    []string
	Winner                          string
	Floor                           bool
	Maximize                        bool
}

// Rates holds a fit for each group of a sweep.
type Rates struct {
	*Grid
	GroupBy  []string
	BestOver []string
	Rates    []*Rate

	options RateOptions
	xs      map[string]names.Field // by the name that a cell's theory gives x
	metrics []names.Field
	winner  names.Field // whose best value is fitted in place of the metric, if it has a name
	along   []string    // the axes that move x
	theory  *expr.Expression
}

// A Rate is the fit of one group.
type Rate struct {
	X, Metric names.Field
	First     *Cell        // of the group, which gives its coordinates
	Cells     []*Cell      // all of the group's that lie between from and to
	Samples   []fit.Sample // those that could be used, by ascending x
	Contests  []Contest    // behind each sample
	Diverged  []float64    // the values of x that were left out for that
	Places    int          // values of x, usable or not
	Slope     fit.Estimate // NaN if there is no fit
	Law       *Law         // if it has a floor

	// Judge sets the rest. A number that is not known is NaN.
	Theory, Predicted, Needed float64
	Verdict                   string // empty without theory or fit
	Notes                     []notes.Note

	notPositive, repeated, awaited []float64 // values of x that were left out
	beyondGrid                     int       // values of x at which the winner may lie beyond the values that were tried
}

// FitRates groups a sweep by its coordinates, less the seed and the axes that move x, and fits each group.
func (s *Study) FitRates(ctx context.Context, options RateOptions) (*Rates, error) {
	options.Tolerance = cmp.Or(options.Tolerance, DefaultTolerance)
	f := &Rates{options: options, xs: map[string]names.Field{}}
	fields, err := f.readOptions(s)
	if err != nil {
		return nil, err
	}
	load := s.Load
	// A search's winners are those of its own goal, whichever metric is fitted.
	if goals, _ := s.GoalMetrics(); s.Sweep.Settings.Search != nil && !slices.Equal(goals, f.metrics) &&
		len(only(f.along, s.Sweep.Settings.Searched())) == 0 && options.Winner == "" {
		load = s.LoadWinners
	}
	f.Grid, err = load(ctx, options.Where, fields...)
	if err != nil {
		return nil, err
	}
	f.GroupBy = Without(f.Axes, slices.Concat(f.along, f.BestOver)...)
	if err := f.poolOutsideRuns(); err != nil {
		return nil, err
	}
	groups := f.Group(f.Cells, f.GroupBy)
	f.Rates = make([]*Rate, len(groups))
	return f, processors.Each(ctx, len(groups), func(i int) error {
		f.Rates[i] = f.fitGroup(groups[i])
		if options.Winner != "" {
			f.fitWinners(f.Rates[i])
		} else if options.Floor {
			return f.Rates[i].fitFloor(ctx)
		}
		return nil
	})
}

// poolOutsideRuns groups the runs without a grid, and averages those of a group that share an x.
func (f *Rates) poolOutsideRuns() error {
	by, err := f.FindSplit(f.options.By)
	if err != nil || !f.Sweep.Settings.Outside {
		return err
	}
	x := f.xs[f.Sweep.Settings.Fits[0].X]
	if len(f.options.By) == 0 {
		by = f.unlikeAxes([]names.Field{x}, f.along, f.BestOver)
	}
	f.GroupBy = by
	if x.Source != names.Param {
		f.along = Without(f.Axes, slices.Concat(by, f.BestOver)...) // each setting has an x of its own
		return nil
	}
	f.Pool(only(f.Axes, slices.Concat(by, f.along, f.BestOver)))
	return nil
}

// readOptions finds what the user's names mean, and returns the fields to load.
func (f *Rates) readOptions(s *Study) (fields []names.Field, err error) {
	o := f.options
	if !(min(o.From, o.To, o.Tolerance) >= 0) {
		return nil, usage.Errorf("from, to and tolerance must be positive")
	} else if o.To > 0 && o.From > o.To {
		return nil, usage.Errorf("--from is larger than --to")
	}
	if f.metrics, err = s.FindMetrics(o.Metric); err != nil {
		return nil, err
	}
	if o.Within > 0 && o.Winner != "" {
		o.BestOver = append(slices.Clip(o.BestOver), o.Winner)
	}
	over, err := s.FindAxes("best-over", o.BestOver...)
	if err != nil {
		return nil, err
	}
	f.BestOver = only(s.Sweep.Settings.Axes, s.Sweep.Settings.WithZipped(over...))
	fields = slices.Clone(f.metrics)
	for _, main := range s.Sweep.Settings.Fits {
		x, along, err := f.findX(s, main.X)
		if err != nil {
			return nil, err
		}
		f.xs[main.X] = x
		fields = append(fields, x)
		f.along = append(f.along, s.Sweep.Settings.WithZipped(along)...)
	}
	f.BestOver = only(s.Sweep.Settings.Axes, slices.Concat(f.BestOver, Without(s.Sweep.Settings.Searched(), f.along...)))
	if both := only(f.BestOver, f.along); len(both) > 0 {
		return nil, usage.Errorf("--best-over cannot name %s, since x moves with it", both[0])
	}
	if o.Within > 0 && o.Winner == "" {
		return nil, usage.Errorf("--within needs --winner")
	}
	if o.Winner != "" {
		if len(f.BestOver) == 0 || o.Floor {
			return nil, usage.Errorf("--winner needs --best-over or a search, and takes no --floor")
		}
		if f.winner, err = s.FindQuantity("winner", o.Winner); err != nil {
			return nil, err
		}
		fields = append(fields, f.winner)
	}
	if o.Theory != "" {
		f.theory, err = s.ParseSetting("theory", o.Theory)
	}
	return fields, err
}

// findX returns what to fit against where a solver's theory names main, and the axis that moves it.
func (f *Rates) findX(s *Study, main string) (x names.Field, along string, err error) {
	x, found := s.Names.Resolve(main)
	if !found || x.Name != main { // a program's N is not the theory's n, unless the user says so
		x = names.Field{Source: names.Param, Name: main}
	}
	if f.options.X != "" {
		if x, err = s.FindQuantity("x", f.options.X); err != nil {
			return x, "", err
		}
	}
	if f.options.Along == "" {
		along, err = s.axisBehind(x)
		return x, along, err
	}
	axes, err := s.FindAxes("along", f.options.Along)
	if err != nil {
		return x, "", err
	}
	return x, axes[0], nil
}

func (f *Rates) fitGroup(cells []*Cell) *Rate {
	nan, first := math.NaN(), cells[0]
	r := &Rate{
		X: cmp.Or(f.xs[first.Setup.Fit.X], f.xs[f.Sweep.Settings.Fits[0].X]), Metric: MetricOf(first, f.metrics), First: first,
		Slope: fit.Estimate{Value: nan, Margin: nan}, Theory: nan, Predicted: nan, Needed: nan,
	}
	for _, rivals := range f.Group(cells, f.along) {
		x := rivals[0].Level(r.X)
		if x < f.options.From || f.options.To > 0 && x > f.options.To {
			continue
		}
		r.Cells = append(r.Cells, rivals...)
		r.Places++
		if contest := Best(rivals, r.Metric, f.options.Maximize); contest.Winner != nil && f.Awaits(contest) {
			r.awaited = append(r.awaited, x)
		} else if contest.Winner != nil {
			contest.HeldOut.Sequential = f.Sweep.Settings.Precision > 0
			r.add(contest)
		} else if AnyDiverged(rivals) {
			r.Diverged = append(r.Diverged, x)
		}
	}
	if len(r.Samples) >= FewestPoints && r.repeated == nil {
		r.Slope = fit.Slope(r.Samples)
		// Outside runs share no seeds, and may differ in more than x, so their scatter about the line is all that is known of the noise.
		if f.Sweep.Settings.Outside {
			r.Slope.Margin = fit.ScatterMargin(r.Samples)
		}
	}
	return r
}

// add puts a winner's sample in its place, or records why it cannot be used.
func (r *Rate) add(contest Contest) {
	sample := contest.HeldOut
	sample.X = contest.Winner.Level(r.X)
	at, repeated := slices.BinarySearchFunc(r.Samples, sample.X, func(s fit.Sample, x float64) int { return cmp.Compare(s.X, x) })
	switch {
	case math.IsNaN(sample.X):
	case sample.X <= 0 || sample.Mean() <= 0:
		r.notPositive = append(r.notPositive, sample.X)
	case !repeated:
		r.Samples = slices.Insert(r.Samples, at, sample)
		r.Contests = slices.Insert(r.Contests, at, contest)
	case r.Contests[at].Winner.Run != contest.Winner.Run && !slices.Contains(r.repeated, sample.X):
		r.repeated = append(r.repeated, sample.X)
	}
}

// Winners returns the cell behind each sample.
func (r *Rate) Winners() (cells []*Cell) {
	for _, contest := range r.Contests {
		cells = append(cells, contest.Winner)
	}
	return cells
}
