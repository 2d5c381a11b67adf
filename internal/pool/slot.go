package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/sweep/sweep/internal/digest"
	"github.com/sweep/sweep/internal/kernel"
	"github.com/sweep/sweep/internal/memory"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// A request is a task with all that is needed to solve it, here or in a child process.
type request struct {
	Setup  *store.Setup
	Params string
	Run    solver.Run
}

// largeRun is the memory, in bytes, from which a run is worth a collection of garbage.
const largeRun = 32 << 20

func (r request) memory() int64 {
	params, _ := value.ParseObject(r.Params) // solving reports parameters that cannot be read
	return solver.MemoryOf(r.Setup.Solver, params)
}

// serve is the life of one slot.
func (p *pool) serve(slot int) {
	var isolated child
	defer isolated.close()
	for j := range p.waiting {
		r := request{j.Setup, j.Params, solver.Run{
			ID: j.RunID, Slot: slot, SpecDir: cmp.Or(p.SpecDir, j.Setup.Dir), FileDir: filepath.Join(p.FilesDir, j.RunID),
		}}
		if err := r.check(); err != nil || j.ctx.Err() != nil {
			p.ended <- ending{store.Finish{Claim: j.Claim, Ending: store.Unstarted}, err}
			continue
		}
		j.memory = r.memory()
		if err := memory.Admit(j.memory); err != nil {
			p.ended <- ending{store.Finish{Claim: j.Claim, Ending: store.Unstarted}, err}
			continue
		}
		if j.Losses == 0 || !childrenServed.Load() {
			isolated.close()
			f, _ := p.attempt(j, 1, r.solve)
			p.ended <- ending{Finish: f}
			continue
		}
		// A worker died while it held this run, so the run is a suspect. It is blamed only if
		// it kills a process of its own twice, the second time with nothing else running here.
		inChild := func(ctx context.Context) (solver.Result, error) { return isolated.solve(ctx, r) }
		f, err := p.attempt(j, 1, inChild)
		if errors.Is(err, errDied) {
			f, _ = p.attempt(j, p.Slots, inChild)
		}
		p.ended <- ending{Finish: f}
	}
}

// attempt solves a job while it holds the given number of slots.
func (p *pool) attempt(j *job, slots int, solve func(context.Context) (solver.Result, error)) (store.Finish, error) {
	f := store.Finish{Claim: j.Claim, Ending: store.Unstarted}
	if err := p.machine.Acquire(j.ctx, int64(slots)); err != nil {
		return f, err
	}
	defer p.machine.Release(int64(slots))
	if err := p.memory.Acquire(j.ctx, j.memory); err != nil {
		return f, err
	}
	defer p.memory.Release(j.memory)
	if j.memory > largeRun {
		defer debug.FreeOSMemory() // before the next run is admitted
	}
	ctx := j.ctx
	if j.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, j.timeout)
		defer cancel()
	}
	var err error
	f.Started = time.Now()
	f.Result, err = solve(ctx)
	f.Took = time.Since(f.Started)
	switch {
	case err == nil && f.Result.Diverged:
		f.Ending = store.Diverged
	case err == nil:
		f.Ending = store.Done
	case j.ctx.Err() != nil || errors.Is(err, errSignalled):
		f.Ending = store.Interrupted
	case ctx.Err() != nil:
		f.Ending, f.Error = store.Failed, fmt.Sprintf("timed out after %v", j.timeout)
	default:
		f.Ending, f.Error = store.Failed, err.Error()
	}
	return f, err
}

// check says why this process must not run the task, if there is a reason.
func (r request) check() error {
	s, err := solver.Lookup(r.Setup.Solver)
	if err != nil {
		return fmt.Errorf("this program has no solver %q; resume with the one that planned the sweep", r.Setup.Solver)
	}
	if have := s.Describe().Version; have != r.Setup.Version {
		return fmt.Errorf("its runs were planned for version %d of solver %s, but this program has version %d; run the spec again", r.Setup.Version, r.Setup.Solver, have)
	}
	if _, err := kernel.Selected(); err != nil {
		return err
	}
	if len(r.Setup.Command) > 0 {
		if _, err := os.Stat(r.Run.SpecDir); err != nil {
			return fmt.Errorf("the program cannot start in the spec's folder (if that has moved, give --spec-dir): %w", err)
		}
	}
	for _, input := range r.Setup.Inputs {
		path := digest.Path(r.Run.SpecDir, input.Path)
		if now, err := digest.File(path); err != nil {
			return fmt.Errorf("cannot read an input (if the spec's folder has moved, give --spec-dir): %w", err)
		} else if now != input.Digest {
			return fmt.Errorf("%s has changed since it was planned; restore it, or run the spec again", path)
		}
	}
	return nil
}

// solve runs the task in this process. A panic is its error.
func (r request) solve(ctx context.Context) (result solver.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = solver.Result{Log: string(debug.Stack())}, fmt.Errorf("panic: %v", cause)
		}
	}()
	s, err := solver.Lookup(r.Setup.Solver)
	if err != nil {
		return result, err
	}
	task := solver.Task{Command: r.Setup.Command}
	if task.Params, err = value.ParseObject(r.Params); err != nil {
		return result, err
	}
	for _, input := range r.Setup.Inputs {
		task.Inputs = append(task.Inputs, input.Path)
	}
	result, err = s.Solve(ctx, task, r.Run)
	for _, metric := range result.Metrics {
		if x, ok := value.Float(metric); ok && !value.Finite(x) {
			result.Diverged = true
		}
	}
	for _, c := range result.Curve {
		if !value.Finite(c.Step) {
			return solver.Result{Log: result.Log}, fmt.Errorf("a step of %s is %v", c.Metric, c.Step)
		}
	}
	return result, err
}
