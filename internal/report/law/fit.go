package law

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/system/processors"
)

const (
	resamples = 1000
	// mostDrawn bounds the cost of a resample. With more points, each draws so many, and its deviations are scaled down.
	mostDrawn = 2000
)

// An Observation is the measurements at one x.
type Observation struct {
	X []float64
	fit.Sample
}

// A Fit is a law, with the laws that other data might have given.
type Fit struct {
	Law
	Form      Form
	Points    []Observation
	Objective float64
	Seeds     int // over which the intervals are taken; 0 if they are over the points

	problem  *problem
	best     vector
	replicas []Law
}

// A NoFit says why some points give none.
type NoFit string

func (n NoFit) Error() string { return string(n) }

// check needs three values of each variable, since the floor and a power take three to tell.
func check(points []Observation, names []string, form Form) error {
	places := map[string]bool{}
	for _, p := range points {
		places[fmt.Sprint(p.X)] = true
	}
	for k, name := range names {
		values := map[float64]bool{}
		for _, p := range points {
			values[p.X[k]] = true
			if !(p.X[k] > 0) || !(p.Mean() > 0) || math.IsInf(p.X[k], 0) {
				return NoFit(fmt.Sprintf("no fit: a law needs positive numbers, but at %s = %v the metric is %v", name, p.X[k], p.Mean()))
			}
		}
		if len(values) == 1 && len(places) > 1 {
			return NoFit(fmt.Sprintf("no fit: %s does not vary", name))
		} else if len(values) == 2 && form.hasFreeFloor() {
			return NoFit(fmt.Sprintf("no fit: %s has two values, and a floor and a power need three", name))
		}
	}
	if needed := form.terms(len(names)) + 1; len(places) < needed {
		return NoFit(fmt.Sprintf("no fit: this law has %d terms to find, so it needs %d different points, and has %d",
			needed-1, needed, len(places)))
	}
	return nil
}

// New fits a law in some named variables. Its intervals are over the seeds, if every point has the same few or more, and else
// over the points.
func New(ctx context.Context, points []Observation, names []string, form Form) (*Fit, error) {
	if err := check(points, names, form); err != nil {
		return nil, err
	}
	f := &Fit{Form: form, Points: points, Seeds: len(points[0].Seeds)}
	y := make([]float64, len(points))
	for i, p := range points {
		y[i] = p.Mean()
		if p.Exact || len(p.Seeds) < fit.FewestSeeds ||
			!slices.Equal(slices.Sorted(slices.Values(p.Seeds)), slices.Sorted(slices.Values(points[0].Seeds))) {
			f.Seeds = 0
		}
	}
	if slices.Min(y) == slices.Max(y) && form.Shape != Product {
		return nil, NoFit("no fit: the metric does not vary")
	}
	if f.estimate(); math.IsInf(f.Objective, 1) {
		return nil, NoFit("no fit: the form is not positive at every point, for any start that was tried")
	}
	resamples := resamples
	if form.Shape == Own {
		resamples /= 5 // each costs far more
	}
	f.replicas = make([]Law, cmp.Or(f.Seeds, resamples))
	return f, processors.Each(ctx, len(f.replicas), func(i int) error {
		var p *problem
		if f.Seeds > 0 {
			p = f.withoutSeed(points[0].Seeds[i])
		} else {
			p = f.resamplePoints(rand.New(rand.NewPCG(1, uint64(i))))
		}
		f.replicas[i] = p.law(p.descend(f.best).vector)
		return nil
	})
}

// estimate fits the form. Where the data rise, it also tries it below a ceiling, and keeps the better.
func (f *Fit) estimate() {
	f.problem = problemOf(f.Points, f.Form)
	best := f.problem.solve()
	if f.problem.rises() && f.Form.Shape != Own && f.Form.Shape != Product {
		rising := *f.problem
		rising.Rising = true
		if other := rising.solve(); other.loss < best.loss {
			f.problem, best = &rising, other
		}
	}
	f.Form = f.problem.Form
	f.best = best.vector
	f.Objective = best.loss
	f.Law = f.problem.law(best.vector)
}

func (p *problem) rises() bool {
	trend := 0.0
	for i, logY := range p.logY {
		trend += logY * floats.Sum(p.logX[i][:])
	}
	return trend > 0
}

// resamplePoints gives each a random weight, as in Rubin's Bayesian bootstrap. Drawing whole points leaves out a third
// of them, which makes the intervals of a small table too wide.
func (f *Fit) resamplePoints(rng *rand.Rand) *problem {
	p, count := *f.problem, len(f.Points)
	if count <= mostDrawn {
		p.weights = make([]float64, count)
		for i := range count {
			p.weights[i] = rng.ExpFloat64()
		}
		return &p
	}
	p.logX = nil
	p.logY = nil
	p.weights = p.weights[:mostDrawn]
	for range mostDrawn {
		i := rng.IntN(count)
		p.logX = append(p.logX, f.problem.logX[i])
		p.logY = append(p.logY, f.problem.logY[i])
	}
	return &p
}

// withoutSeed leaves one out at every point, since the runs of one seed may share their data.
func (f *Fit) withoutSeed(seed int) *problem {
	p := *f.problem
	p.logY = slices.Clone(p.logY)
	for i, point := range f.Points {
		mean := point.Mean()
		p.logY[i] += math.Log1p((mean - point.Values[slices.Index(point.Seeds, seed)]) / mean / float64(f.Seeds-1))
	}
	return &p
}

// spare is the number of points beyond the terms of the law.
func (f *Fit) spare() int { return len(f.Points) - f.Form.terms(len(f.Points[0].X)) }

// FewPoints reports whether a bootstrap has too few residuals to tell the noise. Its intervals are then widened as Student's are.
func (f *Fit) FewPoints() bool { return f.Seeds == 0 && f.spare() < 5 }

// An Interval is an estimate with the ends of its 95% interval.
type Interval struct{ Value, Low, High float64 }

// Interval returns that of a quantity of the law. It has no ends if more than a few resamples lack the quantity.
func (f *Fit) Interval(of func(Law) float64) Interval {
	var values []float64
	for _, replica := range f.replicas {
		if v := of(replica); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	estimate := of(f.Law)
	if len(values) < len(f.replicas)*39/40 || math.IsNaN(estimate) {
		return Interval{estimate, math.NaN(), math.NaN()}
	}
	if f.Seeds > 0 {
		degrees := float64(f.Seeds - 1)
		margin := distuv.StudentsT{Sigma: 1, Nu: degrees}.Quantile(0.975) * math.Sqrt(degrees*stat.PopVariance(values, nil))
		return Interval{estimate, estimate - margin, estimate + margin}
	}
	slices.Sort(values)
	stretch := math.Sqrt(min(1, mostDrawn/float64(len(f.Points))))
	if f.FewPoints() {
		stretch = distuv.StudentsT{Sigma: 1, Nu: float64(f.spare())}.Quantile(0.975) / distuv.UnitNormal.Quantile(0.975)
	}
	end := func(share float64) float64 {
		return estimate + stretch*(stat.Quantile(share, stat.Empirical, values, nil)-estimate)
	}
	return Interval{estimate, min(end(0.025), estimate), max(end(0.975), estimate)}
}

// PositiveInterval is Interval for a quantity that spreads by ratios.
func (f *Fit) PositiveInterval(of func(Law) float64) Interval {
	logs := f.Interval(func(l Law) float64 { return math.Log(of(l)) })
	return Interval{of(f.Law), math.Exp(logs.Low), math.Exp(logs.High)}
}

// FloorInterval returns that of the floor, which is never below 0.
func (f *Fit) FloorInterval() Interval {
	floor := f.Interval(func(l Law) float64 { return l.Floor })
	floor.Low = max(floor.Low, 0)
	// The fit would go below 0 if it could. So the form is wrong, and says no more than that the floor lies under the data.
	if floor.High == 0 && f.Form.hasFreeFloor() && f.Objective > 1e-12*float64(len(f.Points)) {
		floor.High = math.Exp(f.problem.level + slices.Min(f.problem.logY))
	}
	return floor
}

// Exponent returns the interval of one.
func (f *Fit) Exponent(k int) Interval {
	if f.Form.Shape == Own {
		return Interval{math.NaN(), math.NaN(), math.NaN()}
	}
	return f.Interval(func(l Law) float64 { return l.Exponents[k] })
}
