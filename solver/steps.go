package solver

import (
	"cmp"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/numeric/arithmetic"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

var (
	seedParam        = Param{Name: "seed", Role: RoleSeed, Kind: Whole, Default: int64(1), Doc: "points that share a seed share their data"}
	checkpointsParam = Param{
		Name:    "checkpoints",
		Kind:    Whole,
		Default: int64(0),
		Range:   &Range{Max: 1000},
		Doc:     "log-spaced steps of the learning curve to record",
	}
)

var stepMetrics = []string{"excess_risk", "last_risk", "effective_dimension", "bound_approx", "bound_sample", "bound_batch", "passes"}

var (
	batchSynonyms    = []string{"batch", "batch_size"}
	stepsSynonyms    = []string{"steps", "iterations"}
	stepSizeSynonyms = []string{"lr", "learning_rate", "step", "step_size", "stepsize"}
)

// stepBound is the theorem's. The stored terms of the noise are those of labels with the variance 1.
var stepBound = &Bound{
	Terms: []BoundTerm{
		{Name: "approx", Metric: "bound_approx"},
		{Name: "sample", Metric: "bound_sample", Factor: "noise^2"},
		{Name: "batch", Metric: "bound_batch", Factor: "noise^2"},
	},
	Remark: "The bound is the sum of the three terms, and holds up to a constant: look for a ratio that stays level. " +
		"The terms of the sample and the batch include the factor noise².",
}

func shareHint(tail float64) string {
	if tail > 0 && tail < 1 {
		return "; a share of the steps is called tail"
	}
	return ""
}

// stepParams declares what sgd, exact and equivalent share.
func stepParams(largestD float64, schedules ...string) []Param {
	return slices.Concat([]Param{
		{
			Name:  "r",
			Role:  RoleExponent,
			Kind:  Number,
			Range: &Range{Min: -0.5, Max: math.Inf(1), Above: true},
			Doc:   "regularity of the optimum; below 0 the problem is hard",
		},
		{
			Name:  "nu",
			Role:  RoleExponent,
			Kind:  Number,
			Range: &Range{Max: 100, Above: true},
			Doc:   "capacity: eigenvalue i is i^(-1/nu); the theory needs at most 1",
		},
		{
			Name:     "n",
			Role:     RoleSize,
			Synonyms: []string{"samples"},
			Kind:     Whole,
			Range:    counting,
			Doc:      "size of the training set",
		},
		{Name: "b", Synonyms: batchSynonyms, Kind: Whole, Default: int64(1), Range: counting, Doc: "batch size"},
		{
			Name:     "T",
			Role:     RoleEffort,
			Synonyms: stepsSynonyms,
			Kind:     Whole,
			Range:    counting,
			Doc:      "steps; ceil(passes * n / b) if not given",
		},
		{
			Name:     "passes",
			Role:     RoleEffort,
			Sets:     "T",
			Synonyms: []string{"epochs"},
			Kind:     Number,
			Default:  int64(1),
			Range:    positive,
			Doc:      "sets T",
		},
		{Name: "L", Hint: shareHint, Kind: Whole, Range: counting, Doc: "last iterates to average; ceil(tail * T) if not given"},
		{Name: "tail", Sets: "L", Kind: Number, Default: 0.5, Range: fraction, Doc: "sets L; 1 is uniform averaging"},
		{Name: "gamma", Synonyms: stepSizeSynonyms, Kind: Number, Range: positive, Doc: "step size; c / κ² if not given"},
		{Name: "c", Sets: "gamma", Kind: Number, Default: 0.2, Range: positive, Doc: "sets gamma; the theorem needs c < 1/4"},
		{
			Name:    "schedule",
			Kind:    Text,
			Default: "none",
			Words:   append([]string{"none"}, schedules...),
			Doc:     "sets b, T and gamma from n as the theory prescribes",
		},
		{
			Name:     "d",
			Role:     RoleProblem,
			Synonyms: []string{"dim", "dimension"},
			Kind:     Whole,
			Default:  int64(1024),
			Range:    &Range{Min: 1, Max: largestD},
			Doc:      "dimension",
		},
		{
			Name:     "noise",
			Role:     RoleProblem,
			Synonyms: []string{"sigma"},
			Kind:     Number,
			Default:  int64(1),
			Range:    &Range{Max: 1e100},
			Doc:      "standard deviation of the noise in y",
		},
		{
			Name:    "design",
			Role:    RoleProblem,
			Kind:    Text,
			Default: "rademacher",
			Words:   []string{"rademacher", "gaussian"},
			Doc:     "distribution of the coordinates",
		},
		{Name: "decay", Kind: Number, Default: int64(0), Range: nonNegative, Doc: "step t has size gamma * t^(-decay)"},
		checkpointsParam,
	}, shapeParams, methodParams)
}

func ceilDiv(a, b int64) int64 { return (a-1)/b + 1 }

// ceilTimes returns ⌈x·n/b⌉, in integers where x is whole or a half, or 0 if that passes 1e18.
func ceilTimes(x float64, n, b int64) int64 {
	estimate := value.Ceil(x * float64(n) / float64(b))
	switch {
	case estimate > largestWhole:
		return 0
	case 2*x == math.Trunc(2*x) && x*float64(n) <= largestWhole:
		return ceilDiv(int64(2*x)*n, 2*b)
	}
	return max(1, int64(estimate))
}

// resolveSteps replaces passes, tail, c and schedule with b, T, L and gamma, so that
// two ways to ask for the same run give the same task.
func resolveSteps(p Point, n int64, kappa2 float64, sampling string) error {
	v := p.Values
	schedule := p.Values.Text("schedule")
	if err := exclusive(p, [2]string{"passes", "T"}, [2]string{"tail", "L"}, [2]string{"c", "gamma"}); err != nil {
		return err
	}
	if err := resolveMethod(p); err != nil {
		return err
	}
	b := v.Int("b")
	steps := v.Int("T")
	gamma := v.Float("gamma")
	if !p.Given["gamma"] {
		gamma = v.Float("c") / kappa2
	}
	if schedule != "none" {
		if err := exclusive(p, [2]string{"schedule", "b"}, [2]string{"schedule", "T"}, [2]string{"schedule", "passes"},
			[2]string{"schedule", "gamma"}); err != nil {
			return err
		}
		if !p.Given["r"] || !p.Given["nu"] {
			return refuse("schedule", "a schedule needs r and nu; `sweep data` estimates them")
		}
		exponent := 1 / (2*v.Float("r") + 1 + v.Float("nu"))
		needed := value.Ceil(arithmetic.Pow(float64(n), exponent))
		b, steps = n, int64(min(needed, largestWhole))
		switch {
		case exponent <= 1:
			steps = min(n, steps)
		case schedule != "multipass":
			return skip("with 2r + nu below 0, one pass is too few for the rate: only the multipass schedule reaches it")
		case needed > largestWhole:
			return skip("T would pass the limit of 1e18")
		}
		switch schedule {
		case "single":
			b = 1
			steps = n
			gamma *= arithmetic.Pow(float64(n), exponent-1)
		case "minibatch":
			b = ceilDiv(n, steps)
		}
	}
	if sampling == "full" {
		if b != n && (p.Given["b"] || schedule != "none") {
			return skip("sampling full needs b = n")
		}
		b = n
	}
	if steps == 0 {
		steps = ceilTimes(v.Float("passes"), n, b)
		if steps == 0 {
			return skip("T would pass the limit of 1e18")
		}
	}
	if sampling == "fresh" && (schedule == "multipass" || v.Float("passes") > 1 || p.Given["T"] && steps > ceilDiv(n, b)) {
		return skip("more than one pass of fresh samples would be new data: T may be at most ceil(n / b)")
	}
	tail := v.Int("L")
	if tail == 0 {
		tail = min(steps, ceilTimes(v.Float("tail"), steps, 1))
	} else if tail > steps {
		return skip("L is larger than T")
	}
	if !p.Given["gamma"] {
		gamma = value.Tidy(gamma)
	}
	v["b"] = b
	v["T"] = steps
	v["L"] = tail
	v["gamma"] = gamma
	for _, name := range []string{"passes", "tail", "c", "schedule"} {
		delete(v, name)
	}
	if v["ema"] != nil {
		delete(v, "L")
	}
	return nil
}

// rateTheory gives the slope −(2r+1)/(2r+1+ν), if r and ν are numbers for which it is defined.
func rateTheory(v Values) Theory {
	r, hasR := value.Float(v["r"])
	nu, hasNu := value.Float(v["nu"])
	if !hasR || !hasNu || r <= -0.5 || nu <= 0 {
		return Theory{}
	}
	return Theory{Slope: new(-(2*r + 1) / (2*r + 1 + nu))}
}

// stepNotes says where a resolved task leaves the theorem's conditions.
func stepNotes(v Values, kappa2 float64, sampling string) (notes []string) {
	r := v.Float("r")
	nu := v.Float("nu")
	gamma := v.Float("gamma")
	if value.Tidy(gamma*kappa2) >= 0.25 {
		notes = append(notes, largeStep)
	} else if gamma*kappa2/(1-v.Float("momentum")) >= v.Float("b") {
		notes = append(notes, "momentum lengthens the step by 1/(1 − momentum), which at this batch size is near the edge of stability")
	}
	if v.Float("ema") > v.Float("T")/5 {
		notes = append(notes, "ema is over a fifth of T, so the average still holds a part of the start")
	}
	if sampling == "fresh" && v.Float("b")*v.Float("T") > 1.5*v.Float("n") {
		notes = append(notes, "whole batches of fresh samples take over 1.5 times n, so the risk is that of a larger n")
	}
	if v.Float("decay") > 0 {
		notes = append(notes, decayingStep)
	}
	lastStep := gamma * math.Pow(v.Float("T"), -v.Float("decay")) / (1 - v.Float("momentum"))
	horizon := min(lastStep*cmp.Or(v.Float("L"), v.Float("T")), 1/v.Float("weight_decay"))
	if syntheticTheory(v).Slope == nil {
		nu = 0 // what follows is known of the powers alone
	}
	if nu > 0 && v["model_size"] == nil && v["sketch"] == nil && math.Pow(horizon, nu) >= v.Float("d")/4 {
		notes = append(notes, nearTruncation)
	}
	if (2*r+1)*(1-v.Float("decay")) > 2 && nu > 0 && v.Int("L") == v.Int("T") && v.Int("T") > 1 && v["warmup"] == nil {
		notes = append(notes, saturates)
	}
	return notes
}

func stepConfig(v Values) *leastsq.Config {
	shape, _ := shapeOf(v) // Resolve has passed it
	return &leastsq.Config{
		Shape: shape, Sketch: v.Int("sketch"),
		R: v.Float("r"), Nu: v.Float("nu"), Noise: v.Float("noise"), D: v.Int("d"), Gaussian: v.Text("design") == "gaussian",
		N: v.Int("n"), B: v.Int("b"), T: v.Int("T"), L: cmp.Or(v.Int("L"), v.Int("T")), Gamma: v.Float("gamma"), Decay: v.Float("decay"),
		Sampling: cmp.Or(v.Text("sampling"), "fresh"), Seed: v.Int("seed"), Checkpoints: int(v.Int("checkpoints")), Method: methodOf(v),
	}
}

func stepResult(c *leastsq.Config, outcome leastsq.Outcome, kernel string) Result {
	result := Result{Metrics: Values{"passes": float64(c.B) * float64(c.T) / float64(c.N)}, Diverged: outcome.Diverged, Kernel: kernel}
	for name, x := range outcome.Metrics {
		// A term of the theorem can overflow at a large step. The run itself is still a result.
		if value.Finite(x) || name == "excess_risk" {
			result.Metrics[name] = x
		}
	}
	for _, at := range outcome.Curve {
		result.Curve = append(result.Curve,
			Checkpoint{Step: float64(at.Step), Metric: "excess_risk", Value: at.ExcessRisk},
			Checkpoint{Step: float64(at.Step), Metric: "last_risk", Value: at.LastRisk})
	}
	return result
}

// These notes warn that a run may not have the theorem's rate. A known limit says whether it has.
const (
	largeStep      = "γκ² ≥ ¼: the step is larger than the theorem allows"
	decayingStep   = "the step decays, but the theorem is for a constant step"
	nearTruncation = "(γL)^ν is near d, so truncation shows"
	saturates      = "uniform averaging saturates for r above ½"
)

// syntheticTheory is rateTheory for a built-in problem. With no noise, n samples can still teach at most n modes.
func syntheticTheory(v Values) Theory {
	theory := rateTheory(v)
	if noise, given := value.Float(v["noise"]); given && noise == 0 && theory.Slope != nil {
		theory.Slope = new(-(2*v.Float("r") + 1) / v.Float("nu"))
	}
	if v["spectrum"] != nil || v["signal"] != nil || v.Float("nu") > 1 {
		return Theory{}
	}
	return theory
}
