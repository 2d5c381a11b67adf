package store

import (
	"database/sql/driver"
	"errors"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"
	"modernc.org/sqlite"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/value"
)

// registerStatistics adds the aggregates stddev (of a sample) and median to later connections.
var registerStatistics = sync.OnceFunc(func() {
	for name, prototype := range map[string]statistic{
		"stddev": {least: 2, of: func(x []float64) float64 { return stat.StdDev(x, nil) }},
		"median": {least: 1, of: func(x []float64) float64 {
			sorted := slices.Sorted(slices.Values(x))
			return sorted[(len(x)-1)/2]/2 + sorted[len(x)/2]/2
		}},
	} {
		// This fails only if the embedding program has a function of that name, which then serves.
		_ = sqlite.RegisterFunction(name, &sqlite.FunctionImpl{
			NArgs: 1, Deterministic: true,
			MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) { return new(prototype), nil },
		})
	}
})

const mostValues = 50_000_000

// A statistic is an aggregate over the numbers of a column. It passes over NULL and text.
type statistic struct {
	least  int
	of     func([]float64) float64
	values []float64
}

func (s *statistic) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	if len(s.values) == mostValues {
		return errors.New("stddev and median take at most 50,000,000 values")
	}
	if x, ok := value.Float(args[0]); ok {
		s.values = append(s.values, x)
	}
	return nil
}

func (s *statistic) WindowInverse(_ *sqlite.FunctionContext, args []driver.Value) error {
	if _, ok := value.Float(args[0]); ok {
		s.values = s.values[1:]
	}
	return nil
}

func (s *statistic) WindowValue(*sqlite.FunctionContext) (driver.Value, error) {
	if len(s.values) < s.least {
		return nil, nil
	}
	return s.of(s.values), nil
}

func (*statistic) Final(*sqlite.FunctionContext) {}

// registerOperators lets the SQL of an expression call Go's own operators.
var registerOperators = sync.OnceFunc(func() {
	apply := func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		operands := make([]any, len(args))
		for i, arg := range args {
			operands[i] = arg
		}
		return expr.Apply(operands)
	}
	sqlite.MustRegisterDeterministicScalarFunction(expr.SQLFunction, -1, apply)
})
