package series

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/law"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/usage"
)

// LawOptions say what to fit, in the user's words.
type LawOptions struct {
	X, By, BestOver     []string
	Metric, Where       string
	Form, Floor, Winner string
	Within              float64
	Maximize            bool
}

// Laws holds a fit for each group of a sweep.
type Laws struct {
	*Grid
	X       []names.Field
	Metric  names.Field
	GroupBy []string
	Fitted  names.Field // the metric, or the name whose winning values are fitted
	Form    law.Form
	options LawOptions
	Laws    []*Law
}

// A Law is the fit of one group.
type Law struct {
	*law.Fit // nil if there is none
	Cells    []*Cell
	Unused   []*Cell // that have no mean
	Notes    []notes.Note

	Forecaster *law.Forecaster
}

// FitLaws groups a grid by the axes that move no x, and fits each group.
func (s *Study) FitLaws(ctx context.Context, o LawOptions) (*Laws, error) {
	l, along, err := s.findLawNames(o)
	if err != nil {
		return nil, err
	}
	over, err := s.FindAxes("best-over", o.BestOver...)
	if err != nil {
		return nil, err
	}
	if l.GroupBy, err = s.FindSplit(o.By); err != nil {
		return nil, err
	}
	load := s.LoadWinners
	searched := s.Sweep.Settings.Searched()
	var untuned []string
	if len(only(along, searched)) > 0 {
		load = s.Load
		untuned = Without(searched, along...)
	}
	if rest := Without(untuned, over...); len(rest) > 0 {
		return nil, usage.Errorf("a variable of the law is searched, so each trial would be a point, however badly it has chosen %s; "+
			"put the law's variables in the grid, and search only the rest", strings.Join(rest, ", "))
	}
	l.options = o
	l.Fitted = l.Metric
	if o.Winner != "" {
		if over = append(over, Without(searched, along...)...); len(over) == 0 {
			return nil, usage.Errorf("--winner needs --best-over or a search")
		}
		if l.Fitted, err = s.FindQuantity("winner", o.Winner); err != nil {
			return nil, err
		}
		load = s.Load
	}
	if l.Form, err = readForm(o, names.Bare(l.X...)); err != nil {
		return nil, err
	}

	if l.Grid, err = load(ctx, o.Where, append(slices.Clone(l.X), l.Metric, l.Fitted)...); err != nil {
		return nil, err
	}
	switch {
	case !s.Sweep.Settings.Outside:
		l.GroupBy = l.Beside(slices.Concat(along, over, searched)...)
	case len(o.By) == 0:
		l.GroupBy = l.unlikeAxes(l.X, along, over)
	case len(over) > 0 && !slices.ContainsFunc(l.X, func(x names.Field) bool { return x.Source != names.Param }):
		l.Pool(only(l.Axes, slices.Concat(l.GroupBy, along, over))) // or the best would be taken over the other axes too
	}
	for _, cells := range l.Group(l.Cells, l.GroupBy) {
		rivals := slices.Collect(slices.Chunk(cells, 1))
		if len(over) > 0 {
			rivals = l.Group(cells, only(l.Axes, along))
		}
		fitted, err := l.fitLaw(ctx, rivals, over)
		if err != nil {
			return nil, err
		}
		if len(untuned) > 0 {
			fitted.Notes = append(fitted.Notes, notes.Untuned(untuned))
		}
		if mixed := l.mixedAxes(cells, slices.Concat(along, over)); len(mixed) > 0 {
			fitted.Notes = append(fitted.Notes, notes.MixedSettings(mixed))
		}
		if slices.ContainsFunc(cells, func(c *Cell) bool { return c.Mixed }) {
			fitted.Notes = append(fitted.Notes, notes.Pooled)
		}
		l.Laws = append(l.Laws, fitted)
	}
	return l, nil
}

// mixedAxes returns those on which runs without a grid differ although they agree on the given ones.
func (l *Laws) mixedAxes(cells []*Cell, given []string) []string {
	if !l.Sweep.Settings.Outside {
		return nil
	}
	alike := l.Group(cells, only(l.Axes, given))
	return slices.DeleteFunc(l.Varying(Without(l.Axes, given...)), func(axis string) bool {
		return !slices.ContainsFunc(alike, func(some []*Cell) bool { return len(l.Group(some, []string{axis})) > 1 })
	})
}

func (s *Study) findLawNames(o LawOptions) (l *Laws, along []string, err error) {
	metrics, err := s.FindMetrics(o.Metric)
	if err != nil {
		return nil, nil, err
	}
	l = &Laws{Metric: metrics[0]}
	if len(o.X) == 0 {
		o.X = []string{s.Sweep.Settings.Fits[0].X}
		if _, found := s.Names.Resolve(o.X[0]); !found {
			return nil, nil, usage.Errorf("name the law's variables, as in --x N,D%s", s.Names.Hint(""))
		}
	}
	if len(o.X) > law.MaxVariables {
		return nil, nil, usage.Errorf("--x names %d variables, but the limit is %d", len(o.X), law.MaxVariables)
	}
	for _, written := range o.X {
		x, err := s.FindQuantity("x", written)
		if err != nil {
			return nil, nil, err
		} else if slices.Contains(l.X, x) || x == l.Metric {
			return nil, nil, usage.Errorf("--x names %s twice, or names the metric itself", x.Name)
		}
		behind, derived := s.Sweep.Settings.Sources[x.Name]
		if !derived || x.Source != names.Param {
			axis, err := s.axisBehind(x)
			if err != nil {
				return nil, nil, err
			}
			behind = []string{axis}
		}
		l.X = append(l.X, x)
		along = append(along, behind...)
	}
	return l, along, nil
}

func (l *Laws) fitLaw(ctx context.Context, rivals [][]*Cell, over []string) (*Law, error) {
	fitted := &Law{Cells: slices.Concat(rivals...)}
	var points []law.Observation
	lacking, onEdge := 0, 0
	for _, cells := range rivals {
		contest := Best(cells, l.Metric, l.options.Maximize)
		if l.Awaits(contest) {
			contest.Winner = nil
		}
		c := cmp.Or(contest.Winner, cells[0])
		if contest.Winner != nil {
			for _, edge := range l.Edges(contest, over) {
				fitted.Notes = append(fitted.Notes, edge)
			}
		}
		x := make([]float64, len(l.X))
		for k, field := range l.X {
			x[k] = c.Level(field)
		}
		switch {
		case contest.Winner == nil:
			fitted.Unused = append(fitted.Unused, c)
		case slices.ContainsFunc(x, math.IsNaN):
			lacking++
		case l.options.Winner != "":
			if best := contest.bestValue(l.Fitted, l.options.Within, l.options.Maximize); best.Inside {
				points = append(points, law.Observation{X: x, Sample: fit.Sample{Seeds: []int{0}, Values: []float64{best.X}}})
			} else {
				onEdge++
			}
		case l.Sweep.Settings.Outside && !c.Seeded && !c.Mixed: // nothing ties such runs together, so each is a point
			for _, v := range contest.HeldOut.Values {
				points = append(points, law.Observation{X: x, Sample: fit.Sample{Seeds: []int{0}, Values: []float64{v}}})
			}
		default:
			points = append(points, law.Observation{X: x, Sample: contest.HeldOut})
			fitted.Notes = append(fitted.Notes, Caveats(c)...)
		}
	}
	fitted.Notes = append(Missing(fitted.Cells...), fitted.Notes...)
	if left := lacking + len(fitted.Unused); left > 0 {
		fitted.Notes = append(fitted.Notes, notes.LeftOut{Points: left, Diverged: AnyDiverged(fitted.Unused)})
	}
	if onEdge > 0 {
		fitted.Notes = append(fitted.Notes, notes.NoCrossing{Points: onEdge, Name: l.Fitted.Name})
	}
	err := fitted.fit(ctx, points, names.Bare(l.X...), l.Form)
	if err == nil && fitted.Fit != nil {
		fitted.Forecaster, err = fitted.Fit.Forecaster(ctx, l.options.Form != "" || l.options.Winner != "")
	}
	return fitted, err
}

func (l *Law) fit(ctx context.Context, points []law.Observation, variables []string, form law.Form) (err error) {
	l.Fit, err = law.New(ctx, points, variables, form)
	if reason, refused := errors.AsType[law.NoFit](err); refused {
		l.Notes = append(l.Notes, notes.Fixed(reason))
		return nil
	} else if err != nil {
		return err
	}
	doubts, err := l.doubts(ctx, variables)
	l.Notes = append(l.Notes, doubts...)
	return err
}

// doubts says why a fit should not be believed.
func (l *Law) doubts(ctx context.Context, variables []string) (all []notes.Note, err error) {
	floor, least := l.FloorInterval(), math.Inf(1)
	for _, p := range l.Points {
		least = min(least, p.Mean())
	}
	hasTerms := l.Form.Shape != law.Own && l.Form.Shape != law.Product
	if hasTerms && l.Form.Floor == nil && !(floor.Low > 1e-3*least) {
		all = append(all, notes.FloorMayBeZero)
	}
	var entangled []string
	for k, name := range variables {
		switch exponent := l.Exponent(k); {
		case !hasTerms, exponent.High < -0.01: // the second is a term that clearly grows
		case !(exponent.Low > 0.01):
			all = append(all, notes.NoDecay{X: name})
		case exponent.High > 2*exponent.Low:
			all = append(all, notes.FloorOrExponent{X: name})
		}
		if l.Entangled(k) > 0.9 {
			entangled = append(entangled, name)
		}
	}
	if entangled != nil {
		all = append(all, notes.Entangled(entangled))
	}
	if l.FewPoints() {
		all = append(all, notes.FewPoints)
	}
	if l.Bends() {
		all = append(all, notes.Bends)
	}
	if !hasTerms {
		return all, nil
	}
	deciders, err := l.Deciders(ctx)
	if len(deciders) > 0 {
		note := notes.Deciders{X: variables}
		for _, i := range deciders {
			note.Points = append(note.Points, l.Points[i].X)
		}
		all = append(all, note)
	}
	return all, err
}

// fitFloor replaces a rate's straight line by a floor and a power.
func (r *Rate) fitFloor(ctx context.Context) error {
	var points []law.Observation
	for _, s := range r.Samples {
		points = append(points, law.Observation{X: []float64{s.X}, Sample: s})
	}
	r.Law = &Law{}
	r.Slope = fit.Estimate{Value: math.NaN(), Margin: math.NaN()}
	if r.repeated != nil {
		return nil
	}
	err := r.Law.fit(ctx, points, []string{r.X.Name}, law.Form{Shape: law.Additive})
	if r.Law.Fit != nil {
		e := r.Law.Exponent(0)
		r.Slope = fit.Estimate{Value: -e.Value, Margin: (e.High - e.Low) / 2, Skew: e.Value - (e.High+e.Low)/2}
	}
	return err
}
