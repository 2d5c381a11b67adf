package spec

import (
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/formula"
	"github.com/sweep/sweep/internal/usage/suggest"
)

// An expression is a derived value, or with no name a condition of where.
type expression struct {
	*formula.Formula
	place
	name, text string
	uses       []string // the proper name of each of the formula's variables
}

func (e *expression) eval(values map[string]any) (any, error) {
	v, err := e.Eval(func(i int) any { return values[e.uses[i]] })
	if err != nil {
		return nil, e.errorf("cannot evaluate %q: %w", e.text, err)
	}
	return v, nil
}

func (s *Spec) readExpression(name string, n *node) (*expression, error) {
	text, err := n.text("an expression (quote one that holds a colon)")
	if err != nil {
		return nil, err
	}
	compiled, err := formula.CompileWith(s.arithmetic, text)
	if err != nil {
		hint := ""
		if strings.Count(text, "(") != strings.Count(text, ")") {
			hint = "; inside [ ] or { }, quote an expression that holds a comma"
		}
		return nil, n.errorf("bad expression %.200q: %w%s", text, err, hint)
	}
	return &expression{Formula: compiled, place: n.place, name: name, text: text}, nil
}

func (s *Spec) readExpressions(derive, where *node) error {
	entries, err := derive.entries("derive")
	if err != nil {
		return err
	}
	if len(entries)+len(s.axes)+len(where.list()) > maxNames {
		return s.file.errorf("the spec has more than the limit of 1,000 names and conditions")
	}
	for _, entry := range entries {
		param, _ := findParam(s.solvers, entry.key.raw)
		if i := s.axisIndex(param.Name); i >= 0 && s.axes[i].onCommandLine() {
			continue
		} else if slices.Contains(s.names(), param.Name) {
			return entry.key.errorf("%s is given twice; the first is on line %d", param.Name, s.places[param.Name].line)
		} else if entry.key.raw == "D" && param.Name == "d" {
			return entry.key.errorf("names match in any letter case, so D would set the dimension; write d for that, or give the helper another name")
		}
		e, err := s.readExpression(param.Name, entry)
		if err != nil {
			return err
		}
		s.derived, s.places[e.name] = append(s.derived, e), e.place
	}
	for _, condition := range where.list() {
		e, err := s.readExpression("", condition)
		if err != nil {
			return err
		}
		s.where = append(s.where, e)
	}
	s.dropAbsent()
	for _, e := range slices.Concat(s.derived, s.where) {
		if err := s.bind(e); err != nil {
			return err
		}
	}
	if err := s.orderDerived(); err != nil {
		return err
	}
	isSeeded := func(name string) bool { return name == "seed" || slices.Contains(s.Settings.Sources[name], "seed") }
	for _, condition := range s.where {
		if s.Settings.Precision > 0 && slices.ContainsFunc(condition.uses, isSeeded) {
			return s.placeOf("precision").errorf("precision adds seeds later, so no condition under where may depend on the seed")
		}
	}
	return nil
}

// bind finds the name that each variable of an expression means.
func (s *Spec) bind(e *expression) error {
	known := s.names()
	if len(s.solvers) > 1 {
		known = append(known, "solver")
	}
	for _, written := range e.Names {
		meant := written
		if !slices.Contains(known, written) {
			meant, _ = names.CutParamPrefix(written)
		}
		param, declared := findParam(s.solvers, meant)
		if param.Name == "solver" {
			param.Words = s.Settings.Solvers
		}
		for _, word := range e.Words[written] {
			if len(param.Words) > 0 && !slices.Contains(param.Words, word) {
				return e.errorf("%s is never %q%s", param.Name, word, suggest.Hint(word, param.Words))
			}
		}
		switch {
		case slices.Contains(known, param.Name):
			e.uses = append(e.uses, param.Name)
		case declared:
			return e.errorf("%q uses %s, which the spec does not set; add it to grid or derive", e.text, param.Name)
		default:
			for _, name := range known {
				if name != written && strings.Contains(name, written) && strings.Contains(e.text, name) && strings.ContainsAny(name, "-/ ") {
					return e.errorf("%q reads as arithmetic; to mean the axis, write it in backticks, as `%[1]s`", name)
				}
			}
			return e.errorf("unknown name %q in %q (a word needs quotes)%s", written, e.text, suggest.Hint(names.Latin(written), known))
		}
	}
	return nil
}

func (s *Spec) used(name string) bool {
	uses := func(e *expression) bool { return slices.Contains(e.uses, name) }
	return slices.ContainsFunc(s.derived, uses) || slices.ContainsFunc(s.where, uses)
}

// orderDerived sorts the derived values so that each follows what it uses, and notes the axes behind each.
func (s *Spec) orderDerived() error {
	byName, sources := map[string]*expression{}, map[string][]string{}
	for _, e := range s.derived {
		byName[e.name] = e
	}
	var ordered []*expression
	var visit func(e *expression, path []string) error
	visit = func(e *expression, path []string) error {
		if _, done := sources[e.name]; done {
			return nil
		} else if i := slices.Index(path, e.name); i >= 0 {
			return e.errorf("derived values form a cycle: %s → %s", strings.Join(path[i:], " → "), e.name)
		}
		axes := []string{}
		for _, name := range e.uses {
			if byName[name] == nil {
				axes = append(axes, name)
			} else if err := visit(byName[name], append(path, e.name)); err != nil {
				return err
			}
			axes = append(axes, sources[name]...)
		}
		slices.Sort(axes)
		sources[e.name], ordered = slices.Compact(axes), append(ordered, e)
		return nil
	}
	for _, e := range s.derived {
		if err := visit(e, nil); err != nil {
			return err
		}
	}
	s.derived, s.Settings.Sources = ordered, sources
	return nil
}
