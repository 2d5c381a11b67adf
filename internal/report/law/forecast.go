package law

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sweep/sweep/internal/system/processors"
)

// A Forecaster predicts with several forms, each fitted with more or less weight on the large end. It tries them
// on its own points: each is refitted without the largest, and its say falls with its error on those.
type Forecaster struct {
	Trials []Trial // of each form, the best first

	points     []Observation // by ascending product of x
	candidates []*candidate
	cuts       []int
}

// A Trial is the typical error of the logarithm with which a form predicted points that it had not seen.
type Trial struct {
	Shape      string
	Error, Say float64
}

type candidate struct {
	form   Form
	laws   []Law // fitted to the points before each cut, and last to all
	square float64
	say    float64
}

// A point weighs (its product of x / the largest)^tilt.
var tilts = []float64{0.5, 1, 2}

// heldOut are the shares of the points that the trials leave out.
var heldOut = []float64{0.6, 0.4, 0.25, 0.12}

const (
	pointsPerTerm = 4     // with fewer, a further form follows the noise
	mostForecast  = 400   // points; more are thinned
	unforeseen    = 0.25  // the share of a predicted change that a turn, of which the points show nothing, may take
	exactNoise    = 1e-10 // a variance below which the points are the law itself
	forecastDelta = 0.03  // of Huber's loss, so that noise is averaged and an outlier is not
)

func logBudget(p Observation) float64 { return math.Log(floats.Prod(p.X)) }

// Forecaster compares the fit's form with the others, unless the user has chosen it.
func (f *Fit) Forecaster(ctx context.Context, chosen bool) (*Forecaster, error) {
	c := &Forecaster{}
	sorted := slices.SortedStableFunc(
		slices.Values(f.Points),
		func(a, b Observation) int { return cmp.Compare(logBudget(a), logBudget(b)) },
	)
	for i, stride := len(sorted)-1, 1+(len(sorted)-1)/mostForecast; i >= 0; i -= stride {
		c.points = append(c.points, sorted[i])
	}
	slices.Reverse(c.points)
	labels := make([]string, f.problem.variables)
	for _, share := range heldOut {
		first := logBudget(c.points[len(c.points)-max(1, int(math.Round(share*float64(len(c.points)))))])
		cut := slices.IndexFunc(c.points, func(p Observation) bool { return logBudget(p) > first-1e-9 })
		if cut > 0 && !slices.Contains(c.cuts, cut) && check(c.points[:cut], labels, f.Form) == nil {
			c.cuts = append(c.cuts, cut)
		}
	}
	forms := []Form{f.Form}
	shapes := []string{Saturating, Broken}
	if len(labels) > 1 {
		shapes = []string{Joint}
	}
	for _, shape := range shapes {
		other := f.Form
		other.Shape = shape
		if chosen || c.cuts == nil || check(c.points[:c.cuts[0]], labels, other) != nil {
			continue
		}
		if other, borne := f.bears(other, c.points); borne {
			forms = append(forms, other)
		}
	}
	err := c.fitCandidates(ctx, forms)
	if err == nil {
		c.weigh()
	}
	return c, err
}

// bears reports whether a further form has points enough. A rising metric such as an accuracy must level off, so for that
// it is also enough to fit better beyond doubt, by the F test. It returns the form below a ceiling if that fits better.
func (f *Fit) bears(form Form, points []Observation) (Form, bool) {
	const level = 0.999
	variables := f.problem.variables
	hasEnough := len(points) >= pointsPerTerm*form.terms(variables)
	if !f.problem.rises() {
		return form, hasEnough
	}
	form.Rising = false
	other := &Fit{Form: form, Points: points}
	other.estimate()
	if hasEnough {
		return other.Form, true
	}
	added := float64(max(1, form.terms(variables)-f.Form.terms(variables)))
	spare := float64(other.spare())
	gain := (f.squares(points)/other.squares(points) - 1) * spare / added
	return other.Form, gain > distuv.F{D1: added, D2: spare}.Quantile(level)
}

// squares returns the sum of those of the errors of the logarithm.
func (f *Fit) squares(points []Observation) (sum float64) {
	for _, p := range points {
		miss := logAt(f.Law, p.X) - math.Log(p.Mean())
		sum += miss*miss + exactNoise
	}
	return sum
}

func (c *Forecaster) fitCandidates(ctx context.Context, forms []Form) error {
	counts := append(slices.Clone(c.cuts), len(c.points))
	for _, form := range forms {
		for range tilts {
			c.candidates = append(c.candidates, &candidate{form: form, laws: make([]Law, len(counts))})
		}
	}
	return processors.Each(ctx, len(forms)*len(counts), func(job int) error {
		form, at := job/len(counts), job%len(counts)
		seen := c.points[:counts[at]]
		p := problemOf(seen, forms[form])
		p.delta = forecastDelta
		best := p.solve()
		for t, tilt := range tilts {
			for i, point := range seen {
				p.weights[i] = math.Exp(tilt * (logBudget(point) - logBudget(seen[len(seen)-1])) / float64(p.variables))
			}
			best = p.descend(best.vector)
			c.candidates[form*len(tilts)+t].laws[at] = p.law(best.vector)
		}
		return nil
	})
}

// logAt is finite even where a law is not positive.
func logAt(l Law, x []float64) float64 {
	if y := l.At(x); y > 1e-100 {
		return math.Log(min(y, 1e100))
	}
	return math.Log(1e-100)
}

// weigh gives each candidate a say in inverse proportion to its mean squared error, as Bates and Granger (1969) do.
func (c *Forecaster) weigh() {
	total := 0.0
	for i, each := range c.candidates {
		for at, cut := range c.cuts {
			for _, p := range c.points[cut:] {
				miss := logAt(each.laws[at], p.X) - math.Log(p.Mean())
				each.square += miss * miss / float64((len(c.points)-cut)*len(c.cuts))
			}
		}
		if c.cuts != nil || i == 0 {
			each.say = 1 / (each.square + 1e-24)
		}
		total += each.say
	}
	for tilted := range slices.Chunk(c.candidates, len(tilts)) {
		trial := Trial{Shape: cmp.Or(tilted[0].form.Shape, Additive), Error: math.Inf(1)}
		for _, each := range tilted {
			each.say /= total
			trial.Say += each.say
			trial.Error = min(trial.Error, math.Sqrt(each.square))
		}
		if c.cuts != nil {
			c.Trials = append(c.Trials, trial)
		}
	}
	slices.SortStableFunc(c.Trials, func(a, b Trial) int { return cmp.Compare(b.Say, a.Say) })
}

// vote returns the candidates' weighted mean of the logarithm.
func (c *Forecaster) vote(at int, x []float64) (mean float64) {
	for _, each := range c.candidates {
		mean += each.say * logAt(each.laws[at], x)
	}
	return mean
}

// beyond returns how far x lies outside some points, in the logarithms, summed over the variables.
func beyond(points []Observation, x []float64) (distance float64) {
	for k := range x {
		least, most := math.Inf(1), 0.0
		for _, p := range points {
			least = min(least, p.X[k])
			most = max(most, p.X[k])
		}
		distance += math.Log(max(1, x[k]/most, least/x[k]))
	}
	return max(distance, math.Log(floats.Prod(x))-logBudget(points[len(points)-1]))
}

// noise returns the variance of the logarithm about the prediction, among the larger half of the points.
func (c *Forecaster) noise() (variance float64) {
	larger := c.points[len(c.points)/2:]
	for _, p := range larger {
		variance += math.Pow(c.vote(len(c.cuts), p.X)-math.Log(p.Mean()), 2) / float64(max(1, len(larger)-2))
	}
	return variance
}

// drift returns the variance, beyond the noise, that a prediction has at a distance. It goes by the trial that reached most nearly as far.
func (c *Forecaster) drift(distance, noise float64) (variance float64) {
	leastGap := math.Inf(1)
	for at, cut := range c.cuts {
		var missed, travelled, reach float64
		for _, p := range c.points[cut:] {
			missed += math.Pow(c.vote(at, p.X)-math.Log(p.Mean()), 2) - noise
			reach = beyond(c.points[:cut], p.X)
			travelled += reach * reach
		}
		if gap := math.Abs(math.Log(reach / distance)); gap < leastGap {
			leastGap = gap
			variance = max(missed, 0) / travelled * distance * distance
		}
	}
	return variance
}

// Predict returns the interval for what will be observed at x. It has no ends if there were too few points for a trial.
func (c *Forecaster) Predict(x []float64) Interval {
	all := len(c.cuts)
	mean := c.vote(all, x)
	if all == 0 {
		return Interval{math.Exp(mean), math.NaN(), math.NaN()}
	}
	noise := c.noise()
	distance := beyond(c.points, x)
	drift := c.drift(distance, noise)
	if distance > 0 && noise > exactNoise {
		change := mean - c.vote(all, c.points[len(c.points)-1].X)
		drift = max(drift, math.Pow(unforeseen*change, 2))
	}
	spare := float64(max(1, len(c.points)-c.candidates[0].form.terms(len(x))))
	margin := distuv.StudentsT{Sigma: 1, Nu: spare}.Quantile(0.975) * math.Sqrt(noise+drift)
	high := math.Exp(mean + margin)
	if form := c.candidates[0].form; form.Rising && form.Floor != nil { // the user has named the ceiling
		high = min(high, *form.Floor)
	}
	return Interval{math.Exp(mean), math.Exp(mean - margin), high}
}
