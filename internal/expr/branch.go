package expr

import (
	"cmp"
	"fmt"
	"math"

	"github.com/sweep/sweep/internal/expr/names"
)

// Branch tells which way each comparison, choice and rounding in an expression falls. Between two points that
// differ in it, the expression may jump or have a corner, however smooth its values there look.
func (e *Expression) Branch(lookup func(names.Field) any) string {
	return fmt.Sprint(e.root.branch(lookup, nil))
}

func (n *node) branch(lookup func(names.Field) any, ways []float64) []float64 {
	var args []float64
	for _, arg := range n.args {
		x, _ := number(arg.eval(lookup))
		args = append(args, x)
		ways = arg.branch(lookup, ways)
	}
	switch {
	case n.op == "mod":
		return append(ways, math.Floor(args[0]/args[1]))
	case n.op == "floor" || n.op == "ceil" || n.op == "round":
		x, _ := number(n.eval(lookup))
		return append(ways, x)
	case n.op == "abs":
		return append(ways, math.Copysign(1, args[0]))
	case n.op == "min" || n.op == "max" || operators[n.op].isTest:
		for _, other := range args[1:] {
			ways = append(ways, float64(cmp.Compare(args[0], other)))
		}
	}
	return ways
}
