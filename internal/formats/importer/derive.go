package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
)

// A derivation is a column that the user computes from others.
type derivation struct {
	name, text string
	*expr.Expression
	fault      error
	namesKnown int // when it was parsed
}

func (d *derivation) uses() []string { return names.Bare(d.Fields...) }

// parse reads a derivation again whenever the source has shown new names, since one such as val/loss changes what the text means.
func (e *edits) parse(d *derivation) {
	if d.namesKnown == len(e.seen) {
		return
	}
	d.namesKnown = len(e.seen)
	known := slices.DeleteFunc(slices.Collect(maps.Values(e.seen)), func(name string) bool { return name == "" })
	for _, other := range e.derived {
		known = append(known, other.name)
	}
	resolve := func(name string) (names.Field, bool) {
		return names.Field{Source: names.Param, Name: name}, name == "step" || slices.Contains(known, name)
	}
	d.Expression, d.fault = expr.Parse(d.text, expr.Scope{Names: known, Resolve: resolve})
}

// checkUsed says why a derivation has given no run a value, if so.
func (e *edits) checkUsed(d *derivation) error {
	lacking := func(name string) error {
		return fmt.Errorf("--derive %s uses %q, which no run has%s", d.name, name, suggest.Hint(name, slices.Sorted(maps.Values(e.seen))))
	}
	e.parse(d)
	if unknown, is := errors.AsType[*expr.UnknownName](d.fault); is {
		return lacking(unknown.Name)
	} else if d.fault != nil {
		return fmt.Errorf("cannot read --derive %s=%s: %w", d.name, d.text, d.fault)
	}
	for _, name := range d.uses() {
		if !e.used["derive "+name] {
			return lacking(name)
		}
	}
	return nil
}

// operandsOf returns nil if one of them is empty.
func (e *edits) operandsOf(d *derivation, params, metrics map[string]any) (operands []any, anyMetric bool) {
	operands = []any{}
	for _, name := range d.uses() {
		operand := params[name]
		if operand == nil {
			operand = metrics[name]
			anyMetric = true
		}
		if operand != nil {
			e.used["derive "+name] = true
		}
		operands = append(operands, operand)
	}
	if slices.Contains(operands, nil) {
		return nil, false
	}
	return operands, anyMetric
}

func (d *derivation) valueAt(operands []any) any {
	return d.Eval(func(field names.Field) any { return operands[slices.Index(d.Fields, field)] })
}

// derive adds the derived values. One that uses a metric is a metric, and so is one that the user has named as such.
func (e *edits) derive(in *run.Incoming, isMetric func(string) bool) error {
	for _, d := range e.derived {
		if e.parse(d); d.fault != nil {
			continue
		}
		if e.deriveCurve(d, in) {
			isMetric(d.name) // so that the name counts as found
			continue
		}
		operands, anyMetric := e.operandsOf(d, in.Params, in.Metrics)
		if operands == nil {
			continue
		}
		v := d.valueAt(operands)
		if hasDiverged := anyMetric && slices.ContainsFunc(operands, isNotFinite); isNotFinite(v) && !hasDiverged {
			return fmt.Errorf("%s = %s has no value where %s is %s", d.name, d.text, strings.Join(d.uses(), ", "),
				strings.Trim(value.JSON(operands), "[]"))
		}
		if isMetric(d.name) || anyMetric {
			in.Metrics[d.name] = v
		} else {
			in.Params[d.name] = v
		}
	}
	return nil
}

// deriveCurve gives a derivation a point at each step that has all its metrics, and reports whether any has.
func (e *edits) deriveCurve(d *derivation, in *run.Incoming) (derived bool) {
	var curve []run.Checkpoint
	for from, to := 0, 0; from < len(in.Curve); from = to {
		step := in.Curve[from].Step
		atStep := map[string]any{"step": step, e.step: step}
		for ; to < len(in.Curve) && cmp.Compare(in.Curve[to].Step, step) == 0; to++ {
			atStep[in.Curve[to].Metric] = in.Curve[to].Value
		}
		if operands, anyMetric := e.operandsOf(d, in.Params, atStep); anyMetric {
			x, numeric := value.Float(d.valueAt(operands))
			if !numeric || !value.Finite(x) {
				x = math.NaN()
			}
			curve = append(curve, run.Checkpoint{Step: step, Metric: d.name, Value: x}) // first, so that the others can go by it
			in.Metrics[d.name] = value.Number(x)
			derived = true
		}
		curve = append(curve, in.Curve[from:to]...)
	}
	in.Curve = curve
	return derived
}

func isNotFinite(v any) bool {
	x, _ := value.Float(v)
	return !value.Finite(x)
}
