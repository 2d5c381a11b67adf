package solver

import (
	"fmt"
	"math"
	"slices"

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
	if p.Slope == nil && p.Doubt == "" && len(s.Tuned) == 0 && !g.turning && showsFarOut(g.last(), s.Metric) {
		p.Slope = limitFarOut(g.points, stepRisk(s.Metric, false))
	}
	p.Unknown = p.Slope == nil
	if g.points[len(g.points)-1].X < farEnough {
		p.Error = slack
	}
	if s.X == "n" && s.Metric == "excess_risk" {
		p.Theory = bestSlope(&growth{points: g.points})
	}
	last := s.Points[len(s.Points)-1].Params
	farFromD := math.Pow(last.Float("gamma")*last.Float("T"), last.Float("nu"))*1e6 < last.Float("d")
	if first["model_size"] == nil && first["sketch"] == nil && (!farFromD || !s.Quick) {
		p.Void = truncation(s, stepRisk(s.Metric, true))
	}
	if p.Slope != nil {
		p.Moot = []string{largeStep, decayingStep, nearTruncation, saturates}
	}
	return p
}

// showsFarOut reports whether the largest sizes can be trusted to show the limit. With a sketch, or where it hangs on
// how an anneal of an unknown kind ends, a term may take over only beyond them.
func showsFarOut(v Values, metric string) bool {
	averages := metric == "excess_risk" && 10*v.Float("L") > v.Float("T")
	return v["sketch"] == nil && (averages || !math.IsNaN(leastsq.OutlineOf(v.Text("anneal")).Fade))
}

func measurePowers(g *growth, metric string) leastsq.Powers {
	g.requireConstant("r", "nu", "decay", "design", "sampling", "anneal", "cooldown", "momentum", "nesterov")
	c := stepConfig(g.last())
	powers := leastsq.Powers{
		R: c.R, Nu: c.Nu, Decay: c.Decay, Method: c.Method, Noiseless: c.Noise == 0, Sampling: c.Sampling,
		Outline: leastsq.OutlineOf(c.Anneal),
		N:       g.ofParam("n"), B: g.ofParam("b"), T: g.ofParam("T"), Gamma: g.ofParam("gamma"), Noise: g.ofParam("noise"),
		WeightDecay: g.ofParam("weight_decay"), ModelSize: g.ofParam("model_size"),
	}
	if c.Sketch > 0 {
		powers.Sketched = true
		powers.Method.ModelSize = c.Sketch
		powers.ModelSize = g.ofParam("sketch")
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
	least := 0.0
	unknown := false
	for i := range trials + 1 {
		powers.Gamma = -powers.T * float64(i) / trials
		limit := powers.Limit()
		unknown = unknown || math.IsNaN(limit)
		if limit < least {
			least = limit
		}
	}
	if unknown && least > -slack { // it is known only of the steps that are too small to learn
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

// sketchRoom is how many times larger than a sketch d must be to count as unlimited.
const sketchRoom = 100

// limitByPowers knows the limit of settings that grow like powers. That of tuned ones is the limit of the best choice.
func limitByPowers(s Series, g *growth) (p Prediction) {
	powers := measurePowers(g, s.Metric)
	last := s.Points[len(s.Points)-1].Params
	tunesStep := slices.Contains(s.Tuned, "gamma") || slices.Contains(s.Tuned, "c")
	tunesBatch := slices.Contains(s.Tuned, "b")
	isKnown := func(name string) bool { return slices.Contains(tunable, name) || name == "c" }
	switch {
	case g.failed || powers.N < slack && powers.T < slack:
		return p
	case powers.Sketched && last.Float("d") < sketchRoom*last.Float("sketch"):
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
	if !s.Quick && !g.logarithmic && !powers.Sketched && leastsq.IsNamedAnneal(powers.Method.Anneal) {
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
	const trials = 200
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
