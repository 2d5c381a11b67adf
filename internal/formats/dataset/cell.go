package dataset

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sweep/sweep/internal/value"
)

// A style is a way to write decimals: 1,234.5 or 1.234,5.
type style int

const (
	point style = iota
	comma
)

var (
	grouped = [...]*regexp.Regexp{
		point: regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{2,3})*,\d{3}|( \d{3})+)(\.\d*)?$`),
		comma: regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((\.\d{3})+|( \d{3})+)(,\d*)?$`),
	}
	ungroup = [...]*strings.Replacer{
		point: strings.NewReplacer(",", "", " ", ""),
		comma: strings.NewReplacer(".", "", " ", ""),
	}
	ornaments   = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "'", " ", "’", " ", "$", "", "€", "", "£", "", "¥", "")
	datePattern = regexp.MustCompile(
		`(?i)^(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{4}-\d\d$|\d{1,2}:\d\d|(\d{1,2}[-. ` +
			`]+)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[-, ]+\d)`,
	)
)

// parseCell reads a finite number as a spreadsheet shows it: perhaps with thousands separators,
// a currency sign, a percent sign, or brackets or a trailing sign for a minus.
func parseCell(cell string, s style) (float64, bool) {
	if x, ok := parsePlain(cell, s); ok || !strings.ContainsAny(cell, "0123456789") {
		return x, ok
	}
	divisor := 1.0
	text := strings.TrimSpace(ornaments.Replace(cell))
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		text, divisor = text[1:len(text)-1], -1
	}
	if bare, ok := strings.CutSuffix(text, "-"); ok && divisor > 0 && !strings.HasPrefix(text, "-") {
		text, divisor = strings.TrimSpace(bare), -1
	}
	if bare, ok := strings.CutSuffix(text, "%"); ok {
		text = strings.TrimSpace(bare)
		divisor *= 100
	}
	if grouped[s].MatchString(text) {
		text = ungroup[s].Replace(text)
	}
	x, ok := parsePlain(text, s)
	return x / divisor, ok
}

func parsePlain(text string, s style) (float64, bool) {
	if s == comma {
		if strings.Contains(text, ".") {
			return 0, false
		}
		text = strings.Replace(text, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && value.Finite(x)
}

func isNumber(cell string) bool {
	_, ok := parseCell(cell, point)
	if !ok {
		_, ok = parseCell(cell, comma)
	}
	return ok
}

// category is what the spellings of one value of a text column share. Folding would make all bytes
// that are not UTF-8 the same, so such a cell stays as it is.
func category(cell string) string {
	if !utf8.ValidString(cell) {
		return cell
	}
	return strings.ToLower(strings.Map(plainSpace, cell))
}

func plainSpace(r rune) rune {
	if unicode.Is(unicode.Zs, r) {
		return ' '
	}
	return r
}

// isMissing reports whether a cell stands for no value in any column.
func isMissing(cell string) bool {
	if cell != "" && (len(cell) > 4 || cell[0] >= '0' && cell[0] <= '9') {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", `\n`, "?":
		return true
	}
	return false
}

// isMissingNumber reports whether a word stands for no value among numbers, though it could be a category.
func isMissingNumber(word string) bool {
	switch word {
	case "none", "nil", "missing", "-", "--", "–", "—", ".", "..":
		return true
	}
	return false
}
