// Package solver defines what a sweep runs at each grid point, and holds the built-in solvers:
// sgd, exact, ridge, descent, command and python. A solver knows no database.
package solver

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/sweep/sweep/internal/run"
)

// A Solver turns grid points into results. Its methods must be safe for concurrent use.
type Solver interface {
	// Describe declares the solver. Validation and help come from this alone.
	Describe() Info
	// Resolve completes a point into a task without running it. It is called at planning, and by some reports.
	// An *Error can blame a parameter, or leave the point out; any other error refuses the spec.
	Resolve(Point) (Task, error)
	// Solve runs a task, perhaps in another process or on another host. It must return soon
	// after ctx ends. An error fails the run, and the result's Log and Curve are still kept.
	Solve(ctx context.Context, task Task, run Run) (Result, error)
}

// Info declares a solver.
type Info struct {
	Revisions int // the largest [Task.Revision]

	Name    string
	Version int // raise it whenever the solver's numbers change, so that old results are not reused
	Summary string
	Params  []Param
	Metrics []string // all that reports may ask for beyond Params, or nil if that is not known
	Open    bool     // it also takes parameters that it does not declare, as they are written

	Metric      string   // the main one, which reports show unless they are given another; excess_risk if empty
	Bound       *Bound   // on the main metric, if the results hold one
	Diagnostics []string // metrics that may differ between two sound runs of one task, such as a rounding error
	// PlainSeed promises that Resolve keeps the seed as it is or drops it, and that nothing else in a task depends on it.
	// Tasks with two seeds are in two groups. A point is then resolved once for all its replicates.
	PlainSeed bool
	// External means that the work is done by a user's code, which the spec names.
	// Such a run may be random without a seed, and its Cost has no unit.
	External bool
}

// A Point is one grid point. Its declared values have passed their checks.
type Point struct {
	Values  Values              // with the declared defaults filled in; Resolve may keep or change it
	Given   map[string]bool     // the names that the spec sets; shared between points, so not to be changed
	Dir     string              // the spec's folder
	Command []string            // the spec's command
	Inputs  []string            // the spec's inputs
	Varying map[string]bool     // of the given names, those that may differ between points
	Sources map[string][]string // for each derived name, the axes that it depends on

	Dimensions []Dimension   // of the grid, where it has more than one value
	Timeout    time.Duration // of each run, or 0

	Launch    Launch
	Spellings map[string]string // see Task
	Absent    []string          // the axes that only other grids of the spec have
	Memo      map[string]any    // for what Resolve need not find twice; it lasts for one planning, and may be nil
}

// A Task is all that Solve needs. Params, Command, Launch and the content of input files identify the run.
// A task with no "seed" parameter is deterministic, and runs once for all seeds.
type Task struct {
	// Revision is added to the solver's version, for the tasks whose results a correction has changed. The others keep their ids.
	Revision int

	Params  Values
	Command []string
	Inputs  []string // files, relative to the spec's folder; File parameters are added by the planner
	Launch  Launch
	// Spellings holds numbers as the spec wrote them, such as 3.10, under name=JSON. They are no part of a run's identity.
	Spellings map[string]string
	// Form is a [GroupSolver]'s own word for how it will solve the task among others, or empty for a task that is solved alone.
	// It is stored with the run, and is no part of its identity.
	Form string

	// Unpassed names the varying axes that a program can learn only from its stdin.
	Unpassed []string
	// Secrets holds those among the words and the parameters, as NAME=value. Only Solve gets them.
	Secrets []string

	// The rest are for planning and reports, and are zero when Solve gets the task.
	Cost   float64 // the work, roughly in seconds; long runs start first
	Theory Theory
	Notes  []string // caveats for reports to repeat
	Shared Shared
	// Neighbours is equal for tasks of one cost that should run one after another, since they share a cache.
	// It need not hold a plain seed.
	Neighbours string
}

// Shared is work that a process does at most once for all tasks with the same key, such as decomposing a data set.
type Shared struct {
	Key  string
	Cost float64
}

// A MemoryUser is a [Solver] whose runs may need much memory. Workers admit runs by
// the estimate, and planning refuses a run that could never fit.
type MemoryUser interface {
	// Memory returns the bytes that solving a task with these parameters holds at most.
	Memory(params Values) int64
}

// A Run says where a task is being solved.
type Run struct {
	ID      string
	Slot    int    // the worker's place in its pool, from 0
	SpecDir string // where relative paths start
	FileDir string // a folder of this run's own, which the solver may create

	Grace time.Duration // how long a program may take to end, once it is asked to; 0 for the default
	Seat  *Seat         // may be nil
	Live  Live          // may be nil
}

// A Seat is what a slot gives its runs, and keeps for them. Only one run has it at a time.
type Seat struct {
	Env  []string // variables that tell a program which cores and GPUs are its own
	Code string   // changes whenever the project's files do
	// Logs returns the event files that the present run has written, wherever they lie. It may be nil.
	Logs func() []string

	// Spare is the path of an empty folder that is lent to one run after another, under that run's name, or is empty.
	// Making and removing one for each would take longer than a short function does.
	Spare string

	// Start starts a process, and has the files recorded that it reads. It may be nil.
	Start func(*exec.Cmd) error

	// Kept is for a solver to keep something between runs, such as a process.
	// The slot closes it before it serves another solver, and when it ends.
	Kept io.Closer

	// For a run in the foreground, these get a copy of what a program prints.
	Stdout, Stderr io.Writer
}

// Live hears of a run while it goes on, so that users can watch it and a crash loses little.
// The [Result] must still hold the log. If it holds a curve, that replaces this one.
// Its methods are safe for concurrent use.
type Live interface {
	Checkpoint(Checkpoint)
	// Log names the source of the log, which is then read now and then until the run ends.
	Log(soFar fmt.Stringer)
}

// A Result is what a task measured. A metric that is not finite marks the run as diverged.
type Result struct {
	Metrics  Values
	Curve    []Checkpoint
	Diverged bool
	Log      string
	Kernel   string // the instruction set that did the arithmetic, if that matters

	Command  string   // as it really ran, quoted for a shell
	Warnings []string // such as on output that could not be read
}

// A Checkpoint is one point of a learning curve. It has the fields Step, Metric and Value.
type Checkpoint = run.Checkpoint

// An Error is a fault that Resolve finds in a point.
type Error struct {
	Param  string // whose line in the spec to name, if any
	Reason string
	// Skip leaves the point out and keeps the rest of the grid: each value is fine, but not
	// together. Points are counted by Reason, which should therefore hold no values.
	Skip bool
}

func (e *Error) Error() string { return e.Reason }

func refuse(param, format string, args ...any) error {
	return &Error{Param: param, Reason: fmt.Sprintf(format, args...)}
}

func skip(reason string) error { return &Error{Reason: reason, Skip: true} }

// exclusive refuses a point that sets two parameters of which each fixes the other.
func exclusive(p Point, pairs ...[2]string) error {
	for _, pair := range pairs {
		if p.Given[pair[0]] && p.Given[pair[1]] {
			return refuse(pair[1], "%s already sets %s; give only one of them", pair[0], pair[1])
		}
	}
	return nil
}
