package spec

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/numeric/arithmetic"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// An axis is a name with its values. A range computes each value when it is asked for.
type axis struct {
	name string
	place
	size     int
	at       func(i int) any
	listed   []*node // where each value was written; nil for a range
	span     *span   // nil for a list
	sampled  bool
	searched bool // a search gives it its values
}

// A span is the interval of a range.
type span struct {
	from, to   float64
	log, whole bool
	real       bool // its values are floats, even the whole ones

}

// point returns the value that lies the given share of the way along.
func (s *span) point(share float64) any {
	x := float64(s.from*(1-share)) + float64(s.to*share) // never fused, so the same on every processor
	switch {
	case share == 0 || share == 1:
	case s.log:
		x = s.from * arithmetic.Pow(s.to/s.from, share)
		// Rounding must not miss a power of ten or two, where no later rounding would mend it.
		if k := value.Tidy(arithmetic.Log10(x)); k == math.Trunc(k) {
			x = math.Pow10(int(k))
		} else if k := value.Tidy(arithmetic.Log2(x)); k == math.Trunc(k) {
			x = math.Exp2(k)
		}
	case math.Abs(x) < 1e-13*math.Abs(s.to-s.from):
		x = 0
	}
	if x = value.Tidy(x); s.whole {
		x = math.Round(x)
	}
	if s.real {
		return value.AsReal(value.Number(x))
	}
	return value.Number(x)
}

// draw is point for a sample, in which the whole numbers at the ends are as likely as their neighbours.
func (s *span) draw(share float64) any {
	if !s.whole {
		return s.point(share)
	}
	low := min(s.from, s.to)
	high := max(s.from, s.to)
	wide := span{from: low - 0.5, to: high + 0.5, log: s.log, whole: true}
	if s.log {
		wide.from = max(wide.from, low/2)
	}
	x, _ := value.Float(wide.point(share))
	return value.Number(min(max(x, math.Round(low)), math.Round(high)))
}

var thousandsPoint = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+$`)

func (s *Spec) readAxis(name string, n *node, kind solver.Kind) (*axis, error) {
	a := &axis{name: name, place: n.key.place}
	s.forgetSpellings(name)
	if n.kind == yaml.MappingNode {
		return a, a.readRange(n, kind == solver.Whole)
	}
	if a.listed = n.list(); len(a.listed) == 0 {
		return nil, n.errorf("%s has no values", name)
	}
	if kind == solver.Names && !slices.ContainsFunc(a.listed, func(item *node) bool { return item.kind == yaml.SequenceNode }) {
		a.listed = []*node{n}
	}
	if err := checkCommas(name, a.listed, kind == solver.Whole); err != nil {
		return nil, err
	}
	values := make([]any, len(a.listed))
	for i, item := range a.listed {
		if kind == solver.Whole && thousandsPoint.MatchString(item.raw) {
			return nil, item.errorf("%s has %s, whose point may be a decimal mark or a thousands separator; write it without one",
				name, item.raw)
		}
		var err error
		if kind == "" && s.external() {
			values[i], err = s.literal(item, name)
		} else {
			values[i], err = item.value(name, kind == solver.Text || kind == solver.File || kind == solver.Names)
		}
		if err != nil {
			return nil, err
		}
	}
	a.size = len(values)
	a.at = func(i int) any { return values[i] }
	return a, nil
}

// checkCommas refuses a list such as [0,5, 0,75] or [1,500, 2,500], whose spacing
// shows that some of its commas were meant to stand inside numbers.
func checkCommas(name string, items []*node, whole bool) error {
	digits := func(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
	spaced := false
	for i, item := range items {
		spaced = spaced || i > 0 && !item.tight && item.line == items[i-1].line
	}
	for i, item := range items {
		if spaced && item.tight && digits(item.raw) && digits(strings.TrimPrefix(items[i-1].raw, "-")) && (!whole || len(item.raw) == 3) {
			return item.errorf(
				"%s has %s,%s, which may be one number or two; write decimals with a point and no thousands separator, "+
					"or put a space after each comma",
				name,
				items[i-1].raw,
				item.raw,
			)
		}
	}
	return nil
}

// readRangeFields reads a range, and checks its ends.
func readRangeFields(name string, n *node) (map[string]*node, solver.Values, error) {
	fields, err := n.fields("the range of "+name, []string{"from", "to", "count", "step", "scale"})
	if err != nil {
		return nil, nil, err
	}
	v, err := readFields(fields,
		solver.Param{Name: "from", Kind: solver.Number}, solver.Param{Name: "to", Kind: solver.Number},
		solver.Param{Name: "step", Kind: solver.Number}, solver.Param{Name: "count", Kind: solver.Whole, Range: atLeast(1)},
		solver.Param{Name: "scale", Kind: solver.Text, Default: "linear", Words: []string{"linear", "log"}})
	from := v.Float("from")
	to := v.Float("to")
	log := v["scale"] == "log"
	switch {
	case err != nil:
	case v["from"] == nil || v["to"] == nil:
		err = n.errorf("the range of %s needs from and to", name)
	case log && (from <= 0 || to <= 0):
		err = n.errorf("the log range of %s must have positive ends", name)
	case !value.Finite(to-from) || log && !value.Finite(math.Log(to/from)):
		err = n.errorf("the ends of the range of %s lie too far apart", name)
	}
	return fields, v, err
}

func (a *axis) readRange(n *node, whole bool) error {
	_, v, err := readRangeFields(a.name, n)
	if err != nil {
		return err
	}
	s := &span{from: v.Float("from"), to: v.Float("to"), log: v["scale"] == "log", whole: whole}
	a.span = s
	size, step := v.Float("count"), v.Float("step")
	switch {
	case v["count"] != nil && v["step"] != nil:
		return n.errorf("the range of %s takes count or step, not both", a.name)
	case size == 1 && s.from != s.to:
		return n.errorf("the range of %s includes both ends, so its count must be at least 2", a.name)
	case v["count"] != nil:
	case v["step"] == nil:
		a.sampled = true
	default:
		steps := (s.to - s.from) / step
		if s.log {
			steps = arithmetic.Log(s.to/s.from) / arithmetic.Log(step)
		}
		if !value.Finite(steps) || steps < 0 {
			return n.errorf("a step of %v never takes %s from %v to %v (on a log scale, the step is a factor)", step, a.name, s.from, s.to)
		}
		if size = math.Round(steps) + 1; math.Abs(steps-(size-1)) > 1e-9*size {
			return n.errorf("steps of %v from %v miss %v, but a range includes both ends; change the end, or give a count",
				step, s.from, s.to)
		}
	}
	if size > MaxPoints {
		return tooManyPoints(n.place, size)
	}
	a.size = int(size)
	a.at = func(i int) any { return s.point(float64(i) / max(1, size-1)) }
	return nil
}

func atLeast(least float64) *solver.Range { return &solver.Range{Min: least, Max: math.Inf(1)} }

func tooManyPoints(at place, count float64) error {
	return at.errorf("the grid has %s points, but the limit is 20,000,000; use fewer values, or sample", value.JSON(count))
}

// placeAt returns where value i was written.
func (a *axis) placeAt(i int) place {
	if a.listed != nil {
		return a.listed[i].place
	}
	return a.place
}
