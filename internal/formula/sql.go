package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/sweep/sweep/internal/value"
)

// A Column is what a name means in SQL.
type Column struct {
	SQL         string
	Digits      int  // to which people are shown its numbers; what they type is compared as roughly
	RoundsWhole bool // that goes also for a whole number, if it is typed with a point or an exponent
}

// A translation turns a formula into SQLite's SQL.
type translation struct {
	masked  map[string]string
	column  func(name string) (Column, error)
	literal func(any) string
	err     error
}

// SQL translates an expression, and reports whether it is a condition. A comparison of unlike types is false.
func SQL(text string, column func(name string) (Column, error), literal func(any) string) (sql string, isCondition bool, err error) {
	if _, err := Compile(text); err != nil {
		return "", false, err
	}
	text, masked := maskNames(text)
	tree, err := parser.Parse(loosenNot(operatorOrQuoted.ReplaceAllStringFunc(text, fromSQL)))
	if err != nil {
		return "", false, plain(err)
	}
	t := &translation{masked: masked, column: column, literal: literal}
	sql = t.node(tree.Node)
	switch top := tree.Node.(type) {
	case *ast.BinaryNode:
		isCondition = !slices.Contains(strings.Fields("+ - ** * / % ^"), top.Operator)
	case *ast.UnaryNode:
		isCondition = top.Operator != "-" && top.Operator != "+"
	case *ast.IdentifierNode, *ast.BoolNode, *ast.ConditionalNode:
		isCondition = true
	}
	return sql, isCondition, t.err
}

func (t *translation) node(node ast.Node) string {
	if x, constant := t.constant(node); constant {
		return t.number(x)
	}
	switch n := node.(type) {
	case *ast.StringNode:
		return t.literal(n.Value)
	case *ast.BoolNode:
		return t.literal(n.Value)
	case *ast.IdentifierNode:
		return t.named(n).SQL
	case *ast.UnaryNode:
		if n.Operator == "not" || n.Operator == "!" {
			return "NOT coalesce(" + t.node(n.Node) + ", false)"
		}
		return "(" + n.Operator + t.numeric(n.Node) + ")"
	case *ast.ConditionalNode:
		return fmt.Sprintf("iif(%s, %s, %s)", t.node(n.Cond), t.node(n.Exp1), t.node(n.Exp2))
	case *ast.CallNode:
		return t.call(n.Callee.String(), n.Arguments...)
	case *ast.BuiltinNode:
		return t.call(n.Name, n.Arguments...)
	case *ast.BinaryNode:
		return t.binary(n)
	}
	t.fail(fmt.Errorf("%s cannot stand there", node))
	return "NULL"
}

func (t *translation) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *translation) named(n *ast.IdentifierNode) Column {
	name, isMask := t.masked[n.Value]
	if !isMask {
		name = n.Value
	}
	column, err := t.column(name)
	t.fail(err)
	return column
}

// constant evaluates a part that has no name in it, if it is a number.
func (t *translation) constant(node ast.Node) (float64, bool) {
	f, err := Compile(node.String())
	if err != nil || len(f.Names) > 0 {
		return 0, false
	}
	v, _ := f.Eval(nil)
	return value.Float(v)
}

func (t *translation) number(x float64) string {
	switch {
	case math.IsNaN(x):
		return "NULL"
	case math.IsInf(x, 0):
		return "(" + value.JSON(value.Real(x)) + ")"
	}
	return fmt.Sprintf("(%.17e)", x)
}

// numeric is node for an operand of arithmetic, where SQLite would take text for 0.
func (t *translation) numeric(node ast.Node) string {
	if _, isName := node.(*ast.IdentifierNode); isName {
		return fmt.Sprintf("iif(%s < '', %[1]s * 1.0, NULL)", t.node(node))
	}
	return t.node(node)
}

func (t *translation) call(name string, arguments ...ast.Node) string {
	var args []string
	for _, argument := range arguments {
		args = append(args, t.numeric(argument))
	}
	switch name {
	case "mod":
		return fmt.Sprintf("(%s - %s * floor(%[1]s / %[2]s + 1e-12))", args[0], args[1])
	case "log":
		name = "ln"
	case "ceil":
		args[0] += fmt.Sprintf(" - abs(%s) * 1e-12", args[0])
	case "floor":
		args[0] += fmt.Sprintf(" + abs(%s) * 1e-12", args[0])
	case "min", "max": // of one argument they would be aggregates
		args = append(args, args[0])
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

var mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

func (t *translation) binary(n *ast.BinaryNode) string {
	switch n.Operator {
	case "and", "&&":
		return "(" + t.node(n.Left) + " AND " + t.node(n.Right) + ")"
	case "or", "||":
		return "(" + t.node(n.Left) + " OR " + t.node(n.Right) + ")"
	case "%":
		return t.call("mod", n.Left, n.Right)
	case "^", "**":
		return t.call("pow", n.Left, n.Right)
	case "+", "-", "*", "/":
		return "(" + t.numeric(n.Left) + " " + n.Operator + " " + t.numeric(n.Right) + ")"
	case "in":
		if list, isList := n.Right.(*ast.ArrayNode); isList {
			choices := []string{"false"}
			for _, item := range list.Nodes {
				choices = append(choices, t.compare(n.Left, "==", item))
			}
			return "(" + strings.Join(choices, " OR ") + ")"
		}
	}
	if mirrored[n.Operator] == "" {
		t.fail(fmt.Errorf("%s cannot be used in a filter like that", n.Operator))
		return "NULL"
	}
	if _, constant := t.constant(n.Left); constant {
		return t.compare(n.Right, mirrored[n.Operator], n.Left)
	}
	return t.compare(n.Left, n.Operator, n.Right)
}

func (t *translation) compare(left ast.Node, operator string, right ast.Node) string {
	if operator == "!=" {
		return "NOT coalesce(" + t.compare(left, "==", right) + ", false)"
	}
	subject := t.node(left)
	x, constant := t.constant(right)
	if !constant {
		other := t.node(right)
		same := fmt.Sprintf("(%s = %s OR abs(%s - %s) <= 1e-12 * abs(%[3]s))", subject, other, t.numericOrNull(left), t.numericOrNull(right))
		alike := fmt.Sprintf("(%s < '') = (%s < '')", subject, other)
		return "(" + map[string]string{
			"==": same, "<=": same + " OR " + alike + " AND " + subject + " < " + other, ">=": same + " OR " + alike + " AND " + subject + " > " + other,
			"<": alike + " AND " + subject + " < " + other + " AND NOT coalesce(" + same + ", false)",
			">": alike + " AND " + subject + " > " + other + " AND NOT coalesce(" + same + ", false)",
		}[operator] + ")"
	}
	digits, widest := 12, 0.05
	if name, isName := left.(*ast.IdentifierNode); isName && operator == "==" {
		_, isInteger := right.(*ast.IntegerNode)
		if column := t.named(name); column.RoundsWhole && !isInteger {
			digits, widest = column.Digits, math.Inf(1)
		} else if x != math.Trunc(x) {
			digits = column.Digits
		}
	}
	slack := 0.0
	if x != 0 && value.Finite(x) {
		slack = min(widest, 0.5*math.Pow10(int(math.Floor(math.Log10(math.Abs(x))))+1-digits))
	}
	low, high, endless := x-slack, x+slack, math.Inf(1)
	// Text sorts above every number, so a range leaves it out.
	ends := map[string][2]float64{
		"==": {low, high}, "<=": {-endless, high}, ">=": {low, endless},
		"<": {-endless, math.Nextafter(low, -endless)}, ">": {math.Nextafter(high, endless), endless},
	}[operator]
	return fmt.Sprintf("(%s BETWEEN %s AND %s)", subject, t.number(ends[0]), t.number(ends[1]))
}

func (t *translation) numericOrNull(node ast.Node) string {
	if _, isText := node.(*ast.StringNode); isText {
		return "NULL"
	}
	return t.numeric(node)
}
