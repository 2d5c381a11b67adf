package solver

import (
	"cmp"
	"context"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/external/words"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/value"
)

func (t Task) filler(run Run) *words.Filler {
	return &words.Filler{
		Params: t.Params, Inherited: t.Launch.Inherited, Spellings: t.Spellings, Style: t.Launch.Args,
		Run: map[string]string{"slot": strconv.Itoa(run.Slot), "run_id": run.ID, "run_dir": run.FileDir},
	}
}

// resolveLaunch does what is common to programs and functions. It returns the task with its command filled in.
func resolveLaunch(p Point, command []string) (task Task, args []string, err error) {
	task = Task{
		Params: p.Values, Command: command, Launch: p.Launch, Spellings: p.Spellings, Theory: rateTheory(p.Values),
		Cost: 1 + max(0, p.Values.Float("n")), // it is unknown, but likely to grow with n
	}
	f := task.filler(Run{ID: "RUN_ID", FileDir: "RUN_DIR"})
	f.Absent = p.Absent
	if p.Values[run.AfterID] != nil {
		f.Params = maps.Clone(f.Params)
		f.Params[run.AfterDir] = "AFTER_RUN_DIR"
	}
	args = f.Command(command)
	task.Launch.Extended = f.Extended
	switch {
	case f.Err != nil:
		return task, nil, refuse("command", "%v", f.Err)
	case len(args) == 0:
		return task, nil, refuse("command", "the command has no word left at this point")
	case p.Launch.Args != "" && !f.UsedArgs:
		return task, nil, refuse("args", `args says how {args} is written, but the command has no "{args}"`)
	case slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "\x00") }):
		return task, nil, refuse("command", "an argument holds a NUL character, which no program can be given")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Launch.Env)) {
		f.Text(p.Launch.Env[name])
		if f.Err != nil {
			return task, nil, refuse("env", "%s: %v", name, f.Err)
		}
	}
	task.Unpassed = unpassed(p, f.Used)
	f.Text(p.Launch.MetricsFile)
	if f.Err != nil {
		return task, nil, refuse("metrics", "%v", f.Err)
	}
	for _, input := range f.Command(p.Inputs) {
		matches, err := remember(p, "input "+input, func() ([]string, error) { return program.Glob(input, p.Dir) })
		if f.Err != nil || err != nil {
			return task, nil, refuse("inputs", "%v", cmp.Or(f.Err, err))
		}
		task.Inputs = append(task.Inputs, matches...)
	}
	task.Notes = f.Warnings
	return task, args, nil
}

// remember looks for files once in each planning.
func remember(p Point, key string, find func() ([]string, error)) ([]string, error) {
	if files, known := p.Memo[key].([]string); known {
		return files, nil
	}
	files, err := find()
	if err == nil && p.Memo != nil {
		p.Memo[key] = files
	}
	return files, err
}

// solveLaunch prepares a call, has start make it, and turns its output into a result.
func solveLaunch(ctx context.Context, task Task, run Run, forms map[string]string, start starter) (Result, error) {
	f := task.filler(run)
	f.Truth = forms
	f.AllowAbsent = true // planning has refused the names that no grid has
	call := program.Call{
		Args: f.Command(task.Command), Dir: run.SpecDir, Stdin: value.JSON(map[string]any(task.Params)),
		Grace: run.Grace, RunID: run.ID, RunDir: run.FileDir, Unpassed: task.Unpassed, Secrets: task.Secrets,
		// Python would otherwise hold back its output, and lose it in a timeout.
		Env: []string{"PYTHONUNBUFFERED=1", "SWEEP_SLOT=" + strconv.Itoa(run.Slot)},
	}
	if run.Seat != nil {
		call.Env = append(call.Env, run.Seat.Env...)
		call.Start = run.Seat.Start
		call.EventFiles = run.Seat.Logs
		call.Echo = [2]io.Writer{run.Seat.Stdout, run.Seat.Stderr}
	}
	if dir := task.Params.Text(afterDir); dir != "" {
		call.Env = append(call.Env, "SWEEP_AFTER_RUN_DIR="+dir)
	}
	call.Trackers = task.Launch.From
	for _, name := range slices.Sorted(maps.Keys(task.Launch.Env)) {
		call.Env = append(call.Env, name+"="+f.Text(task.Launch.Env[name]))
	}
	for _, text := range task.Launch.Patterns {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return Result{}, err
		}
		call.Patterns = append(call.Patterns, pattern)
	}
	if task.Launch.MetricsFile != "" {
		call.MetricsFile = digest.Path(run.SpecDir, f.Text(task.Launch.MetricsFile))
	}
	if run.Live != nil {
		call.OnLog = run.Live.Log
		call.OnPoint = run.Live.Checkpoint
	}
	if f.Err != nil {
		return Result{}, f.Err
	}
	out, err := start(ctx, call)
	return Result{Metrics: out.Metrics, Curve: out.Curve, Log: out.Log, Warnings: out.Warnings}, err
}

// A Launch says how a user's code is started and read: the keys args, env, metrics, function and python of a spec.
type Launch = run.Launch

// unpassed names the varying axes that no placeholder holds, either themselves or through a derived value.
func unpassed(p Point, used map[string]bool) (axes []string) {
	reached := maps.Clone(used)
	for name := range used {
		for _, source := range p.Sources[name] {
			reached[source] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Values)) {
		_, derived := p.Sources[name]
		if p.Varying[name] && !derived && !reached[name] && name != "seed" && !strings.HasPrefix(name, "_") {
			axes = append(axes, name)
		}
	}
	return axes
}

// IsWatched reports whether a solver starts its processes through [Seat.Start]. Any other is taken to read its whole project.
func IsWatched(name string) bool { return name == "command" || name == "python" }

const afterDir = run.AfterDir

// A starter makes a call.
type starter func(context.Context, program.Call) (run.Output, error)
