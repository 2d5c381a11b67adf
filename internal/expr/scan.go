package expr

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

type tokenKind int

const (
	end tokenKind = iota
	numberToken
	textToken
	nameToken
	symbolToken // an operator, a bracket or a keyword, in its one proper spelling
)

type token struct {
	kind  tokenKind
	text  string // without quotes or backticks
	start int
}

// A scanner holds one token at a time. After an error it has only the end.
type scanner struct {
	text  string
	scope Scope
	token token
	rest  int // where the text after the token starts
	err   error
}

var (
	numberPattern = regexp.MustCompile(`^(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][-+]?\d+)?`)
	namePattern   = regexp.MustCompile(`^[\pL_][\pL\d_]*(\.[\pL\d_]+)*`)
	nameLetter    = regexp.MustCompile(`^[\pL\d_.]`)
	textPattern   = regexp.MustCompile(`(?s)^("(\\.|[^"\\])*"|'(\\.|[^'\\])*')`)
	symbolPattern = regexp.MustCompile(`^(\*\*|//|/\*|==|!=|<>|<=|>=|&&|\|\||\.\.|[-+*/%^<>=!?:,()\[\]])`)
	namePrefix    = regexp.MustCompile(`^(?i:params\.|metrics\.)`)

	unescape = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\n`, "\n", `\t`, "\t")
)

// synonyms gives the proper spelling of operators and keywords.
var synonyms = map[string]string{
	"==": "=", "<>": "!=", "**": "^", "&&": "and", "||": "or", "!": "not",
	"and": "and", "or": "or", "not": "not", "in": "in", "true": "true", "false": "false",
}

// refusedSymbols are those of other languages, with what to write here.
var refusedSymbols = map[string]string{
	"//": "// is no operator; for whole division, write floor(a / b)",
	"/*": "/* is no operator",
	"..": "a range belongs under grid, as {from: 1, to: 9, step: 1}",
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.token = token{kind: end, start: len(s.text)}
	s.rest = len(s.text)
}

func (s *scanner) failf(format string, args ...any) { s.fail(fmt.Errorf(format, args...)) }

func (s *scanner) take(kind tokenKind, text string, length int) {
	s.token = token{kind: kind, text: text, start: s.rest}
	s.rest += length
}

// advance reads the next token.
func (s *scanner) advance() {
	ahead := strings.TrimLeftFunc(s.text[s.rest:], unicode.IsSpace)
	s.rest = len(s.text) - len(ahead)
	switch {
	case ahead == "":
		s.take(end, "", 0)
	case ahead[0] == '"' || ahead[0] == '\'':
		s.scanText(ahead)
	case ahead[0] == '`':
		s.scanBackticks(ahead)
	case namePattern.MatchString(ahead):
		s.scanName(ahead)
	case numberPattern.MatchString(ahead):
		s.scanNumber(ahead)
	default:
		s.scanSymbol(ahead)
	}
}

func (s *scanner) scanText(ahead string) {
	quoted := textPattern.FindString(ahead)
	if quoted == "" {
		s.failf("the quote before %.20q is not closed", ahead[1:])
		return
	}
	s.take(textToken, unescape.Replace(quoted[1:len(quoted)-1]), len(quoted))
}

func (s *scanner) scanBackticks(ahead string) {
	name, _, closed := strings.Cut(ahead[1:], "`")
	if !closed {
		s.failf("the backtick before %.20q is not closed", name)
		return
	}
	s.take(nameToken, name, len(name)+2)
}

func (s *scanner) scanNumber(ahead string) {
	digits := numberPattern.FindString(ahead)
	if strings.HasPrefix(ahead[len(digits)-1:], "..") {
		digits = strings.TrimSuffix(digits, ".")
	}
	s.take(numberToken, digits, len(digits))
}

func (s *scanner) scanSymbol(ahead string) {
	symbol := symbolPattern.FindString(ahead)
	switch {
	case symbol == "":
		s.failf("%.1q cannot stand in an expression; put a name that holds it in backticks, and a word in quotes", ahead)
	case refusedSymbols[symbol] != "":
		s.failf("%s", refusedSymbols[symbol])
	default:
		s.take(symbolToken, cmp.Or(synonyms[symbol], symbol), len(symbol))
	}
}

func (s *scanner) scanName(ahead string) {
	name := namePattern.FindString(ahead)
	odd := s.oddName(ahead, len(name))
	keyword := synonyms[strings.ToLower(name)]
	switch {
	case odd != "" && s.readsAsArithmetic(odd):
		s.failf("%s is a name, but also reads as arithmetic; write `%[1]s` in backticks, or put spaces around the operator", odd)
	case odd != "":
		s.take(nameToken, odd, len(odd))
	case keyword != "":
		s.take(symbolToken, keyword, len(name))
	case slices.Contains(nullWords, name):
		s.take(symbolToken, "null", len(name))
	default:
		s.take(nameToken, name, len(name))
	}
}

// oddName returns the longest name of the scope that starts the text, and goes on past the plain name there.
func (s *scanner) oddName(ahead string, plain int) (longest string) {
	prefix := len(namePrefix.FindString(ahead))
	for _, name := range s.scope.Names {
		length := prefix + len(name)
		if length <= max(plain, len(longest)) || length > len(ahead) {
			continue
		}
		if strings.EqualFold(ahead[prefix:length], name) && !nameLetter.MatchString(ahead[length:]) {
			longest = ahead[:length]
		}
	}
	return longest
}

func (s *scanner) readsAsArithmetic(name string) bool {
	operands := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("+-*/", r) })
	for _, operand := range operands {
		_, known := s.scope.resolve(operand)
		if !known && numberPattern.FindString(operand) != operand {
			return false
		}
	}
	return len(operands) > 1
}

var (
	wordPattern = regexp.MustCompile(`^[\pL_][\pL\d_./+-]*`)
	wordEnding  = regexp.MustCompile(`^\s*($|[)\],?:]|&&|\|\|)|^\s+(?i:and|or)\b`)
)

// word takes the present token as the start of a bare word, such as adam or resnet-50, if it can be one.
// It is none if it goes on as arithmetic on a name.
func (s *scanner) word() (word string, found bool) {
	if s.token.kind != nameToken {
		return "", false
	}
	word = s.token.text
	rest := s.rest
	if _, known := s.scope.resolve(word); !known {
		if longer := wordPattern.FindString(s.text[s.token.start:]); longer != "" {
			word = longer
			rest = s.token.start + len(longer)
		}
	}
	if !wordEnding.MatchString(s.text[rest:]) {
		return "", false
	}
	s.rest = rest
	s.advance()
	return word, true
}
