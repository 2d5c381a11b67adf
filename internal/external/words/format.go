package words

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sweep/sweep/internal/value"
)

// formatSpec matches Python's format specifications: fill, alignment, sign, zero, width, grouping, precision and type.
var formatSpec = regexp.MustCompile(`^%?(?:(.)?([<>^]))?([-+ ]?)(0?)(\d{0,3})([,_]?)(?:\.(\d{1,2}))?([bdeEfFgGosxX%]?)$`)

var leadingDigits = regexp.MustCompile(`^(\d+)(\d{3})`)

// format writes a value as Python's format would. spelt is how it is written without a format.
func format(v any, spelt, spec string) (string, error) {
	m := formatSpec.FindStringSubmatch(spec)
	fill := m[1]
	align := m[2]
	plus := m[3]
	zero := m[4]
	grouping := m[6]
	precision := m[7]
	verb := m[8]
	width, _ := strconv.Atoi(m[5])
	x, numeric := value.Float(v)
	if !numeric || verb == "s" {
		if verb != "" && verb != "s" {
			return "", fmt.Errorf("%s is no number", value.JSON(v))
		}
		if most, err := strconv.Atoi(precision); err == nil {
			spelt = fmt.Sprintf("%.*s", most, spelt)
		}
		return pad(spelt, cmp.Or(fill, zero, " "), cmp.Or(align, "<"), width), nil
	}
	digits, err := formatSize(v, strings.TrimPrefix(spelt, "-"), precision, verb)
	for grouping != "" && leadingDigits.MatchString(digits) {
		digits = leadingDigits.ReplaceAllString(digits, "${1}"+grouping+"$2")
	}
	sign := strings.TrimPrefix(plus, "-")
	if x < 0 {
		sign = "-"
	}
	if zero != "" && align == "" {
		return sign + pad(digits, "0", ">", width-len(sign)), err
	}
	return pad(sign+digits, cmp.Or(fill, zero, " "), cmp.Or(align, ">"), width), err
}

// formatSize writes a number without its sign.
func formatSize(v any, spelt, precision, verb string) (string, error) {
	x, _ := value.Float(v)
	places, _ := strconv.Atoi(cmp.Or(precision, "6"))
	switch {
	case verb == "" && precision == "", !value.Finite(x):
		return spelt, nil
	case verb == "%":
		return strconv.FormatFloat(100*math.Abs(x), 'f', places, 64) + "%", nil
	case verb == "" || strings.ContainsAny(verb, "eEfFgG"):
		return fmt.Sprintf("%.*"+cmp.Or(verb, "g"), places, math.Abs(x)), nil
	}
	whole, isWhole := value.Plain(v).(int64)
	if !isWhole {
		return "", fmt.Errorf("%s is no whole number", value.JSON(v))
	}
	return fmt.Sprintf("%"+verb, max(whole, -whole)), nil
}

func pad(text, fill, align string, width int) string {
	missing := max(0, width-utf8.RuneCountInString(text))
	before := map[string]int{">": missing, "^": missing / 2}[align]
	return strings.Repeat(fill, before) + text + strings.Repeat(fill, missing-before)
}
