// Package expr is the one expression language: that of specs, filters, reports and the site.
//
// [Parse] reads a text into a tree, and finds what its names mean. The tree is then evaluated in Go,
// or written as SQL. Both give the same value.
package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/value"
)

// An Expression is a parsed text. It is safe for concurrent use.
type Expression struct {
	Text   string
	Fields []names.Field // that it reads, each once
	Words  []Word        // the texts with which it compares them

	root *node
}

// A Word is a text that an expression compares a field with.
type Word struct {
	Field names.Field
	Text  string
	Bare  bool // it stood without quotes, and is no name
}

// A Scope says what the names of an expression mean. In the zero Scope, any name is a parameter.
type Scope struct {
	// Names are those that can be read without backticks although they hold a space or an operator, as val/loss does.
	Names   []string
	Resolve func(written string) (names.Field, bool)
	// Curve makes a field of one of the CurveFunctions. It is nil where there are no runs.
	Curve func(function string, args []*Expression) (names.Field, error)
}

func (s Scope) resolve(written string) (names.Field, bool) {
	if s.Resolve == nil {
		return names.Field{Source: names.Param, Name: written}, true
	}
	return s.Resolve(written)
}

// An UnknownName is the error for a name that the scope lacks.
type UnknownName struct{ Name string }

func (u *UnknownName) Error() string { return fmt.Sprintf("unknown name %q", u.Name) }

// Parse reads an expression.
func Parse(text string, scope Scope) (*Expression, error) {
	p := parser{scanner: scanner{text: text, scope: scope}, result: &Expression{Text: text}}
	p.advance()
	p.result.root = p.clauses()
	if p.token.kind != end {
		p.unexpected()
	}
	if slices.Contains(p.result.Fields, names.Step) {
		p.fail(&UnknownName{names.Step.Name})
	}
	if p.err != nil {
		return nil, p.err
	}
	return p.result, nil
}

// ParseCondition is Parse for an expression that must be true or false.
func ParseCondition(text string, scope Scope) (*Expression, error) {
	e, err := Parse(text, scope)
	if err == nil && !e.root.mayBeCondition() {
		return nil, errNoCondition
	}
	return e, err
}

var errNoCondition = errors.New("a condition must be true or false, as n >= 1e4 is; write decimals with a point")

// Eval returns the value, rounded as any computed number is. Arithmetic on what is no number gives NaN.
func (e *Expression) Eval(lookup func(names.Field) any) any {
	v := e.root.eval(lookup)
	if _, whole := v.(int64); whole {
		return v
	}
	if x, numeric := value.Float(v); numeric {
		return value.Number(value.Tidy(x))
	}
	return v
}

// Holds reports whether a condition is true.
func (e *Expression) Holds(lookup func(names.Field) any) bool { return truth(e.root.eval(lookup)) }

// Texts returns every text that stands in the expression.
func (e *Expression) Texts() []string { return e.root.texts(nil) }

// Without returns a condition less those of its clauses that read one of some names, or nil if none is left.
func (e *Expression) Without(absent func(names.Field) bool) *Expression {
	kept := slices.DeleteFunc(e.root.clauses(), func(n *node) bool { return n.reads(absent) })
	if len(kept) == 0 {
		return nil
	}
	rest := *e
	rest.root = join(andOp, kept)
	rest.Fields = slices.DeleteFunc(slices.Clone(e.Fields), absent)
	return &rest
}
