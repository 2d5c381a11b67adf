package solver

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sweep/sweep/solver/internal/leastsq"
)

type equivalent struct{ stepsFrontier }

var equivalentInfo = Info{
	Name: "equivalent", Version: 1, Metrics: stepMetrics, Bound: stepBound,
	Summary: "an approximation, by random matrix theory, of the mean of sgd or ridge with reused samples or a sketch, at any size",
	Params: slices.Concat(stepParams(largestWhole, "single", "minibatch", "multipass"), paramsNamed(sgdInfo, "sampling"), []Param{
		{Name: "method", Kind: Text, Default: "sgd", Words: []string{"sgd", "ridge"}, Doc: "the solver whose mean is approximated"},
		lambdaParam,
	}),
}

// Below these sizes, or where one sample or feature moves the risk by more than these shares, the equivalent was
// measured to be over 5% off, or 8% with a sketch. So it was where the noise of the batches nearly feeds itself.
const (
	fewestSamples, fewestFeatures = 100, 20
	sampleGrain, featureGrain     = 0.02, 0.1
	heaviestLoad                  = 0.5 // γκ²/b
)

func (equivalent) Describe() Info { return equivalentInfo }

func (equivalent) Predict(s Series) Prediction {
	if s.Points[0].Params["method"] == "ridge" {
		return ridge{}.Predict(s)
	}
	return predictSteps(s)
}

func (equivalent) Resolve(p Point) (task Task, err error) {
	v := p.Values
	kappa2, err := resolveSynthetic(p, "equivalent", false)
	if err != nil {
		return task, err
	}
	task = Task{Params: v, Cost: 0.02 * float64(1+v.Int("checkpoints")), Theory: syntheticTheory(v)}
	if err := keepOwnParams(p); err != nil {
		return task, err
	}
	if v["method"] == "ridge" {
		task.Cost = 1e-3
		if err := resolvePenalty(p); err != nil {
			return task, err
		}
		return task, checkGrain(ridgeConfig(v), v.Float("lambda"))
	}
	if err := resolveSteps(p, v.Int("n"), kappa2, v.Text("sampling")); err != nil {
		return task, err
	}
	task.Notes = stepNotes(v, kappa2, v.Text("sampling"))
	switch c := stepConfig(v); {
	case isExact(c):
		return task, checkAnneal(c, true)
	case c.Sampling == "shuffle":
		return task, refuse("sampling", "solver equivalent does not cover shuffled batches; use replacement, or solver sgd")
	case !c.HasEquivalent():
		methods := []string{"decay", "anneal", "warmup", "momentum", "weight_decay", "ema"}
		name := methods[slices.IndexFunc(methods, func(name string) bool { return v[name] != nil && v[name] != int64(0) })]
		return task, refuse(name, "solver equivalent does not cover %s with reused samples or a sketch; use solver sgd or exact", name)
	case c.Sampling != "full" && c.Gamma*kappa2/float64(c.B) > heaviestLoad:
		return task, skip("with γκ²/b above ½ the equivalent is over 5% off; use solver sgd")
	default:
		return task, checkGrain(c, 1/(c.Gamma*float64(c.T)))
	}
}

// keepOwnParams drops the parameters of the other method.
func keepOwnParams(p Point) error {
	method := p.Values.Text("method")
	own := map[string]Info{"sgd": sgdInfo, "ridge": ridgeInfo}[method]
	for _, param := range equivalentInfo.Params {
		if param.Name == "method" || len(paramsNamed(own, param.Name)) > 0 {
			continue
		}
		if p.Given[param.Name] && !p.Varying["method"] {
			return refuse(param.Name, "%s is no parameter of method %s", param.Name, method)
		}
		delete(p.Values, param.Name)
	}
	return nil
}

// isExact reports whether the exact recursion holds, so that nothing need be approximated.
func isExact(c *leastsq.Config) bool { return c.Sampling == "fresh" && c.Sketch == 0 }

// checkGrain skips the sizes at which the equivalent is too far off. The run regularises like the penalty lambda.
func checkGrain(c *leastsq.Config, lambda float64) error {
	ofSample, ofFeature := c.Equivalent().Granularity(lambda)
	switch {
	case c.Sampling != "fresh" && c.N < fewestSamples:
		return skip(fmt.Sprintf("with n below %d the equivalent is over 5%% off; use solver sgd or ridge", fewestSamples))
	case c.Sketch > 0 && c.Sketch < fewestFeatures:
		return skip(fmt.Sprintf("with a sketch below %d the equivalent is over 8%% off; use solver exact, sgd or ridge", fewestFeatures))
	case !(ofSample <= sampleGrain):
		return skip("one sample more moves the risk by over 2%, so the equivalent may be over 5% off; use solver sgd or ridge")
	case !(ofFeature <= featureGrain):
		return skip("one feature more moves the risk by over 10%, so the equivalent may be over 8% off; use solver exact, sgd or ridge")
	}
	return nil
}

func (equivalent) Solve(ctx context.Context, task Task, run Run) (Result, error) {
	v := task.Params
	if v["method"] == "ridge" {
		return Result{Metrics: Values{"excess_risk": ridgeConfig(v).Equivalent().Ridge(v.Float("lambda"))}}, nil
	}
	c := stepConfig(v)
	if isExact(c) {
		task.Form = fineForm
		return exact{}.Solve(ctx, task, run)
	}
	outcome, err := leastsq.Approximate(ctx, c)
	if risk := outcome.Metrics["excess_risk"]; risk < 0 || math.IsNaN(risk) {
		return Result{}, errors.New("the risk is too small for the equivalent to resolve; add noise, or take fewer steps")
	}
	return stepResult(c, outcome, ""), err
}
