package solver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/numeric/arithmetic"
	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

type ridge struct{}

var lambdaParam = Param{
	Name:     "lambda",
	Synonyms: []string{"alpha"},
	Kind:     Number,
	Range:    &Range{Max: 1e100},
	Doc:      "the penalty; n^(-1/(2s+1+nu)) with s = min(r, 1/2) if not given",
}

var trainingSets cache[*leastsq.Ridge]

var ridgeInfo = Info{
	Name: "ridge", Version: 1, Revisions: 1, PlainSeed: true, Metrics: []string{"excess_risk"},
	Summary: "ridge regression on the very samples that sgd sees with the same seed, or on a data file",
	Params: slices.Concat(paramsNamed(sgdInfo, "r", "nu", "n", "d", "noise", "design", "seed"),
		shapeParams, []Param{lambdaParam}, dataParams),
}

func paramsNamed(info Info, names ...string) []Param {
	return slices.DeleteFunc(slices.Clone(info.Params), func(p Param) bool { return !slices.Contains(names, p.Name) })
}

func (ridge) Describe() Info { return ridgeInfo }

func (ridge) Resolve(p Point) (Task, error) {
	v := p.Values
	data, _, err := resolveProblem(p, "ridge")
	if err != nil {
		return Task{}, err
	}
	if v["training_set"] == "file" {
		delete(v, "seed")
	}
	n := v.Float("n")
	d := min(v.Float("d"), cmp.Or(v.Float("sketch"), v.Float("d")))
	nu := v.Float("nu")
	if err := resolvePenalty(p); err != nil {
		return Task{}, err
	}
	size, lambda := min(n, d), v.Float("lambda")
	if size > dataset.MaxFeatures+1 || size*d > 2e8 {
		return Task{}, skip("ridge takes at most 8,192 of the smaller of n and d, and 200 million of that times d")
	}
	notes := dataNotes(data)
	if data == nil && v["sketch"] == nil && syntheticTheory(v).Slope != nil && n > d && lambda > 0 && math.Pow(lambda, -nu) >= d/4 {
		notes = append(notes, "λ^−ν is near d, so truncation shows")
	}
	if data == nil && n <= d && max(lambda, math.Pow(n, -1/nu)) < 1e-12 {
		notes = append(notes, "λ and the n-th eigenvalue are near rounding error, which acts as a larger λ")
	}
	perProduct := 4e-11
	if v["design"] == "rademacher" && n > d {
		perProduct = 3e-12
	}
	cost := 1e-4 + 2e-9*n*d + perProduct*n*d*size + 1e-10*size*size*size
	return Task{
		Params: v, Cost: cost, Shared: decomposition(v, data), Theory: syntheticTheory(v),
		Notes: notes, Revision: dataRevision(data), Neighbours: keyWithout(v, "lambda", "seed"),
	}, nil
}

func resolvePenalty(p Point) error {
	v := p.Values
	if p.Given["lambda"] {
		return nil
	}
	if !p.Given["r"] || !p.Given["nu"] {
		return refuse("data", "solver ridge needs lambda, or r and nu to choose it; `sweep data` estimates them")
	}
	v["lambda"] = value.Tidy(arithmetic.Pow(v.Float("n"), -1/(2*min(v.Float("r"), 0.5)+1+v.Float("nu"))))
	return nil
}

// ridgeConfig is that of a run on one training set.
func ridgeConfig(v Values) *leastsq.Config {
	c := stepConfig(v)
	c.Sampling = "full"
	return c
}

func (ridge) Memory(v Values) int64 {
	size := min(v.Int("n"), v.Int("d"), cmp.Or(v.Int("sketch"), v.Int("d")))
	return 8*(4*size*size+(size+8)*v.Int("d")) + sketchMemory(v)
}

func (ridge) Solve(ctx context.Context, task Task, run Run) (Result, error) {
	kernels, err := kernel.Selected()
	if err != nil {
		return Result{}, err
	}
	c, err := configWithData(task.Params, run)
	if err != nil {
		return Result{}, err
	}
	if err := drawSketch(ctx, c, task.Params, kernels); err != nil {
		return Result{}, err
	}
	key := fmt.Sprintf("%s %p", keyWithout(task.Params, "lambda"), c.Data)
	set, err := trainingSets.get(ctx, key, func() (*leastsq.Ridge, error) { return leastsq.NewRidge(ctx, *c, kernels) })
	if err != nil {
		return Result{}, err
	}
	risk, err := set.Risk(task.Params.Float("lambda"))
	return Result{Metrics: Values{"excess_risk": risk}, Kernel: kernels.Name}, err
}

func (ridge) Predict(s Series) (p Prediction) {
	first := s.Points[0].Params
	if first["data"] != nil || syntheticTheory(first).Slope == nil {
		return p
	}
	g := &growth{points: s.farPoints()}
	if first["sketch"] != nil {
		return Prediction{Unknown: true}
	}
	p = ridgeLimit(s, g)
	p.Void = truncation(s, ridgeRisk)
	if p.Slope == nil && len(s.Tuned) == 0 && !g.turning {
		p.Slope = limitFarOut(g.points, ridgeRisk)
	}
	p.Unknown = p.Slope == nil
	if p.Slope != nil && len(s.Tuned) == 0 && !s.Quick && !g.failed && !g.logarithmic {
		p.Needed = neededForRidge(g, *p.Slope, s.Tolerance)
	}
	return p
}

func ridgeRisk(v Values, d float64) float64 {
	size := leastsq.Size{N: v.Float("n"), D: d}
	return ridgeConfig(v).EstimateRidge(size, v.Float("lambda"))
}

func neededForRidge(g *growth, limit, tolerance float64) *float64 {
	anchor := g.points[len(g.points)-1]
	powers := map[string]float64{"n": g.ofParam("n"), "lambda": g.ofParam("lambda")}
	return settledFrom(mostDecades, limit, tolerance, func(decade float64) float64 {
		v := maps.Clone(anchor.Params)
		for name, power := range powers {
			v[name] = v.Float(name) * math.Pow(math.Pow(10, decade)/anchor.X, power)
		}
		return math.Log10(ridgeRisk(v, math.Inf(1)))
	})
}

// ridgeLimit balances the bias λ^min(2r+1, 2) against the variance λ^(−ν)/n.
func ridgeLimit(s Series, g *growth) (p Prediction) {
	g.requireConstant("r", "nu", "noise")
	last := g.last()
	n := g.ofParam("n")
	lambda := g.ofParam("lambda")
	dimension := g.ofParam("d")
	r, nu := last.Float("r"), last.Float("nu")
	smoothness := min(2*r+1, 2)
	if slices.Equal(s.Tuned, []string{"lambda"}) {
		lambda = -n / (smoothness + nu)
	} else if len(s.Tuned) > 0 || last.Float("lambda") == 0 {
		return p
	}
	// Few samples act as a penalty of their own, and none at all is no worse than a large one.
	lambda = min(0, max(lambda, -n/nu))
	if g.failed || last.Float("noise") == 0 || n < slack || dimension > slack && dimension < -nu*lambda-slack {
		return p
	}
	p.Slope = new(max(smoothness*lambda, -nu*lambda-n) + 0)
	if best := -n / (smoothness + nu); math.Abs(lambda-best) > slack {
		p.Explanations = append(p.Explanations,
			fmt.Sprintf("λ goes like %s^%.2f, but ridge's best rate needs %[1]s^%.2[3]f", s.X, lambda+0, best))
	} else if r > 0.5 {
		p.Explanations = append(p.Explanations, "ridge saturates: its bias falls no faster than λ², however smooth the target")
	}
	return p
}

func keyWithout(v Values, names ...string) string {
	rest := maps.Clone(v)
	for _, name := range names {
		delete(rest, name)
	}
	return value.JSON(map[string]any(rest))
}
