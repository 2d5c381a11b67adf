package spec

import (
	"fmt"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/formula"
	"github.com/sweep/sweep/solver"
)

// keepHelpers lets a spec go on using a name as a helper, although a parameter has since been added under it.
// That holds if an expression uses the name bare, and none as params.NAME.
func (s *Spec) keepHelpers(derive, where *node) error {
	expressions, err := derive.entries("derive")
	if err != nil {
		return err
	}
	var bare, prefixed []string
	for _, n := range slices.Concat(expressions, where.list()) {
		compiled, err := formula.Compile(n.raw)
		if err != nil {
			continue // reading the expressions reports it
		}
		for _, written := range compiled.Names {
			name, hasPrefix := names.CutParamPrefix(written)
			param, _ := findParam(s.solvers, name)
			if param.Added && hasPrefix {
				prefixed = append(prefixed, param.Name)
			} else if param.Added {
				bare = append(bare, param.Name)
			}
		}
	}
	for _, name := range bare {
		if !slices.Contains(prefixed, name) && !slices.Contains(s.Settings.Helpers, name) {
			s.Settings.Helpers = append(s.Settings.Helpers, name)
			s.warn("an expression uses %s, so it is a helper here, and the solver does not get it; write params.%[1]s there to make it the parameter", name)
		}
	}
	if len(s.Settings.Helpers) > 0 {
		for i, each := range s.solvers {
			s.solvers[i] = hide(each, s.Settings.Helpers)
		}
	}
	return nil
}

// A narrowed solver declares fewer parameters than it has, and gets the defaults of the others.
type narrowed struct {
	solver.Solver
	info     solver.Info
	defaults solver.Values
}

func hide(s solver.Solver, hidden []string) narrowed {
	n := narrowed{Solver: s, info: s.Describe(), defaults: solver.Values{}}
	n.info.Params = nil
	for _, p := range s.Describe().Params {
		if !slices.Contains(hidden, p.Name) {
			n.info.Params = append(n.info.Params, p)
		} else if p.Default != nil {
			n.defaults[p.Name] = p.Default
		}
	}
	return n
}

func (n narrowed) Describe() solver.Info { return n.info }

func (n narrowed) Resolve(p solver.Point) (solver.Task, error) {
	for name, v := range n.defaults {
		p.Values[name] = v
	}
	return n.Solver.Resolve(p)
}

// unlikeDefaults notes each parameter that the spec leaves open, and that another of its solvers would set otherwise.
func (s *Spec) unlikeDefaults(info solver.Info) (notes []string) {
	for _, each := range s.solvers {
		for _, theirs := range each.Describe().Params {
			ours, _ := info.Param(theirs.Name)
			if ours.Default == nil || theirs.Default == nil || slices.Contains(s.names(), ours.Name) || fmt.Sprint(ours.Default) == fmt.Sprint(theirs.Default) {
				continue
			}
			notes = append(notes, fmt.Sprintf("%s has %s %v, but %s has %v, so the two do not compare; set %[2]s in the grid",
				info.Name, ours.Name, ours.Default, each.Describe().Name, theirs.Default))
		}
	}
	return notes
}
