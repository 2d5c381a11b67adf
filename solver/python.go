package solver

import (
	"cmp"
	"context"
	"runtime"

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
	if _, err := remember(p, "python "+args[0], func() ([]string, error) { return program.Scripts(args[:1], p.Dir) }); err != nil {
		return Task{}, refuse("python", "%v", err)
	}
	files, err := remember(p, "function "+args[1], func() ([]string, error) { return program.FunctionFiles(args[1], p.Dir) })
	if err != nil {
		return Task{}, refuse("function", "%v", err)
	}
	task.Inputs = append(task.Inputs, files...)
	return task, nil
}

// A pythonSeat is what a slot keeps between the calls of a function.
type pythonSeat struct {
	interpreter program.Interpreter
	folder      spareFolder
}

func (s *pythonSeat) Close() error {
	s.folder.remove()
	return s.interpreter.Close()
}

func (python) Solve(ctx context.Context, task Task, where Run) (Result, error) {
	seat := cmp.Or(where.Seat, &Seat{})
	kept, ok := seat.Kept.(*pythonSeat)
	if !ok {
		kept = &pythonSeat{}
		seat.Kept = kept
	}
	if where.Seat == nil {
		defer kept.Close()
	}
	return solveLaunch(ctx, task, where, func(ctx context.Context, call program.Call) (run.Output, error) {
		tidy, err := kept.folder.lend(where.FileDir)
		if err != nil {
			return run.Output{}, err
		}
		defer tidy()
		return kept.interpreter.Call(ctx, call, seat.Code)
	})
}
