package main

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/sweep/sweep/solver"
)

// smoother estimates f(0) for f(x) = x^s, from n noisy values at x = 1/n, ..., 1, by the mean of those within a width of 0.
// Its squared error is a bias of the order width^2s, plus a variance of the order 1/(n·width).
type smoother struct{}

func (smoother) Describe() solver.Info {
	return solver.Info{
		Name: "smoother", Version: 1, Summary: "a local mean of noisy values", Metric: "squared_error", Metrics: []string{"squared_error"},
		Params: []solver.Param{
			{
				Name:     "s",
				Role:     solver.RoleExponent,
				Kind:     solver.Number,
				Required: true,
				Range:    &solver.Range{Max: 1, Above: true},
				Doc:      "smoothness",
			},
			{Name: "n", Role: solver.RoleSize, Kind: solver.Whole, Required: true, Range: &solver.Range{Min: 1, Max: 1e18}, Doc: "samples"},
			{
				Name:     "width",
				Role:     solver.RoleMethod,
				Kind:     solver.Number,
				Required: true,
				Range:    &solver.Range{Max: 1, Above: true},
				Doc:      "of the window",
			},
			{Name: "seed", Role: solver.RoleSeed, Kind: solver.Whole, Default: int64(1)},
		},
	}
}

func samplesUsed(v solver.Values) float64 { return math.Ceil(v.Float("n") * v.Float("width")) }

// Resolve gives the best rate that any width allows.
func (smoother) Resolve(p solver.Point) (solver.Task, error) {
	s := p.Values.Float("s")
	return solver.Task{Params: p.Values, Cost: 5e-8 * samplesUsed(p.Values), Theory: solver.Theory{Slope: new(-2 * s / (2*s + 1))}}, nil
}

// Predict gives the rate of the widths that were run.
func (smoother) Predict(series solver.Series) solver.Prediction {
	width, isPower := series.Growth(func(v solver.Values) float64 { return v.Float("width") })
	if !isPower || series.X != "n" || len(series.Tuned) > 0 {
		return solver.Prediction{}
	}
	bias := 2 * series.Points[0].Params.Float("s") * width
	variance := min(0, -1-width)
	explanation := "the window is too wide, so the bias leads"
	if variance > bias {
		explanation = "the window is too narrow, so the variance leads"
	}
	return solver.Prediction{Slope: new(max(bias, variance)), Explanations: []string{explanation}}
}

func (smoother) Solve(ctx context.Context, task solver.Task, _ solver.Run) (solver.Result, error) {
	v := task.Params
	random := rand.New(rand.NewPCG(uint64(v.Int("seed")), 0))
	n := v.Float("n")
	s := v.Float("s")
	count := samplesUsed(v)
	sum := 0.0
	for i := 1.0; i <= count && ctx.Err() == nil; i++ {
		sum += math.Pow(i/n, s) + random.NormFloat64()
	}
	return solver.Result{Metrics: solver.Values{"squared_error": math.Pow(sum/count, 2)}}, ctx.Err()
}
