package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/sweep/sweep/internal/value"
)

// Printable spells out control characters, so that users' text cannot steer a terminal or break XML.
// The characters in keep are left as they are.
func Printable(text, keep string) string {
	hidden := func(r rune) bool {
		return (unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(keep, r)
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if hidden(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Spell writes one value for people: 0.25, 316228, 1e9.
func Spell(v any) string {
	if x, ok := v.(float64); ok && math.Abs(x) < 1e15 { // beyond that, its last digits mean nothing
		v = value.Number(x)
	}
	switch v := v.(type) {
	case int64:
		if digits := strconv.FormatInt(v, 10); len(digits) > 6 && len(strings.Trim(digits, "-0")) <= 2 && v%1e5 == 0 {
			return value.ShortExponent(strconv.FormatFloat(float64(v), 'e', -1, 64))
		}
	case value.Real:
		if math.IsInf(float64(v), 0) {
			return strings.ToLower(strings.TrimPrefix(fmt.Sprint(float64(v)), "+"))
		}
	case float64:
		if size := math.Abs(v); size >= 1e5 && size < 1e15 {
			return strconv.FormatFloat(v, 'f', 1, 64)
		}
		return value.ShortExponent(strconv.FormatFloat(v, 'g', 6, 64))
	}
	return Printable(value.Text(v), "")
}

// Pairs writes names with their values, as in "r = 0.5, nu = 1". Nulls are left out.
func Pairs(names []string, values []any) string {
	var pairs []string
	for i, name := range names {
		if values[i] != nil {
			pairs = append(pairs, Printable(name, "")+" = "+Spell(values[i]))
		}
	}
	return strings.Join(pairs, ", ")
}

// Duration writes seconds with the precision that a person wants: 12ms, 4.2s, 3m05s, 2d04h.
func Duration(seconds float64) string {
	whole := int64(math.Round(min(seconds, 1e15)))
	switch {
	case seconds >= 1000*86400:
		return value.ShortExponent(fmt.Sprintf("%.2g years", seconds/(365.25*86400)))
	case whole >= 86400:
		return fmt.Sprintf("%dd%02dh", whole/86400, whole%86400/3600)
	case whole >= 3600:
		return fmt.Sprintf("%dh%02dm", whole/3600, whole%3600/60)
	case whole >= 60:
		return fmt.Sprintf("%dm%02ds", whole/60, whole%60)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(seconds, 'e', 1, 64), 64)
	return time.Duration(math.Round(rounded * 1e9)).String()
}

// measuredNotation chooses one notation that shows about four digits of each of a column's numbers.
func measuredNotation(numbers []float64) func(float64) string {
	smallest := math.Inf(1)
	largest := 0.0
	whole := true
	for _, x := range numbers {
		if x != 0 {
			smallest = min(smallest, math.Abs(x))
			largest = max(largest, math.Abs(x))
			whole = whole && x == math.Trunc(x)
		}
	}
	switch {
	case whole && largest < 1e9:
		return func(x float64) string { return strconv.FormatFloat(x, 'f', 0, 64) }
	case smallest < 0.01 || largest >= 1e6 || largest > 1e4*smallest:
		return func(x float64) string { return strconv.FormatFloat(x, 'e', 3, 64) }
	}
	decimals := min(4, max(0, 3-int(math.Floor(math.Log10(smallest)))))
	return func(x float64) string { return strconv.FormatFloat(x, 'f', decimals, 64) }
}
