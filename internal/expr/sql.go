package expr

import (
	"fmt"
	"math"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/value"
)

// SQLFunction is the name under which a database must offer [Apply].
const SQLFunction = "sweep_apply"

// Apply evaluates an operator for SQL. The first argument names it.
func Apply(args []any) (any, error) {
	name, _ := args[0].(string)
	op, known := operators[name]
	if !known {
		return nil, fmt.Errorf("%s has no operator %q", SQLFunction, name)
	}
	v := op.apply(args[1:])
	if list, isList := v.([]any); isList {
		return value.JSON(list), nil
	}
	return v, nil
}

// SQL writes the expression for SQLite, given the SQL of each field.
func (e *Expression) SQL(column func(names.Field) string) string {
	return writer(column).value(combine(tidyOp, e.root))
}

// ConditionSQL is SQL for a WHERE clause.
func (e *Expression) ConditionSQL(column func(names.Field) string) string {
	return writer(column).condition(e.root)
}

// Literal writes a value as SQL.
func Literal(v any) string {
	if s, isText := text(v); isText {
		return "'" + sqlEscapes.Replace(s) + "'"
	}
	if whole, isWhole := v.(int64); isWhole {
		return fmt.Sprintf("(%d)", whole)
	}
	x, numeric := number(v)
	switch {
	case !numeric:
		return "NULL"
	case math.IsInf(x, 0):
		return "(" + value.JSON(value.Real(x)) + ")"
	}
	return fmt.Sprintf("(%.17e)", x)
}

var sqlEscapes = strings.NewReplacer("'", "''", "\x00", "' || char(0) || '")

// A writer returns the SQL of a field.
type writer func(names.Field) string

// condition is never NULL.
func (w writer) condition(n *node) string {
	switch n.op {
	case andOp, orOp:
		return fmt.Sprintf("(%s %s %s)", w.condition(n.args[0]), n.op, w.condition(n.args[1]))
	case notOp:
		return fmt.Sprintf("(NOT %s)", w.condition(n.args[0]))
	}
	if test, found := w.plainTest(n); found {
		return fmt.Sprintf("coalesce(%s, false)", test)
	}
	return fmt.Sprintf("coalesce(+%s NOT IN (0, ''), false)", w.value(n))
}

func (w writer) value(n *node) string {
	switch n.op {
	case literalOp:
		return "(" + Literal(n.value) + ")"
	case nameOp:
		return "(" + w(n.field) + ")"
	case andOp, orOp, notOp:
		return w.condition(n)
	case choiceOp:
		return fmt.Sprintf("iif(%s, %s, %s)", w.condition(n.args[0]), w.value(n.args[1]), w.value(n.args[2]))
	}
	args := []string{Literal(n.op)}
	for _, arg := range n.args {
		args = append(args, w.value(arg))
	}
	return SQLFunction + "(" + strings.Join(args, ", ") + ")"
}

// plainTest writes a comparison with a constant in SQL's own words, which saves a call into Go for each row.
// The plus keeps SQLite from converting the constant to the type of a column.
func (w writer) plainTest(n *node) (sql string, found bool) {
	if !operators[n.op].isTest || n.op == hasOp || len(n.args) < 2 || n.args[1].op != literalOp {
		return "", false
	}
	subject := "+" + w.value(n.args[0])
	constant := n.args[1].value
	if _, isText := constant.(string); isText && n.op == "=" {
		return subject + " = " + w.value(n.args[1]), true
	}
	x, numeric := number(constant)
	if !numeric || math.Abs(x) >= 1<<53 {
		return "", false
	}
	// Text sorts above every number, so a range leaves it out.
	low, high := n.acceptedRange(x)
	return fmt.Sprintf("%s BETWEEN %s AND %s", subject, Literal(low), Literal(high)), true
}

// acceptedRange returns the least and the greatest number that pass a comparison with the constant x.
// It asks the operator itself, so that both round alike.
func (n *node) acceptedRange(x float64) (low, high float64) {
	passes := func(subject float64) bool {
		args := []any{subject}
		for _, arg := range n.args[1:] {
			args = append(args, arg.value)
		}
		return operators[n.op].apply(args) == true
	}
	inside := x
	switch n.op {
	case "<":
		inside = math.Inf(-1)
	case ">":
		inside = math.Inf(1)
	}
	return farthest(inside, math.Inf(-1), passes), farthest(inside, math.Inf(1), passes)
}

// farthest finds by bisection the last number on the way to a limit that passes, as the first does.
func farthest(from, limit float64, passes func(float64) bool) float64 {
	if passes(limit) {
		return limit
	}
	in, out := rank(from), rank(limit)
	for {
		middle := in/2 + out/2 + (in%2+out%2)/2
		switch {
		case middle == in || middle == out:
			return unrank(in)
		case passes(unrank(middle)):
			in = middle
		default:
			out = middle
		}
	}
}

// rank numbers the floats in their order.
func rank(x float64) int64 {
	if x < 0 {
		return -rank(-x)
	}
	return int64(math.Float64bits(math.Abs(x)))
}

func unrank(r int64) float64 {
	if r < 0 {
		return -unrank(-r)
	}
	return math.Float64frombits(uint64(r))
}
