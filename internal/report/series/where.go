package series

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/formula"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
)

// An Expression is a formula in axes, derived values and parameters.
type Expression struct {
	compiled *formula.Formula
	uses     []string // the name behind each of its variables
	metrics  []string // those of them that are metrics
}

// Compile reads the expression that a flag holds.
func (s *Study) Compile(flag, text string) (Expression, error) {
	compiled, err := formula.Compile(text)
	if err != nil {
		return Expression{}, usage.Errorf("bad --%s %q: %w", flag, text, err)
	}
	e, known := Expression{compiled: compiled}, Without(s.Names.Params, "seed")
	for _, written := range compiled.Names {
		name, ok := names.MatchParam(written, known)
		if field, found := s.Names.Resolve(written); !ok && found && s.metricsInWhere && field.Source == names.Metric {
			name, ok, e.metrics = field.Name, true, append(e.metrics, field.Name)
		}
		if !ok {
			return e, usage.Errorf("--%s names %q, which is no axis, derived value or parameter (a word needs quotes)%s",
				flag, written, suggest.Hint(written, Without(s.Sweep.Settings.Names(), "seed")))
		}
		e.uses = append(e.uses, name)
	}
	return e, nil
}

// Evaluate returns an expression's value in each cell. Where it has none, the value is nil, and the error is a usage error.
func (g *Grid) Evaluate(ctx context.Context, e Expression, cells []*Cell) ([]any, error) {
	params := make([]map[string]any, len(cells))
	if len(Without(e.uses, slices.Concat(g.Axes, e.metrics)...)) > 0 {
		tasks, err := g.Tasks(ctx, cells)
		if err != nil {
			return nil, err
		}
		for i, task := range tasks {
			params[i] = task.Params
		}
	}
	results := make([]any, len(cells))
	var fault error
	for i, c := range cells {
		result, err := e.compiled.Eval(func(k int) any {
			if slices.Contains(e.metrics, e.uses[k]) {
				return c.Level(names.Field{Source: names.Metric, Name: e.uses[k]})
			}
			return g.valueOf(c, params[i], e.uses[k])
		})
		if err == nil {
			results[i] = result
		} else if fault == nil {
			fault = usage.Errorf("%w", err)
		}
	}
	return results, fault
}

func (g *Grid) valueOf(c *Cell, params map[string]any, name string) any {
	if slices.Contains(g.Axes, name) {
		return g.Coord(c, name)
	}
	if v, stored := params[name]; stored {
		return v
	}
	return g.derived(g.Coordinates(c), name)
}

// keep drops the cells that fail a condition.
func (g *Grid) keep(ctx context.Context, where string, condition Expression) error {
	results, err := g.Evaluate(ctx, condition, g.Cells)
	// A point may lack an axis, in a list of grids or among outside runs. It then fails a condition that others can meet.
	partial := slices.ContainsFunc(results, func(holds any) bool { return holds != nil }) && slices.ContainsFunc(g.Cells, func(c *Cell) bool { return slices.Contains(c.Coords, nil) })
	if usage.Is(err) && !partial {
		return usage.Errorf("cannot evaluate --where %q: %w", where, err)
	} else if err != nil && !usage.Is(err) {
		return err
	}
	var kept []*Cell
	for i, holds := range results {
		if holds == true {
			kept = append(kept, g.Cells[i])
		} else if holds != false && holds != nil {
			return usage.Errorf("--where %q is %s, but must be true or false", where, value.JSON(holds))
		}
	}
	if len(kept) == 0 {
		return usage.Errorf("--where %q holds at no point of %s", where, g.Sweep.Name)
	}
	isConstant := func(axis string) bool { return len(g.Group(kept, []string{axis})) == 1 }
	g.narrowed = true
	g.Cells, g.varying = kept, slices.DeleteFunc(slices.Clone(g.varying), isConstant)
	return nil
}
