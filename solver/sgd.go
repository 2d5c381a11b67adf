package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

type sgd struct{ stepsFrontier }

var sgdInfo = Info{
	Name: "sgd", Version: 1, Revisions: 1, Metrics: stepMetrics, Bound: stepBound, PlainSeed: true,
	Summary: "tail-averaged mini-batch SGD for least squares, on the synthetic problem (which needs r, nu and n) or on a data file",
	Params: slices.Concat(stepParams(1<<24, "single", "minibatch", "multipass"), []Param{
		{
			Name:    "sampling",
			Kind:    Text,
			Default: "replacement",
			Words:   []string{"replacement", "shuffle", "fresh", "full"},
			Doc:     "how batches are drawn from the n samples",
		},
		seedParam,
	}, dataParams),
}

func (sgd) Describe() Info { return sgdInfo }

func (sgd) Predict(s Series) Prediction { return predictSteps(s) }

func (sgd) Resolve(p Point) (Task, error) {
	v := p.Values
	data, kappa2, err := resolveProblem(p, "sgd")
	if err != nil {
		return Task{}, err
	}
	if v["training_set"] == "file" && v["sampling"] == "full" {
		delete(v, "seed")
	}
	schedule := v.Text("schedule")
	if err := resolveSteps(p, v.Int("n"), kappa2, v.Text("sampling")); err != nil {
		return Task{}, err
	}
	c := stepConfig(v)
	if float64(c.B)*float64(c.T) > 4*largestWhole {
		return Task{}, skip("b times T passes the limit of 4e18 samples")
	}
	if c.Checkpoints > 1 && int64(c.OpenMeans())*c.D > 1<<27 {
		return Task{}, skip("the checkpoints' overlapping means would pass the limit of 1 GiB")
	}
	if err := checkAnneal(c, false); err != nil {
		return Task{}, err
	}
	cost := stepCost(c, data != nil)
	return Task{
		Params: v, Form: chooseForm(p, c, schedule, cost), Cost: cost, Shared: decomposition(v, data), Theory: syntheticTheory(v),
		Notes: append(stepNotes(v, kappa2, v.Text("sampling")), dataNotes(data)...), Revision: dataRevision(data),
	}, nil
}

// stepCost is about the seconds that a run takes alone.
func stepCost(c *leastsq.Config, onData bool) float64 {
	perCoordinate := 0.13e-9
	if c.Gaussian {
		perCoordinate = 2e-9
	} else if onData {
		perCoordinate = 0.5e-9
	}
	d := float64(min(c.D, cmp.Or(c.Sketch, c.D)))
	return 1e-5 + 5e-8*d + float64(c.B)*float64(c.T)*(1e-8+perCoordinate*d)
}

// Memory counts the vectors of length d: the problem, the iterate with its copies, and the means that are open at once.
func (sgd) Memory(v Values) int64 {
	vectors := int64(9)
	if v["design"] == "gaussian" || methodOf(v) != (leastsq.Method{}) {
		vectors = 13
	}
	if v.Int("checkpoints") > 1 {
		vectors += int64(stepConfig(v).OpenMeans())
	}
	return 8*v.Int("d")*vectors + sketchMemory(v)
}

// resolveProblem settles whether a point is on the synthetic problem or on a data set, which it then returns. It also gives κ².
func resolveProblem(p Point, solverName string) (data *dataset.Set, kappa2 float64, err error) {
	v := p.Values
	for _, name := range []string{"d", "noise", "design", "spectrum", "signal", "sketch"} {
		if p.Given["data"] && p.Given[name] {
			return nil, 0, refuse(name, "%s describes the synthetic problem, which data replaces; give only one of them", name)
		}
	}
	if data, err = resolveData(p); err != nil {
		return nil, 0, err
	}
	if data == nil {
		kappa2, err = resolveSynthetic(p, solverName, true)
		return nil, kappa2, err
	}
	delete(v, "noise")
	delete(v, "design")
	if !p.Given["n"] {
		v["n"] = int64(data.Rows)
		v["training_set"] = "file"
	}
	return data, data.Kappa2, nil
}

func configWithData(v Values, run Run) (c *leastsq.Config, err error) {
	c = stepConfig(v)
	if v["data"] != nil {
		c.WholeFile = v["training_set"] == "file"
		c.Data, err = loadData(v, run.SpecDir)
	}
	return c, err
}

func (s sgd) Solve(ctx context.Context, task Task, run Run) (result Result, err error) {
	s.SolveGroup(ctx, []Member{{Task: task, Run: run, Ctx: ctx, Done: func(r Result, failure error) { result, err = r, failure }}})
	return result, err
}
