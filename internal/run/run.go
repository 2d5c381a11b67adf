// Package run holds the plain types that all other packages speak of: a run's state, its setup,
// its claim by a worker, and how an attempt at it ended. It reads and writes nothing.
package run

import "errors"

// The states of a run.
const (
	Pending  = "pending"
	Running  = "running"
	Done     = "done"
	Diverged = "diverged"
	Failed   = "failed"
	Pruned   = "pruned"  // by a search
	Stopped  = "stopped" // by the user
	Lost     = "lost"    // a recorded run whose process died
)

// States lists them all.
var States = []string{Pending, Running, Done, Diverged, Failed, Pruned, Stopped, Lost}

// The further ways in which an attempt can end. Both leave its run pending.
const (
	Interrupted = "interrupted"
	Unstarted   = "" // leaves no record
)

// A Checkpoint is one point of a learning curve. Its value is NaN where the run gave no finite number.
type Checkpoint struct {
	Step   float64
	Metric string
	Value  float64
}

// Output is what an attempt reported, whether or not it succeeded.
type Output struct {
	Metrics  map[string]any
	Curve    []Checkpoint
	Log      string
	Kernel   string   // the instruction set that did the arithmetic, if that matters
	Command  string   // as it really ran, quoted for a shell
	Warnings []string // such as on output that could not be read
}

// A Lot is some runs that go to one shard: a lone run, or a part of a group.
type Lot struct {
	Runs []int64
	Cost float64
}

// ErrPruned is the cause with which a search ends a run.
var ErrPruned = errors.New("pruned")
