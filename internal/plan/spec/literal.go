package spec

import (
	"maps"
	"math"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sweep/sweep/internal/value"
)

// A user's program tells 1.0 from 1, and may take 3.10 for a version. This file keeps such values as they were written.

var (
	pointed     = regexp.MustCompile(`^[-+]?(\d[\d_]*\.[\d_]*|\.\d+)$`)
	decimal     = regexp.MustCompile(`^-?\d+\.\d+$`)
	hugePower   = regexp.MustCompile(`^\d+[eE]\d+$`)
	yamlSpecial = map[string]any{
		".inf":  value.Real(math.Inf(1)),
		"+.inf": value.Real(math.Inf(1)),
		"-.inf": value.Real(math.Inf(-1)),
		".nan":  "nan",
	}
)

const largestInteger = 1e18

// literal returns a node as a value for a program, and notes how its numbers were spelt.
func (s *Spec) literal(n *node, name string) (any, error) {
	if n.kind != yaml.ScalarNode {
		return n.composite(func(item *node) (any, error) { return s.literal(item, name) })
	}
	if special, ok := yamlSpecial[strings.ToLower(n.raw)]; ok && !n.quoted {
		return special, nil
	}
	v, err := n.value(name, false)
	if err != nil && hugePower.MatchString(n.raw) && n.raw[0] != '0' { // too large for a number, so it is a hash or the like
		return n.raw, nil
	}
	x, numeric := value.Float(v)
	if !numeric {
		return v, err
	}
	if pointed.MatchString(n.raw) {
		v = value.AsReal(v)
	}
	if decimal.MatchString(n.raw) || math.Abs(x) > largestInteger {
		s.noteSpelling(name, value.JSON(v), strings.ReplaceAll(n.raw, "_", ""))
	}
	return v, nil
}

func (s *Spec) noteSpelling(name, canonical, written string) {
	key := name + "=" + canonical
	switch first := s.firstSpelling[key]; {
	case first == "":
		s.firstSpelling[key] = written
		if written != canonical {
			s.spellings[key] = written
		}
	case first != written:
		s.warn("%s has %s and %s, which are one number, and so one point; quote them to mean text", name, first, written)
	}
}

// forgetSpellings comes before an axis is read, since a word of the command line may replace one of the file.
func (s *Spec) forgetSpellings(name string) {
	isOwn := func(key, _ string) bool { return strings.HasPrefix(key, name+"=") }
	maps.DeleteFunc(s.spellings, isOwn)
	maps.DeleteFunc(s.firstSpelling, isOwn)
}

// makeFractionsReal makes every value of a range a float, if it has one that is not whole, or was written with a point.
func (a *axis) makeFractionsReal(written *node) {
	const looked = 1000
	fractions := a.sampled
	for _, field := range written.items {
		fractions = fractions || pointed.MatchString(field.raw) && !strings.EqualFold(field.key.raw, "count")
	}
	for i := 0; i < min(a.size, looked) && !fractions; i++ {
		x, _ := value.Float(a.at(i))
		fractions = x != math.Trunc(x)
	}
	a.span.real = fractions && !a.span.whole
}

func isReal(v any) bool {
	_, marked := v.(value.Real)
	return marked
}
