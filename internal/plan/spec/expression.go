package spec

import (
	"errors"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/usage/suggest"
)

// An expression is a derived value, or with no name a condition of where.
type expression struct {
	*expr.Expression
	place
	name string
	uses []string // the names that it reads
}

func (s *Spec) readExpressions(derive, where *node) error {
	entries, err := derive.entries("derive")
	if err != nil {
		return err
	}
	if len(entries)+len(s.axes)+len(where.list()) > maxNames {
		return s.file.errorf("the spec has more than the limit of 1,000 names and conditions")
	}
	if entries, err = s.nameDerived(entries); err != nil {
		return err
	}
	scope := s.scope()
	for i, entry := range entries {
		if err := s.parse(s.derived[i], entry, scope); err != nil {
			return err
		}
	}
	for _, condition := range where.list() {
		e := &expression{place: condition.place}
		if err := s.parse(e, condition, scope); err != nil {
			return err
		}
		s.where = append(s.where, e)
	}
	s.dropAbsent()
	if err := s.orderDerived(); err != nil {
		return err
	}
	if s.Settings.Precision > 0 && s.conditionUsesSeed() {
		return s.placeOf("precision").errorf("precision adds seeds later, so no condition under where may depend on the seed")
	}
	return nil
}

// nameDerived adds the derived names, and returns their entries. A word of the command line replaces one.
func (s *Spec) nameDerived(entries []*node) (kept []*node, err error) {
	for _, entry := range entries {
		param, _ := findParam(s.solvers, entry.key.raw)
		switch i := s.axisIndex(param.Name); {
		case i >= 0 && s.axes[i].onCommandLine():
			continue
		case slices.Contains(s.names(), param.Name):
			return nil, entry.key.errorf("%s is given twice; the first is on line %d", param.Name, s.places[param.Name].line)
		case entry.key.raw == "D" && param.Name == "d":
			return nil, entry.key.errorf("names match in any letter case, so D would set the dimension; " +
				"write d for that, or give the helper another name")
		}
		s.derived = append(s.derived, &expression{place: entry.place, name: param.Name})
		s.places[param.Name] = entry.place
		kept = append(kept, entry)
	}
	return kept, nil
}

// scope holds the axes and the derived names, also those of the other grids of a list.
func (s *Spec) scope() expr.Scope {
	known := names.Catalogue{Params: slices.Concat(s.names(), s.absent, []string{"solver"})}
	return expr.Scope{Names: known.Params, Resolve: func(written string) (names.Field, bool) {
		name, found := names.MatchParam(written, known.Params)
		if !found && s.isInherited(written) {
			name, found = written, true
		}
		return names.Field{Source: names.Param, Name: name}, found
	}}
}

func (s *Spec) parse(e *expression, n *node, scope expr.Scope) error {
	text, err := n.text("an expression (quote one that holds a colon)")
	if err != nil {
		return err
	}
	parse := expr.Parse
	if e.name == "" {
		parse = expr.ParseCondition
	}
	if e.Expression, err = parse(text, scope); err == nil {
		e.uses = names.Bare(e.Fields...)
		return nil
	}
	if unknown, is := errors.AsType[*expr.UnknownName](err); is {
		bare, _ := names.CutParamPrefix(unknown.Name)
		if param, declared := findParam(s.solvers, bare); declared {
			return n.errorf("%q uses %s, which the spec does not set; add it to grid or derive", text, param.Name)
		}
		return n.errorf("%w in %q%s", err, text, suggest.Hint(names.Latin(bare), s.names()))
	}
	if strings.Count(text, "(") != strings.Count(text, ")") {
		return n.errorf("bad expression %.200q: %w; inside [ ] or { }, quote an expression that holds a comma", text, err)
	}
	return n.errorf("bad expression %.200q: %w", text, err)
}

func (s *Spec) conditionUsesSeed() bool {
	isSeeded := func(name string) bool { return name == "seed" || slices.Contains(s.Settings.Sources[name], "seed") }
	return slices.ContainsFunc(s.where, func(e *expression) bool { return slices.ContainsFunc(e.uses, isSeeded) })
}

// checkWords refuses a comparison with a word that the name can never be, since that is a slip.
// A quoted word passes unless the solver limits the parameter's words.
func (s *Spec) checkWords() error {
	for _, e := range slices.Concat(s.derived, s.where) {
		for _, word := range e.Words {
			name := word.Field.Name
			param, _ := findParam(s.solvers, name)
			if name == "solver" {
				param.Words = s.Settings.Solvers
			}
			switch {
			case param.OrFormula && expr.IsFormula(word.Text):
			case len(param.Words) > 0 && !slices.Contains(param.Words, word.Text):
				return e.errorf("%s is never %q%s", name, word.Text, suggest.Hint(word.Text, param.Words))
			case len(param.Words) == 0 && word.Bare && !s.offers(word.Text) && !s.isInherited(name):
				return e.errorf("%s in %q is no name and no value of the spec; quote it to mean text%s",
					word.Text, e.Text, suggest.Hint(word.Text, s.names()))
			}
		}
	}
	return nil
}

// offers reports whether a text is a value in one of the spec's grids, in its search, or in a derived value.
func (s *Spec) offers(word string) bool {
	derives := func(e *expression) bool {
		isTest := func(w expr.Word) bool { return w.Text == word && w.Bare }
		return slices.Contains(e.Texts(), word) && !slices.ContainsFunc(e.Words, isTest)
	}
	return slices.Contains(s.written, word) || slices.ContainsFunc(s.derived, derives)
}

// wordsOf returns the text of each value in some nodes.
func wordsOf(nodes ...*node) (words []string) {
	for _, n := range nodes {
		if n != nil {
			words = append(append(words, n.raw), wordsOf(n.items...)...)
		}
	}
	return words
}

func (s *Spec) used(name string) bool {
	uses := func(e *expression) bool { return slices.Contains(e.uses, name) }
	return s.isInherited(name) || slices.ContainsFunc(s.derived, uses) || slices.ContainsFunc(s.where, uses)
}

// orderDerived sorts the derived values so that each follows what it uses, and notes the axes behind each.
func (s *Spec) orderDerived() error {
	byName := map[string]*expression{}
	sources := map[string][]string{}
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
		sources[e.name] = slices.Compact(axes)
		ordered = append(ordered, e)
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
