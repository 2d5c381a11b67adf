// Package formula evaluates the expressions that stand in a solver's parameters.
package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/value"
)

// A Formula is a function of some variables. It gives NaN where its value is no number.
type Formula func(arguments ...any) float64

// Parse reads an expression in the variables, which the formula then takes in that order.
func Parse(text string, variables ...string) (Formula, error) {
	parsed, err := expr.Parse(text, expr.Scope{Resolve: func(written string) (names.Field, bool) {
		return names.Field{Source: names.Param, Name: written}, slices.Contains(variables, written)
	}})
	if _, unknown := errors.AsType[*expr.UnknownName](err); unknown {
		return nil, fmt.Errorf("%w; it may use %s", err, strings.Join(variables, ", "))
	} else if err != nil {
		return nil, err
	}
	return func(arguments ...any) float64 {
		result := parsed.Eval(func(f names.Field) any { return arguments[slices.Index(variables, f.Name)] })
		if x, numeric := value.Float(result); numeric {
			return x
		}
		return math.NaN()
	}, nil
}
