package expr

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/numeric/arithmetic"
	"github.com/sweep/sweep/internal/value"
)

// An operator is written once, here. SQL has its own form of the commonest tests, and calls these for the rest.
type operator struct {
	apply  func(args []any) any
	isTest bool

	// A function, which users call by its name, takes so many arguments.
	least, most int
}

// The operators that users reach only through = and in.
const (
	listOp    = "list"
	missingOp = "missing"
	hasOp     = "has"
	roughOp   = "rough" // equality to as many digits as the third argument says
	tidyOp    = "tidy"
)

var operators = map[string]operator{
	"+":      {apply: add},
	"-":      {apply: binary(func(x, y float64) float64 { return x - y }).apply},
	"*":      {apply: binary(func(x, y float64) float64 { return x * y }).apply},
	"/":      {apply: binary(func(x, y float64) float64 { return x / y }).apply},
	"negate": {apply: unary(func(x float64) float64 { return -x }).apply},

	"=":  comparison(func(order int) bool { return order == 0 }),
	"<":  comparison(func(order int) bool { return order < 0 }),
	"<=": comparison(func(order int) bool { return order <= 0 }),
	">":  comparison(func(order int) bool { return order > 0 }),
	">=": comparison(func(order int) bool { return order >= 0 }),

	listOp:    {apply: func(args []any) any { return slices.Clone(args) }},
	tidyOp:    {apply: tidy},
	missingOp: {apply: missing, isTest: true},
	hasOp:     {apply: has, isTest: true},
	roughOp:   {apply: roughlyEqual, isTest: true},

	"sqrt":  unary(math.Sqrt),
	"abs":   unary(math.Abs),
	"cos":   unary(math.Cos),
	"exp":   unary(arithmetic.Exp),
	"log":   unary(arithmetic.Log),
	"ln":    unary(arithmetic.Log),
	"log2":  unary(arithmetic.Log2),
	"log10": unary(arithmetic.Log10),
	"ceil":  rounding(math.Ceil),
	"floor": rounding(math.Floor),
	"round": rounding(math.Round),
	"pow":   binary(arithmetic.Pow),
	"mod":   binary(modulo),
	"min":   numeric(1, mostArguments, slices.Min[[]float64]),
	"max":   numeric(1, mostArguments, slices.Max[[]float64]),
}

const mostArguments = 100

func functionNames() (found []string) {
	for _, name := range slices.Sorted(maps.Keys(operators)) {
		if operators[name].least > 0 {
			found = append(found, name)
		}
	}
	return found
}

// number returns a value that can take part in arithmetic. True and false are 1 and 0, as they are in SQL.
func number(v any) (float64, bool) {
	if on, isBool := v.(bool); isBool {
		if on {
			return 1, true
		}
		return 0, true
	}
	x, numeric := value.Float(v)
	return x, numeric && !math.IsNaN(x)
}

// text returns a string, or the JSON of a list or an object, which is what SQL has of those.
func text(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case []any, map[string]any:
		return value.JSON(v), true
	}
	return "", false
}

// truth is false for a missing value, for 0 and for an empty text.
func truth(v any) bool {
	if x, numeric := number(v); numeric {
		return x != 0
	}
	s, _ := text(v)
	return s != ""
}

func numeric(least, most int, f func([]float64) float64) operator {
	apply := func(args []any) any {
		x := make([]float64, len(args))
		for i, arg := range args {
			var ok bool
			if x[i], ok = number(arg); !ok {
				return math.NaN()
			}
		}
		return f(x)
	}
	return operator{apply: apply, least: least, most: most}
}

func unary(f func(float64) float64) operator {
	return numeric(1, 1, func(x []float64) float64 { return f(x[0]) })
}

func binary(f func(x, y float64) float64) operator {
	return numeric(2, 2, func(x []float64) float64 { return f(x[0], x[1]) })
}

func rounding(f func(float64) float64) operator {
	return unary(func(x float64) float64 { return f(value.Tidy(x)) })
}

// modulo has the sign of y, as in Python, R and Julia.
func modulo(x, y float64) float64 {
	y = value.Tidy(y)
	rest := math.Mod(value.Tidy(x), y)
	if rest*y < 0 {
		rest += y
	}
	return rest
}

var sum = binary(func(x, y float64) float64 { return x + y })

// add also joins two texts.
func add(args []any) any {
	a, aIsText := args[0].(string)
	b, bIsText := args[1].(string)
	if aIsText && bIsText {
		return a + b
	}
	return sum.apply(args)
}

func tidy(args []any) any {
	if x, isFloat := args[0].(float64); isFloat {
		return value.Tidy(x)
	}
	return args[0]
}

// compare orders two numbers or two texts. Numbers are rounded first, so that 0.1 * 3 = 0.3.
func compare(a, b any) (order int, comparable bool) {
	i, aWhole := a.(int64)
	j, bWhole := b.(int64)
	if aWhole && bWhole {
		return cmp.Compare(i, j), true
	}
	x, aNumeric := number(a)
	y, bNumeric := number(b)
	if aNumeric && bNumeric {
		return cmp.Compare(value.Tidy(x), value.Tidy(y)), true
	}
	s, aIsText := text(a)
	t, bIsText := text(b)
	return strings.Compare(s, t), aIsText && bIsText
}

func comparison(accepts func(order int) bool) operator {
	return operator{isTest: true, apply: func(args []any) any {
		order, comparable := compare(args[0], args[1])
		return comparable && accepts(order)
	}}
}

func roundTo(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return rounded
}

func roughlyEqual(args []any) any {
	x, numeric := number(args[0])
	typed, _ := number(args[1])
	digits, _ := number(args[2])
	return numeric && roundTo(x, int(digits)) == typed
}

// nullWords are how programs spell a missing value where a parameter must be text.
var nullWords = []string{"null", "NULL", "None"}

func missing(args []any) any {
	_, numeric := number(args[0])
	s, isText := text(args[0])
	return !numeric && (!isText || slices.Contains(nullWords, s))
}

// has reports whether the first argument is a list that holds the second.
func has(args []any) any {
	listed, _ := text(args[0])
	object, _ := value.ParseObject(`{"list":` + listed + `}`) // what is no list holds nothing
	items, _ := object["list"].([]any)
	return slices.ContainsFunc(items, func(item any) bool {
		order, comparable := compare(item, args[1])
		return comparable && order == 0
	})
}
