package value

import (
	"math"
	"strconv"
)

// A Real is a whole or infinite number that a user's program must get as a float.
// To such a program 1.0 may be a share where 1 is a count, so its JSON keeps the point.
type Real float64

// AsReal returns a number as one that is spelt as a float, and anything else as it is.
func AsReal(v any) any {
	if whole, ok := v.(int64); ok && whole > -1<<53 && whole < 1<<53 {
		return Real(whole)
	}
	return v
}

func (r Real) appendJSON(b []byte) []byte {
	switch x := float64(r); {
	case math.IsInf(x, 1):
		return append(b, "9e999"...) // JSON has no word for it, but readers take this for infinity
	case math.IsInf(x, -1):
		return append(b, "-9e999"...)
	default:
		return strconv.AppendFloat(b, x, 'f', 1, 64)
	}
}

// ReplaceReals returns a value in which each Real, at any depth, has been replaced. It changes lists and objects in place.
func ReplaceReals(v any, with func(float64) any) any {
	switch v := v.(type) {
	case Real:
		return with(float64(v))
	case []any:
		for i, item := range v {
			v[i] = ReplaceReals(item, with)
		}
	case map[string]any:
		for name, item := range v {
			v[name] = ReplaceReals(item, with)
		}
	}
	return v
}
