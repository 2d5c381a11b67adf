package execute

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A request is a task with all that is needed to solve it, here or in a child process.
type request struct {
	Setup   *run.Setup
	Params  string
	Run     solver.Run
	Vault   secret.Vault
	repeats bool       // the run has been tried before
	group   *Groupable // holds the task, if that has been read already
}

// largeRun is the memory, in bytes, from which a run is worth a collection of garbage.
const largeRun = 32 << 20

func (r request) memory() int64 {
	if len(r.Setup.Command) > 0 {
		return 0
	}
	_, task, _ := r.task() // solving reports parameters that cannot be read
	return solver.MemoryOf(r.Setup.Solver, task.Params)
}

// check says why this process must not run the task, if there is a reason.
func (r request) check() error {
	s, err := solver.Lookup(r.Setup.Solver)
	if err != nil {
		return fmt.Errorf("this program has no solver %q; resume with the one that planned the sweep", r.Setup.Solver)
	}
	if have := s.Describe().Version; r.Setup.Version < have || r.Setup.Version > have+s.Describe().Revisions {
		return fmt.Errorf("its runs were planned for version %d of solver %s, but this program has version %d; run the spec again",
			r.Setup.Version, r.Setup.Solver, have)
	}
	if _, err := kernel.Selected(); err != nil {
		return err
	}
	if len(r.Setup.Command) > 0 {
		if _, err := os.Stat(r.Run.SpecDir); err != nil {
			return fmt.Errorf("the program cannot start in the spec's folder (if that has moved, give --spec-dir): %w", err)
		}
		_, err := r.Vault.Unseal(r.Setup.Launch.Env)
		return err
	}
	return checkInputs(r.Setup, r.Run.SpecDir)
}

// solve runs the task in this process. A panic is its error.
func (r request) solve(ctx context.Context) (result solver.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result = solver.Result{Log: string(debug.Stack())}
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	s, task, err := r.task()
	if err != nil {
		return result, err
	}
	if r.Setup.ReadsFiles() {
		if err := r.unseal(&task); err != nil {
			return result, err
		}
	}
	if id := task.Params.Text(run.AfterID); id != "" && r.Setup.EarlierRuns != "" {
		task.Params[run.AfterDir] = r.earlierFolder(id)
	}
	return checked(s.Solve(ctx, task, r.Run))
}

// earlierRun returns the id of the run that this one follows, or "".
func (r request) earlierRun() string {
	if r.Setup.EarlierRuns == "" {
		return ""
	}
	_, task, _ := r.task() // solving reports parameters that cannot be read
	return task.Params.Text(run.AfterID)
}

// earlierFolder lies beside the run's own, unless that is on a cluster's node.
func (r request) earlierFolder(runID string) string {
	beside := filepath.Join(filepath.Dir(r.Run.FileDir), runID)
	if _, err := os.Stat(beside); err == nil {
		return beside
	}
	return filepath.Join(r.Setup.EarlierRuns, runID)
}

func (r request) task() (solver.Solver, solver.Task, error) {
	s, err := solver.Lookup(r.Setup.Solver)
	if err != nil {
		return nil, solver.Task{}, err
	} else if r.group != nil {
		return s, r.group.task, nil
	}
	task, err := taskOf(r.Setup, r.Params)
	return s, task, err
}

// checked marks a result that is not finite as diverged, and refuses a curve that cannot be stored.
func checked(result solver.Result, err error) (solver.Result, error) {
	result.Diverged = result.Diverged || AnyNotFinite(result.Metrics)
	for _, c := range result.Curve {
		if !value.Finite(c.Step) {
			return solver.Result{Log: result.Log}, fmt.Errorf("a step of %s is %v", c.Metric, c.Step)
		}
	}
	return result, err
}

// AnyNotFinite reports whether some metrics mark their run as diverged.
func AnyNotFinite(metrics map[string]any) bool {
	for _, metric := range metrics {
		if x, ok := value.Float(metric); ok && !value.Finite(x) {
			return true
		}
	}
	return false
}

// taskOf returns a stored run as its solver takes it.
func taskOf(s *run.Setup, params string) (solver.Task, error) {
	task := solver.Task{Command: s.Command, Launch: s.Launch, Spellings: s.Spellings, Form: s.Form, Unpassed: s.Unpassed}
	for _, input := range s.Inputs {
		task.Inputs = append(task.Inputs, input.Path)
	}
	task.Params = make(solver.Values, 14)
	return task, value.EachField(params, func(name []byte, v any) { task.Params[string(name)] = v })
}

// Check says why this process would not work on a stored task, if there is a reason.
func Check(setup *run.Setup, dir string) error {
	return request{Setup: setup, Run: solver.Run{SpecDir: dir}}.check()
}

// unseal gives a task the secrets that the database lacks.
func (r request) unseal(task *solver.Task) (err error) {
	task.Command = slices.Clone(task.Command)
	for i, word := range task.Command {
		task.Command[i] = r.Vault.UnsealText(word, &task.Secrets)
	}
	for name, v := range task.Params {
		if text, isText := v.(string); isText {
			task.Params[name] = r.Vault.UnsealText(text, &task.Secrets)
		}
	}
	task.Launch.Env, err = r.Vault.Unseal(task.Launch.Env)
	for name, text := range task.Launch.Env {
		task.Launch.Env[name] = r.Vault.UnsealText(text, &task.Secrets)
	}
	return err
}
