package series

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/store"
)

// computed returns an expression as a metric of its own.
func (s *Study) computed(written string) (names.Field, error) {
	e, err := s.parseIn("expression", written, expr.Parse, func(name string) (names.Field, bool) { return s.All.ResolveMetric(name) })
	if err != nil {
		return names.Field{}, err
	}
	censored := slices.ContainsFunc(e.Fields, func(f names.Field) bool { return f.Censored })
	return names.Field{Source: names.Metric, Name: written, SQL: e.SQL(s.SQL), Censored: censored}, nil
}

// curveValue is what a function of a run's curve means.
func (s *Study) curveValue(function string, args []*expr.Expression) (names.Field, error) {
	var curves []string
	for _, arg := range args {
		for _, field := range arg.Fields {
			if field.Source != names.Metric || field.SQL != "" {
				continue
			}
			if s.anyDone && !slices.Contains(s.Curves, field.Name) {
				return field, fmt.Errorf("%s reads curves, and no run has reported %s with a step", function, field.Name)
			}
			curves = append(curves, field.Name)
		}
	}
	if curves == nil {
		return names.Field{}, fmt.Errorf("%s reads a curve, so it needs the name of a metric", function)
	}
	sql := store.CurveValue(function, args, s.SQL, s.LessIsBetter)
	return names.Field{Source: names.Metric, SQL: sql, Censored: function == "first_step"}, nil
}

var curveCall = regexp.MustCompile("^(min|max|last|at_min|at_max)\\( *`?([^(),`]+?)`? *(,[^()]+)?\\)$")

// ShownMetric returns the metric whose value an expression such as min(loss) or at_max(loss, accuracy) is, or else the text itself.
func (s *Study) ShownMetric(text string) string {
	if call := curveCall.FindStringSubmatch(text); call != nil && slices.Contains(s.Curves, call[2]) {
		return call[2]
	}
	return text
}

// requirements reads the conditions that a search's winner must meet.
func (s *Study) requirements() (all []*expr.Expression, err error) {
	if s.Sweep.Settings.Search == nil || !s.anyDone {
		return nil, nil
	}
	for _, text := range s.Sweep.Settings.Search.Require {
		e, err := s.Parse("requirement", text, expr.ParseCondition)
		if err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	return all, nil
}

// judge holds a trial's means to the requirements.
func (c *Cell) judge(requirements []*expr.Expression) {
	for _, e := range requirements {
		mean := func(f names.Field) any { return c.Level(f) }
		excess := e.Excess(mean)
		if excess == 0 && !e.Holds(mean) {
			excess = math.SmallestNonzeroFloat64
		}
		c.Excesses = append(c.Excesses, excess)
		c.Infeasible = c.Infeasible || len(c.seeds) > 0 && !e.Holds(mean)
	}
}
