package solver

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/run"
)

type python struct{}

func (python) Describe() Info {
	return Info{
		Name: "python", Version: 1, Open: true, External: true, Bound: &Bound{Metric: "bound"},
		Summary: "your own Python function, called in an interpreter that lasts; it takes any parameters, and returns or yields metrics",
	}
}

func (python) Resolve(p Point) (Task, error) {
	switch {
	case p.Launch.Function == "":
		return Task{}, refuse("", "solver python needs a function in the spec, such as function: train.py:objective")
	case len(p.Command) > 0:
		return Task{}, refuse("command", "command is for solver command; solver python calls its function")
	}
	usual := "python3"
	if runtime.GOOS == "windows" {
		usual = "python"
	}
	task, args, err := resolveLaunch(p, []string{cmp.Or(p.Launch.Python, usual), p.Launch.Function})
	if err != nil {
		return Task{}, err
	}
	if len(args) != 2 {
		return Task{}, refuse("function", "python and function must each be one word")
	}
	task.Launch.Python = ""
	task.Launch.Function = "" // the command holds them
	task.Unpassed = nil       // it gets every parameter
	if _, err := remember(p, "python "+args[0], func() ([]string, error) { return nil, program.Check(args[:1], p.Dir) }); err != nil {
		return Task{}, refuse("python", "%v", err)
	}
	if _, err := remember(
		p,
		"function "+args[1],
		func() ([]string, error) { return nil, program.CheckFunction(args[1], p.Dir) },
	); err != nil {
		return Task{}, refuse("function", "%v", err)
	}
	return task, nil
}

func (python) Solve(ctx context.Context, task Task, where Run) (Result, error) {
	seat := cmp.Or(where.Seat, &Seat{})
	kept, ok := seat.Kept.(*program.Interpreter)
	if !ok {
		kept = &program.Interpreter{}
		seat.Kept = kept
	}
	if where.Seat == nil {
		defer kept.Close()
	}
	if task.Params[afterDir] != nil {
		task.Params["after.axes"] = append([]string{}, task.Launch.Inherited...)
	}
	return solveLaunch(ctx, task, where, nil, func(ctx context.Context, call program.Call) (run.Output, error) {
		// The runner sets this variable, since a change of it here would start Python anew.
		call.Env = slices.DeleteFunc(call.Env, func(variable string) bool { return strings.HasPrefix(variable, "SWEEP_AFTER_RUN_DIR=") })
		tidy, err := lendFolder(where)
		if err != nil {
			return run.Output{}, err
		}
		defer tidy()
		return kept.Call(ctx, call)
	})
}
