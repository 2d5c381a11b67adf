package figure

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/sweep/sweep/internal/render/table"
)

// mathMark encloses LaTeX in a text. It is a control character, so a value from the data never holds it.
const mathMark = "\x0e"

var dollars = regexp.MustCompile(`\\\$|\$((?:\\.|[^$\\])+)\$`)

// Markup makes a label of a user's text, in which what stands between dollars is LaTeX.
func Markup(text string) string {
	return dollars.ReplaceAllStringFunc(table.Printable(text, ""), func(match string) string {
		if match == `\$` {
			return "$"
		}
		return mathMark + match[1:len(match)-1] + mathMark
	})
}

// A span is text in one style. Its rise is 1 for an exponent, and -1 for an index.
type span struct {
	text   string
	rise   int
	italic bool
}

func (s span) size(base length) length {
	if s.rise != 0 {
		return 0.72 * base
	}
	return base
}

// lift is the height of its baseline above the middle of the line.
func (s span) lift(base length) length {
	return base * map[int]length{0: -0.33, 1: 0.05, -1: -0.52}[s.rise]
}

var (
	mathToken   = regexp.MustCompile(`\\[A-Za-z]+ ?|\\.|.`)
	mathSymbols = map[string]string{
		"epsilon": "ε", "varphi": "φ", "ell": "ℓ", "le": "≤", "ge": "≥", "to": "→", "sum": "Σ", "sqrt": "√",
		"partial": "∂", "sim": "~", "star": "*", "ast": "*",
		",": " ", ";": " ", " ": " ", "!": "", "quad": "  ", "left": "", "right": "", "hat": "", "bar": "",
		"tilde": "", "mathcal": "", "mathbb": "", "mathbf": "", "|": "||",
	}
	uprightMacros = map[string]bool{"text": true, "mathrm": true, "textrm": true, "operatorname": true}
)

// spans reads the little of LaTeX that labels need. A .tex figure leaves all of it to LaTeX itself.
func spans(text string) (all []span) {
	add := func(s span) {
		if last := len(all) - 1; last >= 0 && all[last].rise == s.rise && all[last].italic == s.italic {
			all[last].text += s.text
		} else if s.text != "" {
			all = append(all, s)
		}
	}
	for i, part := range strings.Split(text, mathMark) {
		if i%2 == 0 {
			add(span{text: part})
			continue
		}
		tokens := mathToken.FindAllString(part, -1)
		for len(tokens) > 0 {
			tokens = readAtom(tokens, span{italic: true}, add)
		}
	}
	return all
}

// readAtom sets one token or group in a style, and returns the rest.
func readAtom(tokens []string, style span, add func(span)) []string {
	if len(tokens) == 0 {
		return nil
	}
	token, rest := tokens[0], tokens[1:]
	macro, isMacro := strings.CutPrefix(token, `\`)
	if len(macro) > 1 {
		macro = strings.TrimSpace(macro)
	}
	switch {
	case token == "{":
		for len(rest) > 0 && rest[0] != "}" {
			rest = readAtom(rest, style, add)
		}
		return rest[min(1, len(rest)):]
	case token == "^" || token == "_":
		style.rise = map[string]int{"^": 1, "_": -1}[token]
		return readAtom(rest, style, add)
	case isMacro && uprightMacros[macro]:
		style.italic = false
		return readAtom(rest, style, add)
	case isMacro && macro == "frac":
		rest = readAtom(rest, style, add)
		add(span{"/", style.rise, false})
		return readAtom(rest, style, add)
	case isMacro:
		symbol, known := mathSymbols[macro]
		if !known {
			symbol = table.SymbolOf(macro)
		}
		add(span{symbol, style.rise, false})
	default:
		add(span{typographicMinus(token), style.rise, style.italic && unicode.IsLetter([]rune(token)[0])})
	}
	return rest
}

var typographicMinus = strings.NewReplacer("-", "−").Replace

// piece matches LaTeX as a whole, or text up to a place where a line may break. A name keeps its value.
var piece = regexp.MustCompile(
	`(` + mathMark + `[^` + mathMark + `]*` + mathMark + `|[^ /_,` + mathMark + `-]+)( = -?[\d.]+)?[ /_,-]*|(?s:.)`,
)

const longestText = 400 // letters

// wrap breaks text into lines of at most a width, within a word if it must.
func (l lettering) wrap(text string, size, width length) (lines []string) {
	if letters := []rune(text); len(letters) > longestText && !strings.Contains(text, mathMark) {
		text = string(letters[:longestText/2]) + "…" + string(letters[len(letters)-longestText/2:])
	}
	line := ""
	add := func(part string) {
		if line != "" && l.widthOf(strings.TrimSpace(line+part), size) > width {
			lines = append(lines, strings.TrimSpace(line))
			line = ""
		}
		line += part
	}
	for _, part := range piece.FindAllString(text, -1) {
		if strings.HasPrefix(part, mathMark) || l.widthOf(part, size) <= width {
			add(part)
			continue
		}
		for _, letter := range part {
			add(string(letter))
		}
	}
	if strings.TrimSpace(line) != "" {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func (l lettering) widest(lines []string, size length) (width length) {
	for _, line := range lines {
		width = max(width, l.widthOf(line, size))
	}
	return width
}

// fit wraps text into at most so many lines. If that is not enough, it keeps the start, and gives the whole a note.
func (l *layout) fit(text string, size, width length, most int) []string {
	lines := l.wrap(text, size, width)
	if len(lines) <= most && l.widest(lines, size) <= width {
		return lines
	}
	number, known := l.noted[text]
	if !known {
		number = len(l.noted) + 1
		l.noted[text] = number
		l.notes = append(l.notes, fmt.Sprintf("[%d] %s", number, text))
	}
	sign := fmt.Sprintf("[%d]", number)
	start := l.wrap(text, size, width-l.widthOf("… "+sign, size))
	start = start[:min(most, len(start))]
	start[len(start)-1] += "… " + sign
	if l.widest(start, size) > width {
		return []string{sign}
	}
	return start
}
