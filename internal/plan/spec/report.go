package spec

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/solver"
)

// readReport reads a kind's name, or a mapping with its options. Without a name, the kind is the first.
func (s *Spec) readReport(n *node) (settings.Report, error) {
	written := n
	if n.kind == yaml.MappingNode {
		written = nil
		if i := slices.IndexFunc(n.items, func(item *node) bool { return strings.EqualFold(item.key.raw, "kind") }); i >= 0 {
			written = n.items[i]
		}
	}
	kindNames := settings.KindNames(s.kinds)
	word, err := written.as(solver.Param{Name: "report kind", Kind: solver.Text, Default: kindNames[0], Words: kindNames})
	if err != nil {
		return nil, err
	}
	kind := s.kinds[slices.Index(kindNames, word.(string))]
	report := settings.NewReport(kind.Name)
	if written == n {
		return report, nil
	}
	known := []string{"kind"}
	for _, option := range kind.Options {
		known = append(known, option.Key())
	}
	fields, err := n.fields("a "+kind.Name+" report", known)
	if err != nil {
		return nil, err
	}
	for _, option := range kind.Options {
		if field := fields[option.Key()]; field != nil {
			if err := s.readOption(report, option, field); err != nil {
				return nil, err
			}
		}
	}
	return report, nil
}

// readOption also finds the mistakes that would otherwise show only when the sweep has run.
func (s *Spec) readOption(report settings.Report, option settings.Option, n *node) error {
	if option.Takes == settings.Pairs {
		return readPairs(report, option, n)
	}
	texts, err := n.texts(option.Name)
	if err != nil || len(texts) == 0 {
		return err
	}
	switch {
	case len(texts) == 1:
	case option.Takes == settings.Condition:
		texts = []string{"(" + strings.Join(texts, ") and (") + ")"}
	case option.Takes == settings.Axes, option.Takes == settings.Quantities:
		for i, name := range texts {
			texts[i] = "`" + names.Unquote(name) + "`"
		}
	}
	if err := option.Set(report, strings.Join(texts, ",")); err != nil {
		return n.errorf("%w", err)
	}
	switch option.Takes {
	case settings.PlotFile:
		report[option.Key()] = digest.Path(s.Dir, report.Text(option))
	case settings.Axis, settings.Axes:
		for _, name := range report.List(option) {
			if _, ok := names.MatchParam(name, append(s.Settings.Names(), "solver")); !ok {
				return n.errorf("the report names %q, which is not an axis%s", name, suggest.Hint(name, s.Settings.Axes))
			}
		}
	case settings.Quantity, settings.Metric:
		return s.checkQuantity(option, report.Text(option), n.place)
	case settings.Quantities:
		for _, name := range report.List(option) {
			if err := s.checkQuantity(option, name, n.place); err != nil {
				return err
			}
		}
	case settings.Formula, settings.Condition:
		return s.checkFormula(option, report.Text(option), n.place)
	}
	return nil
}

// readPairs takes texts, or mappings. A mapping under at is one point, and any other a pair for each entry.
func readPairs(report settings.Report, option settings.Option, n *node) error {
	for _, item := range n.list() {
		pairs := []string{item.raw}
		if item.kind == yaml.MappingNode {
			pairs = nil
			for _, entry := range item.items {
				pairs = append(pairs, entry.key.raw+"="+entry.raw)
			}
		}
		if option.Name == "at" {
			pairs = []string{strings.Join(pairs, ",")}
		}
		for _, pair := range pairs {
			if err := option.Set(report, pair); err != nil {
				return item.errorf("%w", err)
			}
		}
	}
	return nil
}

// catalogue lists what the runs will have. It is complete only if every solver declares its metrics.
func (s *Spec) catalogue() (c names.Catalogue, complete bool) {
	c.Params = slices.Concat(s.Settings.Names(), paramNames(s.solvers...))
	complete = true
	for _, each := range s.solvers {
		metrics := each.Describe().Metrics
		c.Metrics = append(c.Metrics, metrics...)
		complete = complete && metrics != nil
	}
	return c, complete
}

func (s *Spec) checkQuantity(option settings.Option, written string, at place) error {
	if option.Takes == settings.Quantity && strings.EqualFold(written, "seed") {
		return at.errorf("%s cannot be the seed, since reports average over it", option.Name)
	}
	known, complete := s.catalogue()
	if _, ok := known.Resolve(written); ok || !complete || expr.IsFormula(written) {
		return nil
	}
	if _, near := suggest.Nearest(written, known.Params); !near {
		known.Params = nil
	}
	return at.errorf("the report's %s is %q, which no run will have%s", option.Name, written, known.Hint(written))
}

func (s *Spec) checkFormula(option settings.Option, text string, at place) error {
	known, complete := s.catalogue()
	scope := expr.Scope{Names: slices.Concat(known.Params, known.Metrics), Resolve: known.ResolveAny}
	scope.Curve = func(string, []*expr.Expression) (names.Field, error) { return names.Field{}, nil }
	parse := expr.ParseCondition
	switch {
	case option.Takes == settings.Formula:
		parse = expr.Parse
		scope.Resolve = names.Catalogue{Params: known.Params}.Resolve
	case !complete: // any other name may turn out to be a metric
		scope = expr.Scope{
			Curve:   scope.Curve,
			Resolve: func(written string) (names.Field, bool) { return names.Field{Name: written}, true },
		}
		if _, err := parse(text, scope); err == nil {
			return nil
		}
		scope.Names = known.Params
	}
	_, err := parse(text, scope)
	if unknown, is := errors.AsType[*expr.UnknownName](err); is {
		return at.errorf("%w in the report's %s%s", err, option.Name, suggest.Hint(unknown.Name, known.Params))
	}
	if err != nil {
		return at.errorf("bad %s %q: %w", option.Name, text, err)
	}
	return nil
}
