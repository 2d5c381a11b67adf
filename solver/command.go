package solver

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/run"
)

type command struct{}

func (command) Describe() Info {
	return Info{
		Name: "command", Version: 1, Open: true, External: true, Bound: &Bound{Metric: "bound"},
		Summary: "your own program, started with the spec's command; it takes any parameters, and prints metrics as JSON lines",
	}
}

func (command) Resolve(p Point) (Task, error) {
	switch {
	case len(p.Command) == 0:
		return Task{}, refuse("", "solver command needs a command in the spec, such as command: [python3, train.py]")
	case p.Launch.Function != "":
		return Task{}, refuse("function", "function is for solver python; give it or command, not both")
	case p.Launch.Python != "":
		return Task{}, refuse("python", "python is for solver python; a command names its own interpreter")
	}
	task, args, err := resolveLaunch(p, p.Command)
	if err != nil {
		return Task{}, err
	}
	if err := program.Check(args, p.Dir); err != nil {
		return Task{}, refuse("command", "%v", err)
	}
	if dropsStdin(args) {
		task.Notes = append(
			task.Notes,
			"conda run gives the program no stdin, and holds back its output; add --no-capture-output after run",
		)
	}
	return task, nil
}

func dropsStdin(args []string) bool {
	name := strings.TrimSuffix(filepath.Base(args[0]), ".exe")
	return name == "conda" && slices.Contains(args, "run") && !slices.Contains(args, "--no-capture-output") &&
		!slices.Contains(args, "--live-stream")
}

func (command) Solve(ctx context.Context, task Task, where Run) (Result, error) {
	for {
		forms := truthForms(task)
		var ran string
		result, err := solveLaunch(ctx, task, where, forms, func(ctx context.Context, call program.Call) (run.Output, error) {
			tidy, err := lendFolder(where)
			if err != nil {
				return run.Output{}, err
			}
			defer tidy()
			call.Stdin += "\n"
			call.Env = append(call.Env, truthQuestions(task, forms, call.Args)...)
			ran = call.Quoted()
			return program.Run(ctx, call)
		})
		result.Command = ran
		if ctx.Err() != nil || !learnTruthForms(task, forms, result, err != nil) {
			return result, err
		}
	}
}
