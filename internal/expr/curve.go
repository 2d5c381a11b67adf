package expr

import (
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/value"
)

// CurveFunctions gives the number of arguments of each function that reads a run's curve.
var CurveFunctions = map[string]int{"min": 1, "max": 1, "last": 1, "at_min": 2, "at_max": 2, "first_step": 1}

// ofCurve turns a call into the field that the scope makes of it. The names within it are then none of the whole expression's.
func (p *parser) ofCurve(function, text string, args []*node, fieldsBefore int) *node {
	if p.scope.Curve == nil {
		p.failf("%s of %s reads a run's curve, which there is none of here", function, value.Count(len(args), "argument"))
		return literal(nil)
	}
	var arguments []*Expression
	for _, arg := range args {
		arguments = append(arguments, &Expression{root: arg, Fields: arg.fields(nil)})
	}
	field, err := p.scope.Curve(function, arguments)
	if err != nil {
		p.fail(err)
	}
	field.Name = text
	p.result.Fields = append(p.result.Fields[:fieldsBefore], field)
	return &node{op: nameOp, field: field}
}

func (n *node) fields(found []names.Field) []names.Field {
	if n.op == nameOp && !slices.Contains(found, n.field) {
		found = append(found, n.field)
	}
	for _, arg := range n.args {
		found = arg.fields(found)
	}
	return found
}

// Excess returns by how much a condition is broken: it is negative where it holds. Of any but an inequality it is ±1.
func (e *Expression) Excess(lookup func(names.Field) any) float64 {
	if sign := map[string]float64{"<": 1, "<=": 1, ">": -1, ">=": -1}[e.root.op]; sign != 0 {
		left, _ := number(e.root.args[0].eval(lookup))
		right, _ := number(e.root.args[1].eval(lookup))
		return sign * (left - right)
	}
	if e.Holds(lookup) {
		return -1
	}
	return 1
}

// IsFormula reports whether a text that is no known name is meant as an expression.
func IsFormula(text string) bool { return strings.ContainsAny(text, "()+-*/^?<>") }
