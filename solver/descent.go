package solver

import (
	"context"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver/internal/convex"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

type descent struct{}

var descentInfo = Info{
	Name: "descent", Version: 1, Revisions: 1, PlainSeed: true, Metric: "suboptimality", Bound: &Bound{Metric: "bound"},
	Diagnostics: []string{"optimum_gap"},
	Metrics:     []string{"regret", "suboptimality", "bound", "optimum_gap", "gradient_evaluations", "G"},
	Summary:     "online, stochastic and full gradient descent on a convex Lipschitz loss, beside its bound",
	Params: append([]Param{
		{
			Name:    "method",
			Kind:    Text,
			Default: "sgd",
			Words:   []string{"ogd", "sgd", "gd"},
			Doc:     "the next example in file order, b random examples, or all",
		},
		{
			Name:    "loss",
			Role:    RoleProblem,
			Kind:    Text,
			Default: "squared",
			Words:   []string{"squared", "absolute", "logistic", "linear"},
			Doc:     "linear is for ogd alone, and takes no data",
		},
		{Name: "radius", Role: RoleProblem, Kind: Number, Default: int64(1), Range: &Range{Max: 1e50, Above: true}, Doc: "R, of the ball"},
		{Name: "T", Role: RoleEffort, Synonyms: stepsSynonyms, Kind: Whole, Range: counting, Doc: "steps; the number of rows if not given"},
		{Name: "epsilon", Role: RoleSize, Sets: "T", Kind: Number, Range: positive, Doc: "sets T to ceil((R * G / epsilon)^2)"},
		{Name: "eta", Synonyms: stepSizeSynonyms, Kind: Number, Range: positive, Doc: "step size; R / (G * sqrt(T)) if not given"},
		{Name: "b", Synonyms: batchSynonyms, Kind: Whole, Default: int64(1), Range: counting, Doc: "batch size of method sgd"},
		{
			Name:    "gradient_noise",
			Kind:    Number,
			Default: int64(0),
			Range:   &Range{Max: 1e50},
			Doc:     "deviation of Gaussian noise on each coordinate of the gradient",
		},
		{
			Name:    "quantize",
			Kind:    Whole,
			Default: int64(0),
			Range:   nonNegative,
			Doc:     "levels of unbiased random rounding of the gradient; 0 for none",
		},
		{Name: "project", Kind: Bool, Default: true, Doc: "project on the ball after each step"},
		{
			Name:    "gradient_bound",
			Kind:    Text,
			Default: "example",
			Words:   []string{"example", "mean"},
			Doc:     "whose gradient G bounds for method gd: one example's, or the mean, which is all that it needs",
		},
		seedParam,
		checkpointsParam,
	}, dataParams...),
}

func (descent) Describe() Info { return descentInfo }

func descentConfig(v Values) *convex.Config {
	return &convex.Config{
		Method: v.Text("method"), Loss: v.Text("loss"), Radius: v.Float("radius"), Eta: v.Float("eta"), T: v.Int("T"), B: v.Int("b"),
		GradientNoise: v.Float("gradient_noise"), Levels: v.Int("quantize"), Project: v["project"] == true, Seed: v.Int("seed"),
		MeanBound: v["gradient_bound"] == "mean" && v["method"] == "gd",
	}
}

func descentTheory(method string) Theory {
	if method == "ogd" {
		return Theory{X: "T", Metric: "regret", Slope: new(0.5)}
	}
	return Theory{X: "T", Metric: "suboptimality", Slope: new(-0.5)}
}

func (descent) Resolve(p Point) (Task, error) {
	v, c := p.Values, descentConfig(p.Values)
	err := exclusive(p, [2]string{"epsilon", "T"})
	switch {
	case err != nil:
	case c.Loss == "linear":
		err = resolveLinear(p)
	case !p.Given["data"]:
		err = refuse("loss", "solver descent needs data and a target, unless it has loss: linear and method: ogd")
	default:
		c.Data, err = resolveData(p)
	}
	if err != nil {
		return Task{}, err
	}
	if c.Method != "sgd" && c.B != 1 {
		return Task{}, skip("only method sgd takes batches")
	} else if c.Method == "gd" {
		c.B = int64(c.Data.Rows)
	}
	if !c.MeanBound {
		delete(v, "gradient_bound")
	}
	g, err := c.GradientBound()
	if err != nil {
		return Task{}, refuse("data", "%v", err)
	}
	if p.Given["epsilon"] {
		if c.T = ceilTimes(math.Pow(c.Radius*g/v.Float("epsilon"), 2), 1, 1); c.T == 0 {
			return Task{}, skip("epsilon needs more than the limit of 1e18 steps")
		}
	} else if c.T == 0 {
		c.T = int64(c.Data.Rows)
	}
	notes := dataNotes(c.Data)
	if tuned := value.Tidy(c.Radius / (g * math.Sqrt(float64(c.T)))); c.Eta == 0 {
		c.Eta = tuned
	} else if c.Eta != tuned {
		notes = append(notes, "eta is not R/(G√T), so the bound need not hold")
	}
	if !c.Project && c.Loss == "squared" {
		notes = append(notes, "without projection, G bounds the squared loss's gradient only inside the ball")
	}
	delete(v, "epsilon")
	v["T"] = c.T
	v["b"] = c.B
	v["eta"] = c.Eta
	v["G"] = value.Tidy(g)
	if c.Method != "sgd" && c.Data != nil && c.GradientNoise == 0 && c.Levels == 0 {
		delete(v, "seed")
	}
	cost := 1e-4 + float64(c.T)*(float64(c.B)+2)*(1e-8+0.5e-9*v.Float("d"))
	return Task{Params: v, Cost: cost, Theory: descentTheory(c.Method), Notes: notes, Revision: dataRevision(c.Data)}, nil
}

// Predict knows no limit, since the bounds are worst cases.
func (descent) Predict(s Series) Prediction {
	p := Prediction{
		Explanations: []string{"theory is the slope of a worst-case bound; `sweep report bounds` shows whether the bound itself holds"},
	}
	// The count of gradients is T times b, so with one b it has T's slope.
	g := &growth{points: s.Points}
	g.requireConstant("b", "method")
	theory := descentTheory(g.last().Text("method"))
	if s.X == "gradient_evaluations" && s.Metric == theory.Metric && !g.failed && !slices.Contains(s.Tuned, "b") {
		p.Theory = theory.Slope
	}
	return p
}

// resolveLinear drops the data, so that the linear loss can share a grid with losses that need it.
func resolveLinear(p Point) error {
	if p.Values["method"] != "ogd" {
		return skip("the linear loss is for method ogd alone")
	}
	if !p.Given["T"] && !p.Given["epsilon"] {
		return refuse("loss", "the linear loss has no rows to count, so it needs T or epsilon")
	}
	for _, param := range dataParams {
		delete(p.Values, param.Name)
	}
	return nil
}

func (descent) Solve(ctx context.Context, task Task, run Run) (Result, error) {
	kernels, err := kernel.Selected()
	if err != nil {
		return Result{}, err
	}
	v, c := task.Params, descentConfig(task.Params)
	if c.Loss != "linear" {
		if c.Data, err = loadData(v, run.SpecDir); err != nil {
			return Result{}, err
		}
	}
	curve, err := convex.Run(ctx, c, kernels, leastsq.LogSteps(c.T, int(v.Int("checkpoints"))))
	if err != nil {
		return Result{}, err
	}
	metric := descentTheory(c.Method).Metric
	last := curve[len(curve)-1]
	steps := float64(c.T)
	bound := c.Radius * v.Float("G") / math.Sqrt(steps)
	if c.Method == "ogd" {
		bound *= steps
	}
	result := Result{Kernel: kernels.Name, Metrics: Values{
		metric: last.Value, "bound": bound, "optimum_gap": last.Gap, "gradient_evaluations": steps * float64(c.B),
	}}
	if v.Int("checkpoints") > 0 {
		for _, point := range curve {
			result.Curve = append(result.Curve, Checkpoint{Step: float64(point.Step), Metric: metric, Value: point.Value})
		}
	}
	return result, nil
}
