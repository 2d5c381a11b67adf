package solver

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/usage/suggest"
)

var registry = struct {
	sync.RWMutex
	solvers []Solver
}{solvers: []Solver{sgd{}, exact{}, ridge{}, descent{}, equivalent{}, command{}, python{}}}

// Register makes a solver available to specs and workers. It panics if the name is taken, or a parameter is ill declared.
func Register(s Solver) {
	registry.Lock()
	defer registry.Unlock()
	name := s.Describe().Name
	if name == "" || slices.ContainsFunc(registry.solvers, func(old Solver) bool { return strings.EqualFold(old.Describe().Name, name) }) {
		panic(fmt.Sprintf("solver: the name %q is empty or taken", name))
	}
	for _, p := range s.Describe().Params {
		if err := p.checkDeclaration(); err != nil {
			panic(fmt.Sprintf("solver %s: %v", name, err))
		}
	}
	registry.solvers = append(registry.solvers, s)
}

// Default returns the solver of a spec that names none, but has the given keys.
func Default(keys ...string) Solver {
	if slices.Contains(keys, "command") {
		return command{}
	}
	if slices.Contains(keys, "function") {
		return python{}
	}
	return sgd{}
}

// All returns the built-in solvers, then the registered ones.
func All() []Solver {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Clone(registry.solvers)
}

// Lookup finds a solver by its name, in any letter case.
func Lookup(name string) (Solver, error) {
	registry.RLock()
	defer registry.RUnlock()
	names := make([]string, 0, 8)
	for _, s := range registry.solvers {
		have := s.Describe().Name
		if strings.EqualFold(have, name) {
			return s, nil
		}
		names = append(names, have)
	}
	return nil, fmt.Errorf("unknown solver %q%s", name, suggest.Hint(name, names))
}

// MemoryOf returns the estimate of the named solver, or 0 if it is no [MemoryUser].
func MemoryOf(solverName string, params Values) int64 {
	found, _ := Lookup(solverName)
	if user, ok := found.(MemoryUser); ok {
		return user.Memory(params)
	}
	return 0
}

// DiagnosticsOf returns the Diagnostics of the named solver, or none if there is no such solver.
func DiagnosticsOf(solverName string) []string {
	found, err := Lookup(solverName)
	if err != nil {
		return nil
	}
	return found.Describe().Diagnostics
}
