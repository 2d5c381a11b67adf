package solver

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

// tunable are the parameters for which the best limit is known, if they are chosen anew at each point.
var tunable = []string{"gamma", "L", "ema", "momentum", "nesterov", "b", "T"}

// withHalfTail averages the last half of the steps. No average has a better limit.
func withHalfTail(powers leastsq.Powers) leastsq.Powers {
	powers.L = powers.T
	powers.BeforeTail = powers.T
	powers.Method.EMA = 0
	return powers
}

// predictSteps gives the limit of the slope for the solvers that take steps, from how their settings grow.
func predictSteps(s Series) (p Prediction) {
	first := s.Points[0].Params
	if first["data"] != nil || s.Metric != "excess_risk" && s.Metric != "last_risk" || syntheticTheory(first).Slope == nil {
		return p
	}
	g := &growth{points: s.farPoints()}
	p = limitByPowers(s, g)
	if p.Slope == nil && p.Doubt == "" && len(s.Tuned) == 0 {
		p.Slope = limitFarOut(g.points, s.Metric)
	}
	p.Unknown = p.Slope == nil
	if g.points[len(g.points)-1].X < farEnough {
		p.Error = slack
	}
	if s.X == "n" && s.Metric == "excess_risk" {
		p.Theory = bestSlope(&growth{points: g.points})
	}
	if first["model_size"] == nil && first["sketch"] == nil {
		p.Void = truncation(s)
	}
	if p.Slope != nil {
		p.Moot = []string{largeStep, decayingStep, nearTruncation, saturates}
	}
	return p
}

func measurePowers(g *growth, metric string) leastsq.Powers {
	g.requireConstant("r", "nu", "decay", "design", "sampling", "anneal", "cooldown", "momentum", "nesterov")
	c := stepConfig(g.last())
	powers := leastsq.Powers{
		R: c.R, Nu: c.Nu, Decay: c.Decay, Method: c.Method, Noiseless: c.Noise == 0, Sampling: c.Sampling,
		N: g.ofParam("n"), B: g.ofParam("b"), T: g.ofParam("T"), Gamma: g.ofParam("gamma"), Noise: g.ofParam("noise"),
		WeightDecay: g.ofParam("weight_decay"), ModelSize: g.ofParam("model_size"),
	}
	// A warm-up whose steps add up to a constant, as a fixed number of them do, is in the end none.
	if warmup := g.ofParam("warmup"); warmup < -slack && warmup+powers.T+powers.Gamma < slack && c.Decay == 0 {
		powers.Method.Warmup = 0
	} else {
		g.requireConstant("warmup")
	}
	switch {
	case metric == "last_risk":
		powers.Method.EMA = 0
		powers.BeforeTail = powers.T
	case c.EMA > 0:
		powers.EMA = g.ofParam("ema")
	default:
		powers.L = g.ofParam("L")
		powers.BeforeTail = g.of(func(v Values) float64 { return float64(max(1, v.Int("T")-v.Int("L"))) })
	}
	return powers
}

// limitAtBestStep lets the step shrink like whichever power is best.
func limitAtBestStep(powers leastsq.Powers) float64 {
	const trials = 1000
	least := math.Inf(1)
	for i := range trials + 1 {
		powers.Gamma = -powers.T * float64(i) / trials
		if limit := powers.Limit(); limit < least {
			least = limit
		}
	}
	if math.IsInf(least, 1) {
		return math.NaN()
	}
	return least
}

// explainLimit says which setting keeps the limit from the best rate: the first whose change would improve it.
func explainLimit(powers leastsq.Powers, limit float64, x string) []string {
	best := -(2*powers.R + 1) / (2*powers.R + 1 + powers.Nu) * powers.N
	if limit < best+slack || powers.N < slack || powers.Noiseless {
		return nil
	}
	improves := func(changed leastsq.Powers) bool { return changed.Limit() < limit-slack }
	switch tail := withHalfTail(powers); {
	case improves(tail) && max(powers.L, powers.EMA) > powers.T-slack:
		return []string{"the average keeps too much of the start, so it saturates; a tail of half the steps does better"}
	case improves(tail):
		return []string{"too few iterates are averaged for the theorem's rate; a tail of half the steps does better"}
	}
	needed := powers.N / (2*powers.R + 1 + powers.Nu)
	if math.Abs(powers.Horizon()-needed) > slack {
		return []string{
			fmt.Sprintf("the sum of the steps grows like %s^%.2f, but the theorem's rate needs %[1]s^%.2[3]f", x, powers.Horizon(), needed),
		}
	}
	return nil
}

// sizeOf returns the counts of a run, for the given metric.
func sizeOf(v Values, metric string) (*leastsq.Config, leastsq.Size) {
	c := stepConfig(v)
	size := leastsq.Size{B: v.Float("b"), T: v.Float("T"), L: v.Float("L"), D: v.Float("d"), ModelSize: v.Float("model_size")}
	size.L = cmp.Or(size.L, size.T)
	if metric == "last_risk" {
		c.EMA, size.L = 0, 1
	}
	return c, size
}

// truncation says by how much the finite dimension moves the slope of fresh samples, if that is enough to matter.
func truncation(s Series) string {
	const visible = 0.02
	if last := s.Points[len(s.Points)-1].Params; math.Pow(last.Float("gamma")*last.Float("T"),
		last.Float("nu"))*1e6 < last.Float("d") && s.Quick {
		return ""
	}
	var logX, logRatio []float64 // of the risk with an unlimited d to the risk as it was run
	for _, point := range s.Points {
		c, size := sizeOf(point.Params, s.Metric)
		asRun := c.Estimate(size)
		size.D = math.Inf(1)
		logX = append(logX, math.Log(point.X))
		logRatio = append(logRatio, math.Log(c.Estimate(size)/asRun))
	}
	_, shift := stat.LinearRegression(logX, logRatio, nil, false)
	if value.Finite(shift) && math.Abs(shift) > visible {
		return fmt.Sprintf("d is too small: a larger one would move the slope by %+.2f", shift)
	}
	return ""
}

// neededSize continues the settings as powers from the anchor, and walks down by decades until the
// slope of the exact risk leaves the tolerance. It returns nil if that is so already at the top.
func neededSize(anchor SeriesPoint, powers leastsq.Powers, metric string, limit, tolerance float64) *float64 {
	const mostDecades = 40 // of X, and of the steps, beyond which an estimate loses its smallest modes
	stepsReachIt := math.Log10(anchor.X) + (mostDecades-math.Log10(anchor.Params.Float("T")))/max(1, powers.T)
	topDecade := min(mostDecades, math.Round(stepsReachIt))
	logRisk := func(decade float64) float64 {
		c, size := sizeOf(anchor.Params, metric)
		grown := func(exponent float64) float64 { return math.Pow(math.Pow(10, decade)/anchor.X, exponent) }
		steps := size.T * grown(powers.T)
		before := (size.T - size.L) * grown(powers.BeforeTail)
		tail := size.L * grown(powers.L)
		if size.L > size.T-size.L {
			tail = steps - before
		}
		c.Gamma *= grown(powers.Gamma)
		c.Noise *= grown(powers.Noise)
		c.WeightDecay *= grown(powers.WeightDecay)
		if c.EMA > 0 {
			c.EMA = max(1, c.EMA*grown(powers.EMA))
		}
		return math.Log10(c.Estimate(leastsq.Size{
			B: max(1, size.B*grown(powers.B)), T: steps, L: tail, D: math.Inf(1), ModelSize: size.ModelSize * grown(powers.ModelSize),
		}))
	}
	above := logRisk(topDecade)
	offAbove := math.NaN()
	for decade := topDecade - 1; decade >= 0; decade-- {
		here := logRisk(decade)
		off := math.Abs(above - here - limit)
		switch {
		case off <= tolerance:
			above, offAbove = here, off
		case math.IsNaN(offAbove):
			return nil
		case math.IsNaN(off):
			return new(math.Pow(10, decade+1))
		default:
			// Each slope belongs to the middle of its decade.
			return new(twoDigits(math.Pow(10, decade+0.5+(off-tolerance)/(off-offAbove))))
		}
	}
	return new(1.0)
}

// twoDigits rounds a size up to two significant digits.
func twoDigits(x float64) float64 {
	unit := math.Pow10(max(0, int(math.Log10(x))-1))
	return math.Ceil(x/unit) * unit
}

// farEnough is the size from which the rounding of counts no longer blurs their exponents.
const farEnough = 1e9

// bestSlope is that of theory, for noise that may be zero or shrink with n.
func bestSlope(g *growth) *float64 {
	g.requireConstant("r", "nu")
	r := g.last().Float("r")
	nu := g.last().Float("nu")
	shrinking := g.ofParam("noise")
	noiseless := -(2*r + 1) / nu
	switch {
	case g.failed:
		return nil
	case g.last().Float("noise") == 0:
		return &noiseless
	case math.Abs(shrinking) > slack/2:
		return new(min(0, max(noiseless, -(2*r+1)/(2*r+1+nu)*(1-2*shrinking))))
	}
	return nil
}

// limitFarOut follows settings that are no powers to the largest sizes, and returns the slope there if it has come to rest.
func limitFarOut(points []SeriesPoint, metric string) *float64 {
	const stretch, atRest = 4, 0.004 // points, and the change of slope from one stretch to the next
	last := len(points) - 1
	if last < 2*stretch || points[last].X < farEnough || stepConfig(points[last].Params).Sampling != "fresh" ||
		points[last].Params["sketch"] != nil {
		return nil
	}
	logRisk := func(i int) float64 {
		c, size := sizeOf(points[i].Params, metric)
		size.D = math.Inf(1)
		return math.Log(c.Estimate(size))
	}
	slope := func(i int) float64 {
		return (logRisk(i) - logRisk(i-stretch)) / math.Log(points[i].X/points[i-stretch].X)
	}
	if late := slope(last); math.Abs(late-slope(last-stretch)) <= atRest {
		return &late
	}
	return nil
}

// limitByPowers knows the limit of settings that grow like powers. That of tuned ones is the limit of the best choice.
func limitByPowers(s Series, g *growth) (p Prediction) {
	powers := measurePowers(g, s.Metric)
	tunesStep := slices.Contains(s.Tuned, "gamma") || slices.Contains(s.Tuned, "c")
	tunesBatch := slices.Contains(s.Tuned, "b")
	isKnown := func(name string) bool { return slices.Contains(tunable, name) || name == "c" }
	switch {
	case g.failed || powers.N < slack && powers.T < slack || g.last()["sketch"] != nil:
		return p
	case slices.ContainsFunc(s.Tuned, func(name string) bool { return !isKnown(name) }):
		return p
	case (tunesBatch || slices.Contains(s.Tuned, "T")) && s.spread(func(v Values) float64 { return v.Float("b") * v.Float("T") }) > 2:
		return p
	case powers.Gamma > slack && !tunesStep:
		p.Doubt = fmt.Sprintf("γ grows like %s^%.2f, so the run diverges in the end", s.X, powers.Gamma)
		return p
	case powers.Gamma > -slack && g.creepsUp("gamma") && !tunesStep:
		p.Doubt = fmt.Sprintf("γ grows slowly with %s, so the run diverges in the end", s.X)
		return p
	}

	// L differs between two batch sizes also where the share of the steps that is averaged does not.
	tunesTail := slices.Contains(s.Tuned, "L") &&
		(!tunesBatch || s.spread(func(v Values) float64 { return v.Float("L") / v.Float("T") }) > 1.2)
	if s.Metric == "excess_risk" && (tunesTail || slices.Contains(s.Tuned, "ema")) {
		powers = withHalfTail(powers)
	}
	limit := bestLimit(powers, tunesStep, tunesBatch)
	if !tunesStep && !tunesBatch && powers.FitsNoise() {
		p.Doubt = "the steps add up to so much that, where d is large, the run comes to fit the noise of its samples"
	}
	dimension := g.ofParam("d")
	if math.IsNaN(limit) || dimension > slack && dimension < powers.Nu*powers.Horizon()-slack {
		return p
	}

	p.Slope = new(limit + 0) // never −0
	if len(s.Tuned) > 0 {
		return p
	}
	p.Explanations = explainLimit(powers, limit, s.X)
	powers.Sampling = "fresh"
	if !s.Quick && !g.logarithmic && math.Abs(powers.Limit()-limit) < slack {
		p.Needed = neededSize(g.points[len(g.points)-1], powers, s.Metric, limit, s.Tolerance)
	}
	return p
}

// spread returns the ratio of a quantity's largest to its least value among the rivals.
func (s Series) spread(quantity func(Values) float64) float64 {
	least, most := math.Inf(1), 0.0
	for _, rival := range s.Rivals {
		least = min(least, quantity(rival))
		most = max(most, quantity(rival))
	}
	return most / least
}

// bestLimit lets the batch grow like whichever power is best, for the same number of samples, and likewise the step shrink.
func bestLimit(powers leastsq.Powers, tunesStep, tunesBatch bool) float64 {
	limitOf := leastsq.Powers.Limit
	if tunesStep {
		limitOf = limitAtBestStep
	}
	if !tunesBatch {
		return limitOf(powers)
	}
	const trials = 500
	least := math.NaN()
	for i := range trials {
		p := powers
		p.B = (powers.B + powers.T) * float64(i) / trials
		p.T = powers.B + powers.T - p.B
		for _, length := range []*float64{&p.L, &p.BeforeTail, &p.EMA} {
			if *length > powers.T-slack || *length > p.T {
				*length = p.T
			}
		}
		if limit := limitOf(p); limit < least || math.IsNaN(least) {
			least = limit
		}
	}
	return least
}
