package spec

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/digest"
	"github.com/sweep/sweep/internal/formula"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/suggest"
	"github.com/sweep/sweep/solver"
)

// readSettings reads the keys that steer the queue and the reports.
func (s *Spec) readSettings(keys map[string]*node) error {
	v, err := readFields(keys,
		solver.Param{Name: "priority", Kind: solver.Whole},
		solver.Param{Name: "retries", Kind: solver.Whole, Range: &solver.Range{Max: 1000}},
		solver.Param{Name: "timeout", Kind: solver.Text})
	if err != nil {
		return err
	}
	s.Settings.Priority, s.Settings.Retries = v.Int("priority"), v.Int("retries")
	if text := v.Text("timeout"); text != "" {
		s.Settings.Timeout, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		if err != nil || s.Settings.Timeout <= 0 {
			return keys["timeout"].errorf("timeout is %q, but must be a time with its unit, such as 90s, 30m or 1h30m", text)
		}
	}
	for _, n := range keys["report"].list() {
		report, err := s.readReport(n)
		if err != nil {
			return err
		}
		s.Settings.Reports = append(s.Settings.Reports, report)
	}
	return nil
}

func (s *Spec) readReport(n *node) (settings.Report, error) {
	kind := n
	if n.kind == yaml.MappingNode {
		kind = nil
		if i := slices.IndexFunc(n.items, func(item *node) bool { return strings.EqualFold(item.key.raw, "kind") }); i >= 0 {
			kind = n.items[i]
		}
	}
	word, err := kind.as(solver.Param{Name: "report kind", Kind: solver.Text, Default: "rates", Words: settings.Kinds})
	if err != nil {
		return settings.Report{}, err
	}
	report := settings.Report{Kind: word.(string)}
	if kind == n {
		return report, nil
	}
	options, known := settings.Options(report.Kind), []string{"kind"}
	for _, option := range options {
		known = append(known, strings.ReplaceAll(option.Name, "-", "_"))
	}
	fields, err := n.fields("a "+report.Kind+" report", known)
	if err != nil {
		return report, err
	}
	for i, option := range options {
		if field := fields[known[i+1]]; field != nil {
			texts, err := field.texts(option.Name)
			if err != nil {
				return report, err
			}
			if err := option.Set(&report, strings.Join(texts, ",")); err != nil {
				return report, field.errorf("%w", err)
			}
		}
	}
	if report.Plot != "" {
		report.Plot = digest.Path(s.Dir, report.Plot)
	}
	return report, s.checkReport(report, n.place)
}

// checkReport finds now the mistakes that would otherwise show only when the sweep has run.
func (s *Spec) checkReport(r settings.Report, at place) error {
	names := append(s.names(), "solver")
	for _, name := range slices.Concat(r.BestOver, r.Over, r.Rows, []string{r.Cols, r.Along}) {
		if _, ok := settings.Match(name, names); !ok && name != "" {
			return at.errorf("the report names %q, which is not an axis%s", name, suggest.Hint(name, s.Settings.Axes))
		}
	}
	if strings.EqualFold(r.X, "seed") {
		return at.errorf("x cannot be the seed, since reports average over it")
	}
	var metrics []string
	for _, of := range s.solvers {
		metrics = append(metrics, of.Describe().Metrics...)
	}
	known := slices.Concat(metrics, names, paramNames(s.solvers...), []string{"seconds"})
	declared := !slices.ContainsFunc(s.solvers, func(of solver.Solver) bool { return of.Describe().Metrics == nil })
	for _, option := range [][2]string{{"metric", r.Metric}, {"x", r.X}} {
		if _, ok := settings.Match(option[1], known); declared && !ok && option[1] != "" {
			if _, near := suggest.Nearest(option[1], known); !near {
				known = slices.Compact(slices.Sorted(slices.Values(metrics)))
			}
			return at.errorf("the report's %s is %q, which no run will have%s", option[0], option[1], suggest.Hint(option[1], known))
		}
	}
	if _, err := settings.PlotFormat(r.Plot); err != nil && r.Plot != "" {
		return at.errorf("%w", err)
	}
	return cmp.Or(checkFormula("where", r.Where, s.Settings.Axes, at), checkFormula("theory", r.Theory, slices.Concat(names, paramNames(s.solvers...)), at))
}

func checkFormula(key, text string, known []string, at place) error {
	if text == "" {
		return nil
	}
	compiled, err := formula.Compile(text)
	if err != nil {
		return at.errorf("bad %s %q: %w", key, text, err)
	}
	for _, name := range compiled.Names {
		if _, ok := settings.Match(name, known); !ok {
			return at.errorf("unknown name %q in the report's %s%s", name, key, suggest.Hint(name, known))
		}
	}
	return nil
}
