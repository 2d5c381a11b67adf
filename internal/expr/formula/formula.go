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

// Parse reads an expression in the variables, which the formula then takes in that order. It may also name pi.
func Parse(text string, variables ...string) (Formula, error) {
	parsed, err := parse(text, variables)
	if err != nil {
		return nil, err
	}
	return func(arguments ...any) float64 {
		switch result := parsed.Eval(lookup(variables, arguments)); result {
		case true:
			return 1
		case false:
			return 0
		default:
			if x, numeric := value.Float(result); numeric {
				return x
			}
		}
		return math.NaN()
	}, nil
}

// Branches returns [expr.Expression.Branch] as a function of the variables, for a text that Parse takes.
func Branches(text string, variables ...string) func(arguments ...any) string {
	parsed, _ := parse(text, variables)
	return func(arguments ...any) string { return parsed.Branch(lookup(variables, arguments)) }
}

func parse(text string, variables []string) (*expr.Expression, error) {
	parsed, err := expr.Parse(text, expr.Scope{Resolve: func(written string) (names.Field, bool) {
		return names.Field{Source: names.Param, Name: written}, written == "pi" || slices.Contains(variables, written)
	}})
	if _, unknown := errors.AsType[*expr.UnknownName](err); unknown {
		return nil, fmt.Errorf("%w; it may use %s", err, strings.Join(variables, ", "))
	}
	return parsed, err
}

func lookup(variables []string, arguments []any) func(names.Field) any {
	return func(f names.Field) any {
		if at := slices.Index(variables, f.Name); at >= 0 {
			return arguments[at]
		}
		return math.Pi
	}
}
