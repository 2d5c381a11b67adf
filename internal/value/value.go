// Package value defines the one spelling that parameters and metrics have everywhere.
//
// A value is nil, a bool, an int64, a float64, a string, or a []any or map[string]any of values.
// A whole number that fits is an int64, so 1e3 and 1000 are the same value. The one exception is a [Real].
package value

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Number returns x as an int64 if it is whole and fits, and as it is otherwise.
func Number(x float64) any {
	if x == math.Trunc(x) && math.Abs(x) < 1<<63 {
		return int64(x)
	}
	return x
}

// Float returns v as a float64, if it is a number.
func Float(v any) (float64, bool) {
	switch v := v.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, true
	case Real:
		return float64(v), true
	}
	switch r := reflect.ValueOf(v); {
	case r.CanInt():
		return float64(r.Int()), true
	case r.CanUint():
		return float64(r.Uint()), true
	case r.CanFloat():
		return r.Float(), true
	}
	return 0, false
}

// Plain returns a number of any Go type as a value, and anything else as it is.
func Plain(v any) any {
	if r := reflect.ValueOf(v); r.CanInt() {
		return r.Int()
	} else if x, numeric := Float(v); numeric {
		return Number(x)
	}
	return v
}

// OrNil returns what a pointer points to, or nil.
func OrNil[T any](pointer *T) any {
	if pointer == nil {
		return nil
	}
	return *pointer
}

// ShortExponent drops the plus sign and the padding from the exponent of a formatted number.
var ShortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return x-x == 0 }

// Tidy rounds a computed number to 12 significant digits, but never coarser than a unit.
// That removes the last-bit differences between processors before a ceiling or a hash sees them.
func Tidy(x float64) float64 {
	if x == math.Trunc(x) || !Finite(x) {
		return x
	}
	if math.Abs(x) >= 1e11 {
		return math.Round(x)
	}
	var buffer [32]byte
	tidy, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'e', 11, 64)), 64)
	return tidy
}

// Ceil is the ceiling of a computed number.
func Ceil(x float64) float64 { return math.Ceil(Tidy(x)) }

// Text spells v as a program's argument or a table's cell: strings bare, and all else as JSON.
func Text(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return JSON(v)
}

// Compare orders nulls first, then numbers by size, then everything else by its text.
func Compare(a, b any) int {
	x, aNumeric := Float(a)
	y, bNumeric := Float(b)
	rank := func(v any, numeric bool) int {
		switch {
		case v == nil:
			return 0
		case numeric:
			return 1
		}
		return 2
	}
	if order := cmp.Or(rank(a, aNumeric)-rank(b, bNumeric), cmp.Compare(x, y)); order != 0 || a == nil {
		return order
	}
	return strings.Compare(Text(a), Text(b))
}

// Differ reports whether two results are further apart than those of two kernels may be.
func Differ(a, b any) bool {
	x, aNumeric := Float(a)
	y, bNumeric := Float(b)
	near := aNumeric && bNumeric && Finite(x-y) && math.Abs(x-y) <= 1e-9*max(math.Abs(x), math.Abs(y))
	return !near && JSON(a) != JSON(b)
}

// Count spells a count with its noun: "1 run", "12,000 runs".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// SomeOf lists the first few names, and counts the rest.
func SomeOf(names []string) string {
	const listed = 10
	if len(names) > listed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:listed], ", "), len(names)-listed)
	}
	return strings.Join(names, ", ")
}
