package solver

import (
	"cmp"
	"context"
	"math"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

type exact struct{ stepsFrontier }

// sampling, data and multipass are declared so that they can be refused with their reason.
var exactInfo = Info{
	Name: "exact", Version: 1, Revisions: 1, Metrics: stepMetrics, Bound: stepBound,
	Summary: "the expectation of sgd with fresh samples, with no randomness and at a cost that grows like log T, whatever b is",
	Params: append(
		stepParams(largestWhole, "single", "minibatch", "multipass"),
		Param{
			Name:    "sampling",
			Default: "fresh",
			Kind:    Text,
			Words:   []string{"replacement", "shuffle", "fresh", "full"},
			Doc:     "only fresh has an exact recursion",
		},
		Param{Name: "seed", Role: RoleSeed, Kind: Whole, Doc: "draws the sketch, and is for that alone; 1 if not given"},
		Param{Name: "data", Kind: Text, Doc: "refused: the recursion holds for the synthetic problem only"},
	),
}

func (exact) Describe() Info { return exactInfo }

func (exact) Predict(s Series) Prediction { return predictSteps(s) }

func (exact) Resolve(p Point) (Task, error) {
	const oncePerSample = "the exact recursion holds only while no sample is used twice"
	v := p.Values
	switch {
	case p.Given["data"]:
		return Task{}, refuse("data", "the exact recursion needs independent coordinates, which data does not have; use solver sgd")
	case p.Given["sampling"] && v["sampling"] != "fresh":
		return Task{}, refuse("sampling", "%s, so sampling must be fresh", oncePerSample)
	case v["schedule"] == "multipass":
		return Task{}, refuse("schedule", "%s, so the multipass schedule needs solver sgd or equivalent", oncePerSample)
	case v.Float("passes") > 1:
		return Task{}, refuse("passes", "%s, so passes above 1 need solver sgd or equivalent", oncePerSample)
	}
	delete(v, "sampling")
	if !p.Given["sketch"] {
		delete(v, "seed")
	} else if !p.Given["seed"] {
		v["seed"] = int64(1)
	}
	kappa2, err := resolveSynthetic(p, "exact", true)
	if err != nil {
		return Task{}, err
	}
	if err := resolveSteps(p, v.Int("n"), kappa2, "fresh"); err != nil {
		return Task{}, err
	}
	notes := stepNotes(v, kappa2, "fresh")
	if v.Float("momentum") > 0.995 && v.Float("T") > 1e4 {
		notes = append(
			notes,
			"a momentum this near 1 oscillates for long, and exact must follow that step by step: a run may take minutes, "+
				"or hours nearer still",
		)
	}
	c := stepConfig(v)
	task := Task{Params: v, Cost: exactCost(c), Shared: decomposition(v, nil), Theory: syntheticTheory(v), Notes: notes}
	if c.Sketch == 0 && c.NeedsFineModes() {
		task.Form = fineForm
		task.Revision = 1
	}
	return task, checkAnneal(c, true)
}

// fineForm marks a run whose modes are integrated in panels that follow the spectrum.
const fineForm = "fine"

func (exact) Memory(v Values) int64 { return sketchMemory(v) }

func exactCost(c *leastsq.Config) float64 {
	modes := float64(cmp.Or(c.ModelSize, c.Sketch, c.D))
	steps := float64(c.T)
	if modes > leastsq.SummedModes {
		modes = 256
	}
	switch {
	case c.Momentum > 0:
		oscillating := min(steps, 20/(1-c.Momentum))
		return 1e-4 + modes*(3e-5*math.Log(1+steps)+3e-7*oscillating)
	case !c.Stepped():
		return 1e-4 + 3e-6*modes*math.Log(1+steps)
	case c.Decay > 0:
		return 1e-4 + steps*(1e-8+modes*4e-9)
	}
	return 1e-4 + steps*(1e-8+modes*0.4e-9)
}

func (exact) Solve(ctx context.Context, task Task, _ Run) (Result, error) {
	kernels, err := kernel.Selected()
	if err != nil {
		return Result{}, err
	}
	c := stepConfig(task.Params)
	c.FineModes = task.Form == fineForm
	if err := drawSketch(ctx, c, task.Params, kernels); err != nil {
		return Result{}, err
	}
	outcome, err := leastsq.Expect(ctx, c, kernels)
	return stepResult(c, outcome, kernels.Name), err
}
