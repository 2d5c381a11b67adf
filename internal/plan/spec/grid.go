package spec

import (
	"maps"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/solver"
)

// firstRound is the number of seeds from which a sweep with a precision starts.
const firstRound = 16

// readGrid reads everything that decides which points there are.
func (s *Spec) readGrid(keys map[string]*node, source Source) error {
	grid, words, err := applyCommandLine(keys, source)
	if err != nil {
		return err
	}
	words = slices.DeleteFunc(words, func(word *node) bool { return slices.Contains(s.absent, word.key.raw) })
	s.written = slices.Concat(s.written, wordsOf(words...))
	ownCode := keys["command"] != nil || keys["function"] != nil
	if len(grid)+len(words) == 0 && keys["search"] == nil && s.After == "" &&
		(!ownCode || keys["grid"] == nil && keys["replicates"] == nil) {
		return s.placeOf("grid").errorf("the grid is empty; give at least one parameter, as `sweep example rates` shows")
	}
	for _, step := range []func() error{
		func() error { return s.readSolvers(keys) },

		func() error { return s.readAxes(grid) },
		func() error { return s.readAxes(words) },
		func() error { return s.readSearch(keys["search"]) },
		func() error { return s.readReplicates(keys) },
		func() error { return s.inherit(keys) },
		func() error { return s.readExpressions(keys["derive"], keys["where"]) },
		s.checkNames,
		func() error { return s.readSample(keys["sample"]) },
		func() error { return s.readZips(keys["zip"]) },
		s.checkValues,
		s.checkWords,
		s.checkSize,
		s.checkSearch,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	if len(s.solvers) > 1 {
		s.Settings.Axes = []string{"solver"}
		s.Settings.Varying = []string{"solver"}
	}
	for _, a := range s.axes {
		s.Settings.Axes = append(s.Settings.Axes, a.name)
		if a.size > 1 {
			s.Settings.Varying = append(s.Settings.Varying, a.name)
		}
	}
	s.declare()
	return nil
}

func (s *Spec) readSolvers(keys map[string]*node) error {
	written := keys["solver"].list()
	if len(written) == 0 {
		written = []*node{scalar(solver.Default(slices.Collect(maps.Keys(keys))...).Describe().Name, s.file)}
	}
	for _, n := range written {
		found, err := solver.Lookup(n.raw)
		if err != nil {
			return n.errorf("%w", err)
		}
		info := found.Describe()
		if info.Open && len(written) > 1 {
			return n.errorf("solver %s cannot stand in a list of solvers", info.Name)
		}
		if !slices.Contains(s.Settings.Solvers, info.Name) {
			s.solvers = append(s.solvers, found)
			s.Settings.Solvers = append(s.Settings.Solvers, info.Name)
		}
	}
	return s.readLaunch(keys)
}

func (s *Spec) external() bool { return s.solvers[0].Describe().External }

func (s *Spec) open() bool { return s.solvers[0].Describe().Open }

func paramNames(solvers ...solver.Solver) (names []string) {
	for _, each := range solvers {
		for _, p := range each.Describe().Params {
			names = append(names, p.Name)
		}
	}
	return names
}

func findParam(solvers []solver.Solver, written string) (solver.Param, bool) {
	name, _ := names.Match(written, paramNames(solvers...))
	for _, each := range solvers {
		params := each.Describe().Params
		if i := slices.IndexFunc(params, func(p solver.Param) bool { return p.Name == name }); i >= 0 {
			return params[i], true
		}
	}
	return solver.Param{Name: names.Latin(written)}, false
}

func (s *Spec) axisIndex(name string) int {
	return slices.IndexFunc(s.axes, func(a *axis) bool { return a.name == name })
}

// readAxes adds axes, which replace earlier ones of the same name.
func (s *Spec) readAxes(entries []*node) error {
	seen := map[string]bool{}
	for _, entry := range entries {
		param, _ := findParam(s.solvers, entry.key.raw)
		switch {
		case param.Name == "":
			return entry.key.errorf("an axis needs a name")
		case seen[param.Name]:
			return entry.key.errorf("%s is given twice", param.Name)
		case len(s.axes) == maxNames:
			return entry.key.errorf("the spec has more than the limit of 1,000 names")
		}
		a, err := s.readAxis(param.Name, entry, param.Kind)
		if err != nil {
			return err
		}
		// A program's range of a size is rounded like any other, if its ends are counts.
		if r := a.span; r != nil && param.Kind == "" && s.solvers[0].Describe().RoleOf(a.name, nil) == solver.RoleSize {
			r.whole = min(r.from, r.to) >= 1 && r.from == math.Trunc(r.from) && r.to == math.Trunc(r.to)
		}
		if a.span != nil && param.Kind == "" && s.external() {
			a.makeFractionsReal(entry)
		}
		seen[a.name] = true
		s.setAxis(a)
	}
	return nil
}

func (s *Spec) setAxis(a *axis) {

	if i := s.axisIndex(a.name); i >= 0 {
		s.axes[i] = a
	} else {
		s.axes = append(s.axes, a)
	}
	s.places[a.name] = a.place
}

// onCommandLine reports whether something was written outside the spec's text.
func (p place) onCommandLine() bool { return p.line == 0 }

func (s *Spec) readReplicates(keys map[string]*node) error {
	v, err := readFields(keys,
		solver.Param{Name: "replicates", Kind: solver.Whole, Range: &solver.Range{Min: 1, Max: MaxPoints}},
		solver.Param{Name: "max_replicates", Kind: solver.Whole, Default: int64(1024), Range: &solver.Range{Min: 3, Max: MaxPoints}},
		solver.Param{Name: "precision", Kind: solver.Number, Range: &solver.Range{Max: 10, Above: true}})
	if err != nil {
		return err
	}
	count := v.Int("replicates")
	written := keys["replicates"]
	seeds := s.axisIndex("seed")
	switch {
	case keys["precision"] != nil && seeds >= 0:
		return keys["precision"].errorf("precision chooses the seeds, so the grid cannot have a seed axis")
	case keys["precision"] != nil:
		s.Settings.Precision = v.Float("precision")
		s.Settings.MaxReplicates = v.Int("max_replicates")
		count = max(count, min(firstRound, s.Settings.MaxReplicates))
		written = keys["precision"]
	case keys["max_replicates"] != nil:
		return keys["max_replicates"].errorf("max_replicates needs precision")
	case written == nil, seeds >= 0 && s.axes[seeds].onCommandLine() && !written.onCommandLine():
		return nil
	case seeds >= 0 && s.axes[seeds].onCommandLine() == written.onCommandLine():
		return written.errorf("replicates is short for a seed axis; give only one of them")
	}
	s.setAxis(&axis{name: "seed", place: written.place, size: int(count), at: func(i int) any { return int64(i + 1) }})
	return nil
}

// names returns the axes, then the derived names.
func (s *Spec) names() (names []string) {
	for _, a := range s.axes {
		names = append(names, a.name)
	}
	for _, e := range s.derived {
		names = append(names, e.name)
	}
	return names
}
