package solver

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/dataset"
	"github.com/sweep/sweep/internal/kernel"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

type sgd struct{}

var sgdInfo = Info{
	Name: "sgd", Version: 1, Metrics: stepMetrics, Bound: stepBound,
	Summary: "tail-averaged mini-batch SGD for least squares, on the synthetic problem (which needs r, nu and n) or on a data file",
	Params: slices.Concat(stepParams(1<<24, false, "single", "minibatch", "multipass"), []Param{
		{Name: "sampling", Kind: Text, Default: "replacement", Words: []string{"replacement", "shuffle", "fresh", "full"}, Doc: "how batches are drawn from the n samples"},
		seedParam,
	}, dataParams),
}

func (sgd) Describe() Info { return sgdInfo }

func (sgd) Predict(s Series) Prediction { return predictSteps(s) }

func (sgd) Resolve(p Point) (Task, error) {
	v := p.Values
	for _, name := range []string{"d", "noise", "design"} {
		if p.Given["data"] && p.Given[name] {
			return Task{}, refuse(name, "%s describes the synthetic problem, which data replaces; give only one of them", name)
		}
	}
	data, err := resolveData(p)
	if err != nil {
		return Task{}, err
	}
	var kappa2 float64
	if data != nil {
		kappa2, err = data.Kappa2, resolveOnData(p, data)
	} else {
		for _, name := range []string{"r", "nu", "n"} {
			if !p.Given[name] {
				return Task{}, refuse("", "solver sgd needs %s, unless it is given data", name)
			}
		}
		kappa2 = leastsq.PowerSum(1/v.Float("nu"), v.Int("d"))
		err = resolveSteps(p, v.Int("n"), kappa2, v.Text("sampling"))
	}
	if err != nil {
		return Task{}, err
	}
	c := stepConfig(v)
	samples := float64(c.B) * float64(c.T)
	if samples > 4*largestWhole {
		return Task{}, skip("b times T passes the limit of 4e18 samples")
	}
	if c.Checkpoints > 1 && int64(c.OpenMeans())*c.D > 1<<27 {
		return Task{}, skip("the checkpoints' overlapping means would pass the limit of 1 GiB")
	}
	perCoordinate := 0.13e-9
	if c.Gaussian {
		perCoordinate = 2e-9
	} else if data != nil {
		perCoordinate = 0.5e-9
	}
	cost := 1e-5 + 5e-8*float64(c.D) + samples*(1e-8+perCoordinate*float64(c.D))
	return Task{Params: v, Cost: cost, Shared: decomposition(v, data), Theory: rateTheory(v), Notes: append(stepNotes(v, kappa2, v.Text("sampling")), dataNotes(data)...)}, nil
}

// Memory counts the vectors of length d: the problem, the iterate, and the means that are open at once.
func (sgd) Memory(v Values) int64 {
	c := stepConfig(v)
	vectors := int64(7)
	if c.Checkpoints > 1 {
		vectors += int64(c.OpenMeans())
	}
	return 8 * c.D * vectors
}

func resolveOnData(p Point, data *dataset.Set) error {
	v, sampling := p.Values, p.Values.Text("sampling")
	delete(v, "noise")
	delete(v, "design")
	if p.Given["n"] {
		return resolveSteps(p, v.Int("n"), data.Kappa2, sampling)
	}
	rows := int64(data.Rows)
	v["n"], v["training_set"] = rows, "file"
	if sampling == "full" {
		delete(v, "seed")
	}
	return resolveSteps(p, rows, data.Kappa2, sampling)
}

func (sgd) Solve(ctx context.Context, task Task, run Run) (Result, error) {
	kernels, err := kernel.Selected()
	if err != nil {
		return Result{}, err
	}
	c := stepConfig(task.Params)
	if task.Params["data"] != nil {
		c.WholeFile = task.Params["training_set"] == "file"
		if c.Data, err = loadData(task.Params, run.SpecDir); err != nil {
			return Result{}, err
		}
	}
	outcome, err := leastsq.Simulate(ctx, c, kernels)
	return stepResult(c, outcome, kernels.Name), err
}
