package solver

import "context"

// A GroupSolver is a [Solver] that can solve related tasks together, in less time than one by one.
// Only tasks to which Resolve gave a Form are offered to it so. Each is still a run of its own,
// and its result must be the one that Solve gives: the company of a task depends on timing.
type GroupSolver interface {
	// Group returns a key that is equal for the tasks that may be solved together.
	Group(Task) string
	// Divide deals tasks with one key into parts. The queue hands out the first, and as many more as take a few seconds.
	Divide([]Task) []Part
	// SolveGroup calls the Done of each member as soon as that ends. It must return soon after ctx ends.
	// Members that are left when it panics or passes the sweep's timeout are given to Solve, one by one.
	SolveGroup(ctx context.Context, members []Member)
}

// A Part is some tasks that should stay together.
type Part struct {
	Tasks []int   // their places in the list
	Cost  float64 // roughly in seconds
	// Clings has it solved with the part before even if that takes long, unless a worker would be idle. Such runs should save their state.
	Clings bool
}

// A Member is one task of a group.
type Member struct {
	Task Task
	Run  Run
	Ctx  context.Context // ends when this task alone is no longer wanted
	Done func(Result, error)
}

// A Dimension is an axis of a grid, or some that walk together.
type Dimension struct {
	Size int
	Sets []string // the parameters that change along it
}
