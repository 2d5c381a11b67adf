package store

import (
	"slices"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// MostInGroup is the most runs that are looked at for one group.
const MostInGroup = 4096

// Task returns a stored run as its solver takes it.
func (s *Setup) Task(params string) (solver.Task, error) {
	task := solver.Task{Command: s.Command, Launch: s.Launch, Spellings: s.Spellings, Form: s.Form}
	for _, input := range s.Inputs {
		task.Inputs = append(task.Inputs, input.Path)
	}
	task.Params = make(solver.Values, 14)
	return task, value.EachField(params, func(name []byte, v any) { task.Params[string(name)] = v })
}

// A Kin is a run's task, with what tells the runs that it may be solved with. Planning gives those neighbouring numbers.
type Kin struct {
	Task   solver.Task
	solver solver.GroupSolver
	setup  *Setup
	key    string
}

// Kin returns nil for a run that is solved alone.
func (s *Setup) Kin(params string) *Kin {
	if s.Form == "" || s.Hurdles != nil {
		return nil
	}
	found, _ := solver.Lookup(s.Solver)
	grouper, ok := found.(solver.GroupSolver)
	task, err := s.Task(params)
	if !ok || err != nil {
		return nil
	}
	return &Kin{task, grouper, s, grouper.Group(task)}
}

// Joins reports whether two runs may be solved together. Either may be nil.
func (k *Kin) Joins(other *Kin) bool {
	if k == nil || other == nil || k.key != other.key {
		return false
	}
	a, b := k.setup, other.setup
	return a.Solver == b.Solver && a.Version == b.Version && a.Form == b.Form && a.Dir == b.Dir && slices.Equal(a.Inputs, b.Inputs)
}

// Divide has the solver deal runs that join each other into parts.
func Divide(related []*Kin) []solver.Part {
	tasks := make([]solver.Task, len(related))
	for i, k := range related {
		tasks[i] = k.Task
	}
	return related[0].solver.Divide(tasks)
}
