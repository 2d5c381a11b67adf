package expr

import (
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
)

// A node is a literal, a name, or an operator with its arguments.
type node struct {
	op    string // one of the kinds below, or a key of operators
	args  []*node
	value any         // of a literal
	field names.Field // of a name

	typedDigits int // the significant digits of a number that was typed with a point
	size        int // the nodes below it
}

// The kinds of node that are not in the table of operators.
const (
	literalOp = "literal"
	nameOp    = "name"
	andOp     = "and"
	orOp      = "or"
	notOp     = "not"
	choiceOp  = "?"
)

func literal(v any) *node { return &node{op: literalOp, value: v} }

// combine makes the node of an operator. One with no name below it becomes a literal.
func combine(op string, args ...*node) *node {
	n := &node{op: op, args: args}
	constant := true
	for _, arg := range args {
		n.size += 1 + arg.size
		constant = constant && arg.op == literalOp
	}
	if constant {
		return literal(n.eval(nil))
	}
	return n
}

// join links conditions by and or by or. It halves the list, so that a long one makes no deep tree.
func join(op string, conditions []*node) *node {
	switch half := len(conditions) / 2; {
	case len(conditions) == 0:
		return literal(op == andOp)
	case half == 0:
		return conditions[0]
	default:
		return combine(op, join(op, conditions[:half]), join(op, conditions[half:]))
	}
}

func (n *node) eval(lookup func(names.Field) any) any {
	switch n.op {
	case literalOp:
		return n.value
	case nameOp:
		return lookup(n.field)
	case andOp:
		return truth(n.args[0].eval(lookup)) && truth(n.args[1].eval(lookup))
	case orOp:
		return truth(n.args[0].eval(lookup)) || truth(n.args[1].eval(lookup))
	case notOp:
		return !truth(n.args[0].eval(lookup))
	case choiceOp:
		if truth(n.args[0].eval(lookup)) {
			return n.args[1].eval(lookup)
		}
		return n.args[2].eval(lookup)
	}
	args := make([]any, len(n.args))
	for i, arg := range n.args {
		args[i] = arg.eval(lookup)
	}
	return operators[n.op].apply(args)
}

// mayBeCondition is false for what can only be a number, a text or a list.
func (n *node) mayBeCondition() bool {
	switch n.op {
	case literalOp:
		_, isBool := n.value.(bool)
		return isBool
	case nameOp, andOp, orOp, notOp, choiceOp:
		return true
	}
	return operators[n.op].isTest
}

func (n *node) texts(found []string) []string {
	if text, isText := n.value.(string); isText {
		found = append(found, text)
	}
	for _, arg := range n.args {
		found = arg.texts(found)
	}
	return found
}

// clauses returns the conditions that must all hold for this one to.
func (n *node) clauses() []*node {
	if n.op != andOp {
		return []*node{n}
	}
	return append(n.args[0].clauses(), n.args[1].clauses()...)
}

func (n *node) reads(chosen func(names.Field) bool) bool {
	return n.op == nameOp && chosen(n.field) || slices.ContainsFunc(n.args, func(arg *node) bool { return arg.reads(chosen) })
}
