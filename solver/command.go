package solver

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver/internal/program"
)

type command struct{}

func (command) Describe() Info {
	return Info{
		Name: "command", Version: 1, Open: true, External: true, Bound: &Bound{Metric: "bound"},
		Summary: "your own program, started with the spec's command; it takes any parameters, and prints metrics as JSON lines",
	}
}

func (command) Resolve(p Point) (Task, error) {
	if len(p.Command) == 0 {
		return Task{}, refuse("", "solver command needs a command in the spec, such as command: [python3, train.py]")
	}
	args, err := program.Expand(p.Command, p.Values)
	if err != nil {
		return Task{}, refuse("command", "%v", err)
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "\x00") }) {
		return Task{}, refuse("command", "an argument holds a NUL character, which no program can be given")
	}
	scripts, err := program.Scripts(args, p.Dir)
	if err != nil {
		return Task{}, refuse("command", "%v", err)
	}
	inputs, err := program.Expand(p.Inputs, p.Values)
	if err != nil {
		return Task{}, refuse("inputs", "%v", err)
	}
	// A program's cost is unknown, but it is likely to grow with n.
	cost := 1 + max(0, p.Values.Float("n"))
	return Task{Params: p.Values, Command: p.Command, Inputs: append(inputs, scripts...), Cost: cost, Theory: rateTheory(p.Values)}, nil
}

func (command) Solve(ctx context.Context, task Task, run Run) (Result, error) {
	args, err := program.Expand(task.Command, task.Params)
	if err != nil {
		return Result{}, err
	}
	if err := os.MkdirAll(run.FileDir, 0o777); err != nil {
		return Result{}, err
	}
	defer os.Remove(run.FileDir) // succeeds only if the program left it empty
	out, err := program.Run(ctx, program.Call{
		Args: args, Dir: run.SpecDir, Stdin: value.JSON(map[string]any(task.Params)) + "\n",
		// Python would otherwise hold back its output, and lose it in a timeout.
		Env: []string{"PYTHONUNBUFFERED=1", "SWEEP_RUN_ID=" + run.ID, "SWEEP_RUN_DIR=" + run.FileDir, "SWEEP_SLOT=" + strconv.Itoa(run.Slot)},
	})
	result := Result{Metrics: out.Metrics, Log: out.Log}
	for _, point := range out.Curve {
		result.Curve = append(result.Curve, Checkpoint{point.Step, point.Metric, point.Value})
	}
	return result, err
}
