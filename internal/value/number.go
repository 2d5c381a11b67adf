package value

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var (
	numberPattern = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?(\d+(_\d+)*)?|\.\d+)([eE][-+]?\d+)?$`)
	leadingZero   = regexp.MustCompile(`^[-+]?0\d`)
	commaNumber   = regexp.MustCompile(`^[-+]?[\d.]+([,' ]\d+)+(\.\d+)?([eE][-+]?\d+)?$`)
	semicolons    = regexp.MustCompile(`^[-+\d.,e]+(; ?[-+\d.,e]+)+$`)
	span          = regexp.MustCompile(`^[-+\d.e]+ ?(\.\.+|:|to| - ) ?[-+\d.e:]+$|^(range|linspace|logspace|seq)\(`)
	looseList     = regexp.MustCompile(`^[-+\d.e]+(,? +[-+\d.e]+)+$`)
	arithmetic    = regexp.MustCompile(`^[-+(]*[\d.]+\)?\s*(\^|\*\*?|/|×)[-+\d.e^*/()\s]+$`)
)

// ParseNumber reads a number as people type it: 1000, 1e3, 1_000, .5. It returns nil
// for text that is no number, and an error for a number that could be misread.
func ParseNumber(text string) (any, error) {
	plain := strings.ReplaceAll(strings.TrimSpace(text), "−", "-")
	if !numberPattern.MatchString(plain) {
		return nil, nil
	}
	if leadingZero.MatchString(plain) {
		return nil, fmt.Errorf(
			"%s has a leading zero; write a number without one and without thousands commas (1000 or 1e3), or quote it to mean text",
			text,
		)
	}
	plain = strings.ReplaceAll(plain, "_", "")
	x, err := strconv.ParseFloat(plain, 64)
	if err != nil {
		return nil, fmt.Errorf("%s is too large for a number", text)
	}
	if _, whole := Number(x).(int64); whole && (x >= 1<<53 || x <= -1<<53) {
		if exact, ok := new(big.Rat).SetString(plain); ok && exact.IsInt() && exact.Num().IsInt64() {
			return exact.Num().Int64(), nil
		}
	}
	return Number(x), nil
}

// NumberHint says how to mend text that was meant as a number, or is empty.
func NumberHint(text string) string {
	switch {
	case commaNumber.MatchString(text):
		return "; write decimals with a point, no thousands separator, and a list as [1, 2]"
	case arithmetic.MatchString(text):
		return "; write the number itself, such as 1e5, or put the expression under derive"
	case semicolons.MatchString(text):
		return "; separate values with commas, and write decimals with a point"
	}
	return ""
}

// AxisHint is for text where only a number can stand. It says how to write what was likely meant, or is empty.
func AxisHint(text string) string {
	switch {
	case span.MatchString(text):
		return "; write a range as {from: 1, to: 9, step: 1}"
	case looseList.MatchString(text):
		return "; write a list in brackets, as [0.1, 0.2]"
	case strings.ContainsAny(text, "*/^("):
		return "; an expression belongs under derive"
	}
	return ""
}

// Sign returns the factor that turns a metric into a loss: −1 if larger is better, and else 1.
func Sign(maximize bool) float64 {
	if maximize {
		return -1
	}
	return 1
}
