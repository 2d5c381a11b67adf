package solver

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
)

// Values holds parameters or metrics by name: numbers, strings, bools and lists of these.
// A stored whole number comes back as an int64, so read numbers through the methods.
type Values map[string]any

// Float returns a number, or 0 if there is none.
func (v Values) Float(name string) float64 {
	x, _ := value.Float(v[name])
	return x
}

// Int returns a whole number, or 0 if there is none.
func (v Values) Int(name string) int64 {
	found := v[name]
	if n, ok := found.(int64); ok {
		return n
	} else if n, ok := value.Plain(found).(int64); ok {
		return n
	}
	x, _ := value.Float(found)
	return int64(x)
}

// Text returns a string, or "" if there is none.
func (v Values) Text(name string) string {
	s, _ := v[name].(string)
	return s
}

// A Kind is the type of a parameter.
type Kind string

// The kinds of parameter.
const (
	Number Kind = "number"
	Whole  Kind = "whole"
	Text   Kind = "text"
	Bool   Kind = "bool"
	File   Kind = "file"  // a path relative to the spec; its content, not its name, identifies the run
	Names  Kind = "names" // one name or a list of them, which is one value and not an axis
)

// A Param declares one parameter.
type Param struct {
	Name      string
	Kind      Kind
	Doc       string
	Default   any // nil if there is none
	Required  bool
	Words     []string // the values allowed for Text, if they are limited
	OrFormula bool     // an expression may stand in place of one of the words
	Range     *Range   // the values allowed for a number, if they are limited

	Role     Role
	Sets     string   // the parameter that Resolve computes from this one, if any
	Synonyms []string // other tools' names for it, which an error message corrects
	// Hint may add to the error for a number that is refused, by saying what was probably meant.
	Hint func(refused float64) string
}

// A Range is an interval that includes Min unless Above is set, and Max, which may be infinite, unless Below is.
type Range struct {
	Min, Max float64
	Above    bool
	Below    bool
}

const largestWhole = 1e18

var (
	positive    = &Range{Max: math.Inf(1), Above: true}
	nonNegative = &Range{Max: math.Inf(1)}
	fraction    = &Range{Max: 1, Above: true}
	counting    = &Range{Min: 1, Max: largestWhole}
)

func (r Range) String() string {
	opening, closing := "[", "]"
	if r.Below {
		closing = ")"
	}
	if r.Above {
		opening = "("
	}
	if math.IsInf(r.Max, 1) {
		return fmt.Sprintf("%s%g, ∞)", opening, r.Min)
	}
	return fmt.Sprintf("%s%g, %s%s", opening, r.Min, strings.Replace(fmt.Sprintf("%.9g", r.Max), "e+", "e", 1), closing)
}

// checkDeclaration finds a parameter that no value, or not even its default, could satisfy.
func (p Param) checkDeclaration() (err error) {
	switch r := p.Range; {
	case !slices.Contains([]Kind{Number, Whole, Text, Bool, File, Names}, p.Kind):
		return fmt.Errorf("%s has no known Kind", p.Name)
	case r != nil && (r.Max < r.Min || r.Above && r.Max == r.Min):
		return fmt.Errorf("the range %v of %s is empty; for no upper end, set Max to math.Inf(1)", r, p.Name)
	case !slices.Contains([]Role{"", RoleProblem, RoleExponent, RoleSize, RoleEffort, RoleMethod, RoleSeed}, p.Role):
		return fmt.Errorf("%s has no known Role", p.Name)
	case p.Default != nil:
		_, err = p.Check(p.Default)
	}
	return err
}

// Check returns v in the parameter's own type and spelling, or says what is wrong with it.
func (p Param) Check(v any) (any, error) {
	if v == nil {
		return nil, fmt.Errorf("%s has no value", p.Name)
	}
	_, isList := v.([]any)
	switch {
	case p.Kind == Number || p.Kind == Whole:
		return p.checkNumber(value.Plain(v))
	case p.Kind == Names && isList:
		var names []any
		for _, name := range v.([]any) {
			names = append(names, value.Text(name))
		}
		return names, nil
	case p.Kind == Names:
		return []any{value.Text(v)}, nil
	case isList:
		return nil, fmt.Errorf("%s is the list %s, but takes one value at each point", p.Name, value.JSON(v))
	case p.Kind == Bool:
		switch strings.ToLower(value.Text(v)) {
		case "true", "yes", "on":
			return true, nil
		case "false", "no", "off":
			return false, nil
		}
		return nil, fmt.Errorf("%s is %s, but must be true or false", p.Name, value.JSON(v))
	case len(p.Words) > 0 && (!p.OrFormula || !expr.IsFormula(value.Text(v))):
		word, ok := suggest.Match(strings.TrimSpace(value.Text(v)), p.Words)
		if !ok {
			hint := suggest.Hint(value.Text(v), p.Words)
			if p.OrFormula {
				hint += " (or write an expression with an operator)"
			}
			return nil, fmt.Errorf("%s cannot be %s%s", p.Name, value.JSON(v), hint)
		}
		return word, nil
	}
	return value.Text(v), nil
}

func (p Param) checkNumber(v any) (any, error) {
	if text, quoted := v.(string); quoted {
		var err error
		if v, err = value.ParseNumber(text); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		} else if v == nil {
			return nil, fmt.Errorf("%s is %.60q, but must be a number%s", p.Name, text,
				cmp.Or(value.NumberHint(text), value.AxisHint(text)))
		}
	}
	x, numeric := value.Float(v)
	whole, isWhole := v.(int64)
	hint := ""
	if p.Hint != nil {
		hint = p.Hint(x)
	}
	switch r := p.Range; {
	case !numeric:
		return nil, fmt.Errorf("%s is %.60s, but must be a number", p.Name, value.JSON(v))
	case r != nil && (x < r.Min || x > r.Max || r.Above && x == r.Min || r.Below && x == r.Max):
		return nil, fmt.Errorf("%s is %v, but must lie in %v%s", p.Name, v, r, hint)
	case p.Kind == Whole && (!isWhole || whole > largestWhole || whole < -largestWhole):
		return nil, fmt.Errorf("%s is %v, but must be a whole number up to 1e18%s", p.Name, v, hint)
	}
	return v, nil
}
