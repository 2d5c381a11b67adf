package series

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// Parse reads the expression that a flag holds. Its names are those of [Study.Field].
func (s *Study) Parse(flag, text string, parse parser) (*expr.Expression, error) {
	return s.parseIn(flag, text, parse, s.All.ResolveAny)
}

type parser = func(string, expr.Scope) (*expr.Expression, error)

func (s *Study) parseIn(flag, text string, parse parser, resolve func(string) (names.Field, bool)) (*expr.Expression, error) {
	e, err := parse(text, expr.Scope{Names: slices.Concat(s.All.Params, s.All.Metrics), Resolve: resolve, Curve: s.curveValue})
	if unknown, is := errors.AsType[*expr.UnknownName](err); is {
		err = s.noSuchField(unknown.Name)
	}
	if err != nil {
		return nil, usage.Errorf("cannot read the %s %q: %w", flag, text, err)
	}
	for _, word := range e.Words {
		if err := s.checkWord(word); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// checkWord refuses a word that the field can never be, since under != a slip would keep every run.
func (s *Study) checkWord(word expr.Word) error {
	if word.Field == names.State && !slices.Contains(run.States, word.Text) {
		return usage.Errorf("%q is no state; the states are %s", word.Text, strings.Join(run.States, ", "))
	}
	var refusal error
	for _, info := range solversOf(s.Sweep.Settings) {
		param, declared := info.Param(word.Field.Name)
		if !declared || word.Field.Source != names.Param {
			continue
		}
		checked, err := param.Check(word.Text)
		if err == nil && (len(param.Words) == 0 || checked == word.Text) {
			return nil
		}
		refusal = usage.Errorf("%s is never %q%s", param.Name, word.Text, suggest.Hint(word.Text, param.Words))
	}
	return refusal
}

// Field finds what a name means in a filter or a list of runs.
func (s *Study) Field(written string) (names.Field, error) {
	field, found := s.All.ResolveAny(written)
	switch {
	case found:
		return field, nil
	case expr.IsFormula(written):
		return s.computed(written)
	}
	return field, s.noSuchField(written)
}

func (s *Study) noSuchField(written string) error {
	return usage.Errorf("the runs have no %q%s", written, s.All.Hint(written))
}

// Filter returns the SQL that keeps the runs which meet a condition. It is empty for no condition.
func (s *Study) Filter(where string) (sql string, err error) {
	if strings.TrimSpace(where) == "" {
		return "", nil
	}
	condition, err := s.Parse("filter", where, expr.ParseCondition)
	if err != nil {
		return "", err
	}
	return condition.ConditionSQL(s.SQL), nil
}

// SQL returns that of a field. A run that is still going has the last points of its curves for metrics.
func (s *Study) SQL(field names.Field) string {
	if field.Source == names.Metric && field.SQL == "" {
		return store.Latest(field.Name)
	}
	stored := store.Column(field)
	if field.Source != names.Param {
		return stored
	}
	if derivation := s.derivation(field.Name); derivation != nil {
		return "coalesce(" + stored + ", " + derivation.SQL(s.SQL) + ")" // a helper is stored nowhere
	}
	for _, name := range slices.Sorted(maps.Keys(s.defaults[field.Name])) {
		stored = store.OrDefault(stored, name, s.defaults[field.Name][name])
	}
	return stored
}

// defaultsOf returns the defaults that a task may leave out, by parameter and solver.
func defaultsOf(sweep settings.Sweep) map[string]map[string]any {
	defaults := map[string]map[string]any{}
	given := sweep.Names()
	for _, info := range solversOf(sweep) {
		for _, p := range info.Params {
			setsIt := func(other solver.Param) bool { return other.Sets == p.Name && slices.Contains(given, other.Name) }
			overridden := slices.Contains(given, p.Sets) || slices.ContainsFunc(info.Params, setsIt)
			if p.Default == nil || overridden || p.Role == solver.RoleSeed {
				continue
			}
			if defaults[p.Name] == nil {
				defaults[p.Name] = map[string]any{}
			}
			defaults[p.Name][info.Name] = value.Plain(p.Default)
		}
	}
	return defaults
}

// ParseSetting reads an expression in a point's settings, which has one value for all its seeds.
func (s *Study) ParseSetting(flag, text string) (*expr.Expression, error) {
	e, err := s.Parse(flag, text, expr.Parse)
	if err != nil {
		return nil, err
	}
	for _, field := range e.Fields {
		if field.Source != names.Param || field == seedField {
			return nil, usage.Errorf("the %s %q names %s, but may name only axes, derived values and parameters", flag, text, field.Name)
		}
	}
	return e, nil
}

// Evaluate returns the value of such an expression in each cell.
func (g *Grid) Evaluate(ctx context.Context, e *expr.Expression, cells []*Cell) ([]any, error) {
	tasks := make([]store.Task, len(cells))
	if len(Without(names.Bare(e.Fields...), g.Axes...)) > 0 {
		var err error
		if tasks, err = g.Tasks(ctx, cells); err != nil {
			return nil, err
		}
	}
	results := make([]any, len(cells))
	for i, c := range cells {
		results[i] = e.Eval(func(field names.Field) any { return g.valueOf(c, tasks[i].Params, field.Name) })
	}
	return results, nil
}

func (g *Grid) valueOf(c *Cell, params map[string]any, name string) any {
	if slices.Contains(g.Axes, name) {
		return g.Coord(c, name)
	}
	if v, stored := params[name]; stored {
		return v
	}
	if fallback, has := g.defaults[name][c.Setup.Solver]; has {
		return fallback
	}
	if name == "solver" {
		return c.Setup.Solver
	}
	return g.derived(g.Coordinates(c), name)
}

// solversOf describes those of a sweep's solvers that this program has.
func solversOf(sweep settings.Sweep) (all []solver.Info) {
	for _, name := range sweep.Solvers {
		if found, err := solver.Lookup(name); err == nil {
			all = append(all, found.Describe())
		}
	}
	return all
}
