package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
)

// A parser has a method for each level of the grammar, from the loosest to the tightest:
//
//	clauses     a, b                 commas stand for "and"
//	choice      a ? b : c
//	logic       or, and, not
//	comparison  = != < <= > >= in    see compare.go
//	arithmetic  + -, * / %, a sign, ^
//	operand     a number, a text, a name, a call, a list, brackets
type parser struct {
	scanner
	result *Expression
	depth  int
}

// Limits on an expression.
const (
	mostDepth = 100
	mostNodes = 100_000
)

func (p *parser) at(symbols ...string) bool {
	return p.token.kind == symbolToken && slices.Contains(symbols, p.token.text)
}

// accept passes over a symbol, if that comes next.
func (p *parser) accept(symbol string) bool {
	found := p.at(symbol)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.failf("%s is missing before %s", symbol, p.place())
	}
}

func (p *parser) place() string {
	if p.token.kind == end {
		return "the end"
	}
	return fmt.Sprintf("%.20q", p.text[p.token.start:])
}

func (p *parser) unexpected() {
	p.failf("an operator is missing before %s; put a word in quotes, and an odd name in backticks", p.place())
}

// nested guards the depth and the size of the tree.
func (p *parser) nested(read func() *node) *node {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > mostDepth {
		p.failf("it is nested deeper than the limit of %d", mostDepth)
		return literal(nil)
	}
	return p.limited(read())
}

func (p *parser) limited(n *node) *node {
	if n.size > mostNodes {
		p.failf("it has more than the limit of 100,000 parts")
		return literal(nil)
	}
	return n
}

func (p *parser) clauses() *node {
	all := []*node{p.choice()}
	for p.accept(",") && p.token.kind != end {
		all = append(all, p.choice())
	}
	if len(all) > 1 && slices.ContainsFunc(all, isNoCondition) {
		p.failf("a comma stands between conditions; write decimals with a point, and no thousands separator")
	}
	return join(andOp, all)
}

func (p *parser) choice() *node {
	return p.nested(func() *node {
		condition := p.linked(orOp, func() *node { return p.linked(andOp, p.negation) })
		if !p.accept("?") {
			return condition
		}
		yes := p.choice()
		p.expect(":")
		return combine(choiceOp, condition, yes, p.choice())
	})
}

func (p *parser) linked(op string, operand func() *node) *node {
	all := []*node{operand()}
	for p.accept(op) {
		all = append(all, operand())
	}
	if len(all) > 1 && slices.ContainsFunc(all, isNoCondition) {
		p.failf("%s stands between conditions; for one of several values, write n in (100, 200)", op)
	}
	return join(op, all)
}

func (p *parser) negation() *node {
	if p.accept(notOp) {
		return combine(notOp, p.nested(p.negation))
	}
	return p.comparison()
}

func (p *parser) sum() *node {
	return p.leftToRight(func() *node { return p.leftToRight(p.signed, "*", "/", "%") }, "+", "-")
}

func (p *parser) leftToRight(operand func() *node, symbols ...string) *node {
	n := operand()
	for p.at(symbols...) {
		op := strings.Replace(p.token.text, "%", "mod", 1)
		p.advance()
		n = p.limited(combine(op, n, operand()))
	}
	return n
}

func (p *parser) signed() *node {
	switch {
	case p.accept("+"):
		return p.nested(p.signed)
	case p.accept("-"):
		operand := p.nested(p.signed)
		negated := combine("negate", operand)
		negated.typedDigits = operand.typedDigits
		return negated
	}
	base := p.operand()
	if p.accept("^") {
		return combine("pow", base, p.nested(p.signed))
	}
	return base
}

func (p *parser) operand() *node {
	first := p.token
	switch {
	case first.kind == numberToken:
		return p.number()
	case first.kind == textToken:
		p.advance()
		return literal(first.text)
	case first.kind == nameToken:
		p.advance()
		if p.accept("(") {
			return p.call(first.text, first.start)
		}
		return p.name(first.text)
	case p.accept("true"), p.accept("false"):
		return literal(first.text == "true")
	case p.accept("null"):
		return literal(nil)
	case p.accept("["):
		return combine(listOp, p.items("]", p.choice)...)
	case p.accept("("):
		inner := p.choice()
		p.expect(")")
		return inner
	}
	p.failf("a value is missing before %s", p.place())
	return literal(nil)
}

func (p *parser) number() *node {
	typed := p.token.text
	v, err := value.ParseNumber(typed)
	switch {
	case err != nil:
		p.fail(err)
	case v == nil:
		p.failf("%s is no number", typed)
	}
	p.advance()
	n := literal(v)
	mantissa, _, _ := strings.Cut(strings.ToLower(typed), "e")
	if strings.Contains(mantissa, ".") {
		n.typedDigits = len(strings.TrimLeft(strings.NewReplacer(".", "", "_", "").Replace(mantissa), "0"))
	}
	return n
}

func (p *parser) name(written string) *node {
	field, known := p.scope.resolve(written)
	if !known && written == names.Step.Name {
		field = names.Step
	} else if !known {
		p.fail(&UnknownName{written})
	}
	if !slices.Contains(p.result.Fields, field) {
		p.result.Fields = append(p.result.Fields, field)
	}
	return &node{op: nameOp, field: field}
}

func (p *parser) call(name string, start int) *node {
	f := operators[name]
	if count := CurveFunctions[name]; f.least == 0 {
		f.least, f.most = count, count
	}
	fieldsBefore := len(p.result.Fields)
	if f.least == 0 {
		p.failf("unknown function %q%s", name, suggest.Hint(name, functionNames()))
	}
	args := p.items(")", p.choice)
	switch {
	case p.err == nil && len(args) > 0 && len(args) == CurveFunctions[name] && (operators[name].least == 0 || p.scope.Curve != nil):
		stop := len(p.text)
		if p.token.kind != end {
			stop = p.token.start
		}
		return p.ofCurve(name, strings.TrimSpace(p.text[start:stop]), args, fieldsBefore)
	case len(args) < f.least || len(args) > f.most && f.least == f.most:
		p.failf("%s takes %s", name, value.Count(f.least, "argument"))
	case len(args) > f.most:
		p.failf("%s takes at most %d arguments", name, f.most)
	}
	if p.err != nil {
		return literal(nil)
	}
	return combine(name, args...)
}

// items reads a list up to its closing bracket. It refuses one such as (0,5, x), whose spacing shows a decimal comma.
func (p *parser) items(closing string, item func() *node) (all []*node) {
	var spaced, betweenDigits bool
	for !p.at(closing) && p.err == nil {
		all = append(all, item())
		if !p.at(",") {
			break
		}
		around := p.text[p.token.start-1:]
		spaced = spaced || strings.HasPrefix(around[1:], ", ")
		betweenDigits = betweenDigits || commaInDigits.MatchString(around)
		p.advance()
	}
	if spaced && betweenDigits {
		p.failf("a comma splits a number; write decimals with a point, and no thousands separator")
	}
	p.expect(closing)
	return all
}

var commaInDigits = regexp.MustCompile(`^\d,\d`)

func isNoCondition(n *node) bool { return !n.mayBeCondition() }
