package series

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/formula"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/law"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
)

// readForm finds the law that the options ask for. The names of a formula that are no variables are its unknowns.
func readForm(o LawOptions, variables []string) (form law.Form, err error) {
	if o.Floor != "" {
		number, _ := value.ParseNumber(o.Floor)
		floor, numeric := value.Float(number)
		if !numeric || floor < 0 {
			return form, usage.Errorf("--floor is %q, but must be a number that is not negative", o.Floor)
		}
		form.Floor = &floor
	}
	var named bool
	form.Shape, named = suggest.Match(cmp.Or(o.Form, law.Additive), law.Shapes)
	switch {
	case o.Winner != "" && (o.Form != "" || o.Floor != ""):
		return form, usage.Errorf("the law of a winner is a product of powers, and takes neither --form nor --floor")
	case o.Winner != "":
		return law.Form{Shape: law.Product}, nil
	case named:
		return form, nil
	}
	parsed, err := expr.Parse(o.Form, expr.Scope{Names: variables})
	if err != nil {
		return form, usage.Errorf("cannot read the form %q: %w", o.Form, err)
	}
	used := names.Bare(parsed.Fields...)
	form.Shape = law.Own
	form.Unknowns = Without(used, variables...)
	switch {
	case len(only(variables, used)) == 0:
		return form, usage.Errorf("--form is %q, but must be a formula in %s, or a name%s", o.Form,
			strings.Join(variables, ", "), suggest.Hint(o.Form, law.Shapes))
	case len(form.Unknowns) == 0 || len(form.Unknowns) > law.MaxUnknowns || form.Floor != nil:
		return form, usage.Errorf("a formula needs 1 to %d names to be fitted, and takes no --floor", law.MaxUnknowns)
	}
	form.Formula, err = formula.Parse(o.Form, slices.Concat(variables, form.Unknowns)...)
	return form, err
}
