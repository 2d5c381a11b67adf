package spec

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// properName returns what a spec calls something that other tools name otherwise, or "".
func (s *Spec) properName(other string) string {
	other = strings.ToLower(other)
	if slices.Contains([]string{"seeds", "repeats", "trials"}, other) {
		return "replicates"
	}
	for _, each := range s.solvers {
		for _, p := range each.Describe().Params {
			if slices.Contains(p.Synonyms, other) {
				return p.Name
			}
		}
	}
	return ""
}

// solverWith names a solver that declares a parameter, or is empty.
func solverWith(name string) string {
	for _, each := range solver.All() {
		if _, declared := findParam([]solver.Solver{each}, name); declared {
			return each.Describe().Name
		}
	}
	return ""
}

// checkNames refuses a name that no solver takes and no expression uses.
func (s *Spec) checkNames() error {
	known := paramNames(s.solvers...)
	for _, name := range s.names() {
		if s.open() || name == "seed" || slices.Contains(known, name) || s.used(name) {
			continue
		}
		hint := "; `sweep solvers " + s.Settings.Solvers[0] + "` lists its parameters"
		if key, isKey := suggest.Match(name, topKeys); isKey {
			hint = "; " + key + " belongs at the top level, not indented"
		} else if other := solverWith(name); other != "" {
			hint = "; it is one of solver " + other
		} else if ours := s.properName(name); ours != "" {
			hint = "; here that is called " + ours
		} else if _, near := suggest.Nearest(name, known); near {
			hint = suggest.Hint(name, known)
		}
		return s.placeOf(name).errorf("unknown parameter %q for solver %s%s", name, strings.Join(s.Settings.Solvers, " or "), hint)
	}
	for _, each := range s.solvers {
		for _, p := range each.Describe().Params {
			if p.Required && !slices.Contains(s.names(), p.Name) {
				return s.placeOf("grid").errorf("solver %s needs %s", each.Describe().Name, p.Name)
			}
		}
	}
	return nil
}

// checkValues refuses a value that every solver finds wrong by itself, and gives lists their proper spelling.
func (s *Spec) checkValues() error {
	for _, a := range s.axes {
		var declarations []solver.Param
		for _, each := range s.solvers {
			if p, declared := findParam([]solver.Solver{each}, a.name); declared {
				declarations = append(declarations, p)
			}
		}
		check := func(v any) (checked any, err error) {
			if text, quoted := v.(string); quoted && !s.open() && declarations == nil {
				number, _ := value.ParseNumber(text)
				return cmp.Or(number, v), nil
			}
			for _, p := range declarations {
				if checked, err = p.Check(v); err == nil {
					return checked, nil
				}
			}
			return v, err
		}
		if a.span != nil {
			for _, end := range []float64{0, 1} {
				if _, err := check(a.span.point(end)); err != nil {
					return a.errorf("%w", err)
				}
			}
		}
		values := make([]any, len(a.listed))
		for i := range values {
			var err error
			if values[i], err = check(a.at(i)); err != nil {
				return a.placeAt(i).errorf("%w", err)
			}
		}
		if a.listed != nil {
			a.at = func(i int) any { return values[i] }
		}
	}
	return nil
}

func (s *Spec) size() (count float64) {
	for _, each := range s.solvers {
		points := 1.0
		for _, d := range s.dimensions(each) {
			points *= float64(d.size)
		}
		count += points
	}
	return count
}

func (s *Spec) checkSize() error {
	if count := s.size(); count > MaxPoints {
		return tooManyPoints(s.placeOf("grid"), min(count, math.MaxFloat64))
	}
	return nil
}
