package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

// The forms of sgd. Both give a run the same bits in any company, but they round differently.
// So the form is chosen once, from the spec, and never by a worker.
const (
	sharedForm   = "shared"   // the runs share samples and trajectories, and give the bits of a run with no form
	lockstepForm = "lockstep" // their trajectories also lie across the vector lanes
)

const (
	fewestInLockstep = 8  // trajectories; fewer are as fast one by one
	sharingDraws     = 64 // trajectories in lockstep that draw their samples once, however long they are
	tileCost         = 5  // of all the lanes of a tile, in lone runs
)

// freeParams returns those in which runs on the same samples may differ.
func freeParams(v Values) []string {
	free := append(make([]string, 0, 16), "gamma", "L", "ema", "checkpoints", "momentum", "nesterov", "weight_decay")
	// The coordinates that a Gaussian model lacks are folded into the samples' noise.
	ownProblem := v["sketch"] != nil || v["spectrum"] != nil || v["signal"] != nil
	if (v["design"] != "gaussian" || v["model_size"] == nil) && !ownProblem {
		free = append(free, "r")
	}
	if v["anneal"] == nil && v["warmup"] == nil {
		free = append(free, "T")
		if v["sampling"] == "fresh" && v["training_set"] == nil {
			free = append(free, "n")
		}
	}
	return free
}

// chooseForm looks at what the grid varies around a resolved point.
func chooseForm(p Point, c *leastsq.Config, schedule string, cost float64) string {
	free := append(freeParams(p.Values), "c", "tail")
	form := ""
	trajectories := 1
	if slices.Contains(free, "T") {
		free = append(free, "passes")
	}
	isBound := func(name string) bool {
		movesBatch := name == "r" || name == "n"
		return !slices.Contains(free, name) || movesBatch && schedule == "minibatch"
	}
	isPath := func(name string) bool { return name == "gamma" || name == "c" || name == "r" }
	for _, d := range p.Dimensions {
		if len(d.Sets) == 0 || slices.ContainsFunc(d.Sets, isBound) {
			continue
		}
		if form = sharedForm; slices.ContainsFunc(d.Sets, isPath) {
			trajectories *= d.Size
		}
	}
	// A run that is alone in its tile is slower than a lone run, which must not cost it its timeout.
	hasTime := p.Timeout == 0 || p.Timeout.Seconds() > 10*tileCost*cost
	if trajectories >= fewestInLockstep && hasTime && c.FitsLanes(c.Gaussian || p.Given["data"]) {
		return lockstepForm
	}
	return form
}

func (sgd) Group(task Task) string {
	free := freeParams(task.Params)
	key := append(make([]byte, 0, 128), task.Form...)
	if task.Params.Float("r") < 0 {
		key = append(key, " hard"...) // such a problem has a floor under its eigenvalues
	}
	if task.Form == lockstepForm {
		key = value.AppendJSON(key, []any{task.Params["momentum"], task.Params["nesterov"]}) // which a tile has once
	}
	names := make([]string, 0, 24)
	for name := range task.Params {
		if !slices.Contains(free, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	key = value.AppendObject(key, names, func(i int) any { return task.Params[names[i]] })
	return string(key)
}

// Divide makes a part of each trajectory, or in lockstep of each tile of them. The longest come first.
func (sgd) Divide(tasks []Task) (parts []Part) {
	places := map[leastsq.Path]int{}
	for i, task := range tasks {
		c := stepConfig(task.Params)
		place, known := places[c.Path()]
		if !known {
			place = len(parts)
			places[c.Path()] = len(parts)
			parts = append(parts, Part{})
		}
		parts[place].Tasks = append(parts[place].Tasks, i)
		parts[place].Cost = max(parts[place].Cost, stepCost(c, task.Params["data"] != nil))
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Cost, a.Cost) })
	kernels, err := kernel.Selected()
	if err != nil || tasks[0].Form != lockstepForm {
		return parts
	}
	var tiles []Part
	for lanes := range slices.Chunk(parts, kernels.Lanes) {
		tile := Part{Cost: tileCost * lanes[0].Cost, Clings: len(tiles)*kernels.Lanes%sharingDraws != 0}
		for _, lane := range lanes {
			tile.Tasks = append(tile.Tasks, lane.Tasks...)
		}
		tiles = append(tiles, tile)
	}
	return tiles
}

func (sgd) SolveGroup(ctx context.Context, members []Member) {
	kernels, kernelErr := kernel.Selected()
	first, err := configWithData(members[0].Task.Params, members[0].Run)
	var runs []leastsq.Run
	for _, m := range members {
		c := stepConfig(m.Task.Params)
		if err = cmp.Or(kernelErr, err); err == nil {
			err = drawSketch(ctx, c, m.Task.Params, kernels)
		}
		if err != nil {
			m.Done(Result{}, err)
			continue
		}
		c.Data = first.Data
		c.WholeFile = first.WholeFile
		c.Lockstep = m.Task.Form == lockstepForm
		runs = append(runs, leastsq.Run{
			Config: c, Ctx: m.Ctx, Shelf: shelfFor(c, m.Run, kernels.Name),
			Done: func(outcome leastsq.Outcome, err error) { m.Done(stepResult(c, outcome, kernels.Name), err) },
		})
	}
	leastsq.SimulateTogether(ctx, runs, kernels)
}
