package execute

import (
	"iter"
	"slices"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/solver"
)

// MostInGroup is the most runs that are looked at for one group.
const MostInGroup = 4096

// A Groupable is a run that may be solved with others. Planning gives such runs neighbouring numbers.
type Groupable struct {
	Memory int64

	task   solver.Task
	solver solver.GroupSolver
	setup  *run.Setup
	key    string
}

// GroupableOf returns nil for a run that is solved alone.
func GroupableOf(c *run.Claim) *Groupable {
	if c.Setup.Form == "" || c.Setup.Hurdles != nil {
		return nil
	}
	found, _ := solver.Lookup(c.Setup.Solver)
	grouper, ok := found.(solver.GroupSolver)
	task, err := taskOf(c.Setup, c.Params)
	if !ok || err != nil {
		return nil
	}
	return &Groupable{
		Memory: solver.MemoryOf(c.Setup.Solver, task.Params),
		task:   task,
		solver: grouper,
		setup:  c.Setup,
		key:    grouper.Group(task),
	}
}

// Joins reports whether two runs may be solved together. Either may be nil.
func (g *Groupable) Joins(other *Groupable) bool {
	if g == nil || other == nil || g.key != other.key {
		return false
	}
	a, b := g.setup, other.setup
	return a.Solver == b.Solver && a.Version == b.Version && a.Form == b.Form && a.Dir == b.Dir && slices.Equal(a.Inputs, b.Inputs)
}

// Divide has the solver deal runs that join each other into parts.
func Divide(related []*Groupable) []solver.Part {
	tasks := make([]solver.Task, len(related))
	for i, g := range related {
		tasks[i] = g.task
	}
	return related[0].solver.Divide(tasks)
}

// Bundle gathers pending runs into lots, so that shards part no runs that share their work.
func Bundle(pending iter.Seq[*run.Claim]) (lots []run.Lot) {
	var related []*Groupable
	var runs []int64
	closeGroup := func() {
		if len(related) == 0 {
			return
		}
		for _, part := range Divide(related) {
			lot := run.Lot{Cost: part.Cost}
			for _, i := range part.Tasks {
				lot.Runs = append(lot.Runs, runs[i])
			}
			lots = append(lots, lot)
		}
		related, runs = related[:0], runs[:0]
	}
	for c := range pending {
		g := GroupableOf(c)
		if len(related) > 0 && (len(related) == MostInGroup || !g.Joins(related[0])) {
			closeGroup()
		}
		if g == nil {
			lots = append(lots, run.Lot{Runs: []int64{c.Run}, Cost: c.Cost})
			continue
		}
		related = append(related, g)
		runs = append(runs, c.Run)
	}
	closeGroup()
	return lots
}
