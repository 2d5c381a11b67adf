// Package formula evaluates the expressions of specs and reports. All arithmetic is in float64.
package formula

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/sweep/sweep/internal/numeric/arithmetic"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
)

// A Formula is a compiled expression. It is not safe for concurrent use.
type Formula struct {
	Names   []string            // of its variables, as they are written
	Words   map[string][]string // the quoted words with which each name is compared
	program *vm.Program
	machine vm.VM
	env     map[string]any
}

type function struct {
	least, most int
	call        func(rules arithmetic.Rules, x []float64) float64
}

func unary(f func(float64) float64) function {
	return function{1, 1, func(_ arithmetic.Rules, x []float64) float64 { return f(x[0]) }}
}

func variadic(f func([]float64) float64) function {
	return function{1, math.MaxInt, func(_ arithmetic.Rules, x []float64) float64 { return f(x) }}
}

func rounding(f func(float64) float64) function {
	return unary(func(x float64) float64 { return f(value.Tidy(x)) })
}

// modulo has the sign of y, as in Python, R and Julia.
func modulo(x, y float64) float64 {
	rest := math.Mod(x, y)
	if rest*y < 0 {
		rest += y
	}
	return rest
}

var functions = map[string]function{
	"sqrt": unary(math.Sqrt), "abs": unary(math.Abs),
	"log": unary(arithmetic.Log), "ln": unary(arithmetic.Log), "log2": unary(arithmetic.Log2), "log10": unary(arithmetic.Log10),
	"ceil": rounding(math.Ceil), "floor": rounding(math.Floor), "round": rounding(math.Round),
	"exp": {1, 1, func(rules arithmetic.Rules, x []float64) float64 { return rules.Exp(x[0]) }},
	"pow": {2, 2, func(rules arithmetic.Rules, x []float64) float64 { return rules.Pow(x[0], x[1]) }},
	"mod": {2, 2, func(_ arithmetic.Rules, x []float64) float64 { return modulo(value.Tidy(x[0]), value.Tidy(x[1])) }},
	"min": variadic(slices.Min[[]float64]),
	"max": variadic(slices.Max[[]float64]),
}

// comparand is the function that rounds each side of a comparison, so that 0.1 * 3 == 0.3.
const comparand = "$comparand"

func library(rules arithmetic.Rules) []expr.Option {
	options := []expr.Option{expr.DisableAllBuiltins(), expr.Function(comparand, func(args ...any) (any, error) {
		if x, ok := args[0].(float64); ok {
			return value.Tidy(x), nil
		}
		return args[0], nil
	})}
	for name, f := range functions {
		options = append(options, expr.Function(name, func(args ...any) (any, error) {
			x := make([]float64, len(args))
			for i, arg := range args {
				var ok bool
				if x[i], ok = arg.(float64); !ok {
					return nil, fmt.Errorf("%s needs a number, not %s", name, value.JSON(arg))
				}
			}
			return f.call(rules, x), nil
		}))
	}
	return options
}

var (
	quotedWord  = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	leadingZero = regexp.MustCompile(`(^|[\s(,*/^<>=]|[^eE][-+])0\d`)
	splitNumber = regexp.MustCompile(`\b\d+,\d[^()[\],]*, |, [^()[\],]*\b\d+,\d`) // a tight comma beside a spaced one
	comment     = regexp.MustCompile(`/[/*]`)                                     // which expr would pass over in silence
	// A quoted word matches first, so that nothing inside it is taken for an operator.
	operatorOrQuoted = regexp.MustCompile(quotedWord.String() + `|[<>=!]+|\b(?i:in)\s*\((` + quotedWord.String() + `|[^()[\]])*\)|\b(?i:and|or|not|in)\b`)
)

// fromSQL respells an operator that is written as in the WHERE of a query.
func fromSQL(token string) string {
	if token[0] == '"' || token[0] == '\'' {
		return token
	} else if _, list, found := strings.Cut(token, "("); found {
		return "in [" + strings.TrimSuffix(list, ")") + "]"
	}
	return cmp.Or(map[string]string{"=": "==", "<>": "!="}[token], strings.ToLower(token))
}

// Compile parses an expression. The caller checks its Names.
func Compile(text string) (*Formula, error) { return CompileWith(arithmetic.Standard, text) }

// CompileWith is Compile under other rules of arithmetic.
func CompileWith(rules arithmetic.Rules, text string) (*Formula, error) {
	text, masked := maskNames(text)
	if bare := quotedWord.ReplaceAllString(text, `""`); leadingZero.MatchString(bare) {
		return nil, errors.New("a number has a leading zero or a thousands comma")
	} else if splitNumber.MatchString(bare) {
		return nil, errors.New("a comma splits a number; write decimals with a point, and no thousands separator")
	} else if operator := comment.FindString(bare); operator != "" {
		return nil, fmt.Errorf("%s is no operator; for whole division, write floor(a / b)", operator)
	}
	r := &rewriter{names: masked, words: map[string][]string{}}
	program, err := expr.Compile(loosenNot(operatorOrQuoted.ReplaceAllStringFunc(text, fromSQL)), append([]expr.Option{expr.Patch(r)}, library(rules)...)...)
	if err = cmp.Or(r.err, err); err != nil {
		return nil, plain(err)
	}
	f := &Formula{Words: r.words, program: program, env: map[string]any{}}
	for _, variable := range r.variables {
		if !slices.Contains(f.Names, variable.Value) {
			f.Names = append(f.Names, variable.Value)
		}
	}
	return f, nil
}

// Eval returns the value, rounded as any computed number is. lookup gives the value of Names[i].
func (f *Formula) Eval(lookup func(i int) any) (any, error) {
	for i, name := range f.Names {
		v := lookup(i)
		if x, numeric := value.Float(v); numeric {
			v = x
		}
		f.env[name] = v
	}
	result, err := f.machine.Run(f.program, f.env)
	if err != nil {
		return nil, plain(err)
	}
	if x, ok := result.(float64); ok {
		return value.Number(value.Tidy(x)), nil
	}
	return result, nil
}

// plain drops the excerpt that expr draws under its messages.
func plain(err error) error {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return errors.New(located.Message)
	}
	return err
}

// A rewriter makes every number a float, since expr's integers wrap in silence,
// and refuses what is not arithmetic or logic.
type rewriter struct {
	names     map[string]string // by their masks
	variables []*ast.IdentifierNode
	words     map[string][]string
	err       error
}

func (r *rewriter) noteWords(name, other ast.Node) {
	variable, isName := name.(*ast.IdentifierNode)
	items := []ast.Node{other}
	if list, isList := other.(*ast.ArrayNode); isList {
		items = list.Nodes
	}
	for _, item := range items {
		if word, isWord := item.(*ast.StringNode); isName && isWord {
			r.words[variable.Value] = append(r.words[variable.Value], word.Value)
		}
	}
}

func call(name string, args ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args}
}

func (r *rewriter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IntegerNode:
		ast.Patch(node, &ast.FloatNode{Value: float64(n.Value)})
	case *ast.IdentifierNode:
		n.Value = cmp.Or(r.names[n.Value], n.Value)
		r.variables = append(r.variables, n)
	case *ast.BinaryNode:
		switch n.Operator {
		case "%":
			ast.Patch(node, call("mod", n.Left, n.Right))
		case "^", "**":
			ast.Patch(node, call("pow", n.Left, n.Right))
		case "in":
			r.noteWords(n.Left, n.Right)
			n.Left = call(comparand, n.Left)
		case "==", "!=", "<", "<=", ">", ">=":
			r.noteWords(n.Left, n.Right)
			r.noteWords(n.Right, n.Left)
			n.Left, n.Right = call(comparand, n.Left), call(comparand, n.Right)
		case "..":
			r.err = errors.New("a range belongs under grid, as {from: 1, to: 9, step: 1}")
		}
	case *ast.CallNode:
		r.variables = slices.DeleteFunc(r.variables, func(v *ast.IdentifierNode) bool { return v == n.Callee })
		name := n.Callee.String()
		if f, known := functions[name]; !known {
			r.err = fmt.Errorf("unknown function %q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(functions))))
		} else if len(n.Arguments) < f.least || len(n.Arguments) > f.most {
			r.err = fmt.Errorf("%s takes %s", name, value.Count(f.least, "argument"))
		}
	case *ast.FloatNode, *ast.StringNode, *ast.BoolNode, *ast.UnaryNode, *ast.ConditionalNode, *ast.ArrayNode:
	default:
		r.err = errors.New("only numbers, quoted words, names, operators and functions may appear")
	}
}
