package listing

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/formula"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

const (
	quoted = `"[^"]*"|'[^']*'|` + "`[^`]*`"
	word   = `[\pL_][\pL\d_./+-]*`
	ending = `\s*$|\s*\)|\s+(?i:and|or)\b`
)

var (
	// clause matches all up to a comma that stands outside quotes and brackets.
	clause = regexp.MustCompile(`(` + quoted + `|\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\]|[^,])+`)

	// Each of these first matches quoted text, so as to pass over it.
	tagTest     = regexp.MustCompile(quoted + `|\btags?\s*(==?|!=|<>)\s*("[^"]*"|'[^']*'|[^"'()]+?)(` + ending + `)`)
	nullTest    = regexp.MustCompile(`"[^"]*"|'[^']*'|(` + "`[^`]*`" + `|[\pL_][\pL\d_.]*)\s*(==?|!=|<>)\s*(?:null|NULL|None)(` + ending + `)`)
	bareOperand = regexp.MustCompile(quoted + `|(==?|!=|<>)\s*(` + word + `)(` + ending + `)`)
	bareList    = regexp.MustCompile(quoted + `|(\b(?i:in)\s*[(\[])([^()\[\]]*)`)
	bareItem    = regexp.MustCompile(quoted + `|(^|,)\s*(` + word + `)`)
	stateTest   = regexp.MustCompile(`\bstate\s*(?:==?|!=|<>)\s*["']([^"']*)["']`)
)

// Tests for a tag and for a missing value become names with these beginnings.
const (
	hasTag = "tag: "
	lacks  = "no value: "
)

// States are those that a run can have.
var States = []string{store.Pending, store.Running, store.Done, store.Diverged, store.Failed, store.Pruned, store.Stopped, store.Lost}

// filter translates an expression. Commas may stand for "and", and a word that is no name needs no quotes.
func (l *lister) filter(text string) (string, error) {
	var conditions []string
	for _, part := range clause.FindAllString(text, -1) {
		if part = strings.TrimSpace(part); part == "" {
			continue
		}
		strict := l.quoteWords(l.nameTests(l.quoteOddNames(part)))
		if err := l.checkStates(strict); err != nil {
			return "", err
		}
		sql, isCondition, err := formula.SQL(strict, l.operand, store.Literal)
		if err != nil {
			return "", usage.Errorf("cannot read the filter %q: %w", part, err)
		} else if !isCondition {
			return "", usage.Errorf("%q is no condition; write one such as n >= 1e4, with a point in decimals", part)
		}
		conditions = append(conditions, sql)
	}
	return strings.Join(conditions, " AND "), nil
}

// rewrite replaces the matches of a pattern, but for those that are only quoted text.
func rewrite(pattern *regexp.Regexp, text string, with func(groups []string) string) string {
	var b strings.Builder
	done := 0
	for _, span := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if span[2] < 0 {
			continue
		}
		var groups []string
		for pair := range slices.Chunk(span[2:], 2) {
			groups = append(groups, text[pair[0]:pair[1]])
		}
		b.WriteString(text[done:span[0]] + with(groups))
		done = span[1]
	}
	return b.String() + text[done:]
}

// quoteOddNames keeps a name such as val/loss from being read as arithmetic.
func (l *lister) quoteOddNames(text string) string {
	var odd []string
	for _, name := range slices.Concat(l.known.Params, l.known.Metrics) {
		if strings.ContainsAny(name, "-/ ") && !strings.Contains(name, "`") {
			odd = append(odd, regexp.QuoteMeta(strings.ToValidUTF8(name, "")))
		}
	}
	if odd == nil {
		return text
	}
	slices.SortFunc(odd, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pattern := regexp.MustCompile(quoted + `|(^|[^\pL\d_.])((?i:(?:params\.|metrics\.)?(?:` + strings.Join(odd, "|") + `)))($|[^\pL\d_.])`)
	return rewrite(pattern, text, func(g []string) string { return g[0] + "`" + g[1] + "`" + g[2] })
}

// nameTests turns the tests that the language of specs lacks into names, which operand knows.
func (l *lister) nameTests(text string) string {
	asName := func(name, operator, rest string) string {
		if strings.HasPrefix(operator, "=") {
			return "`" + name + "`" + rest
		}
		return "(not `" + name + "`)" + rest
	}
	if !slices.Contains(l.known.Params, "tag") && !slices.Contains(l.known.Params, "tags") {
		text = rewrite(tagTest, text, func(g []string) string { return asName(hasTag+strings.Trim(g[1], `"'`), g[0], g[2]) })
	}
	return rewrite(nullTest, text, func(g []string) string { return asName(lacks+strings.Trim(g[0], "`"), g[1], g[2]) })
}

func (l *lister) quoteWords(text string) string {
	text = rewrite(bareOperand, text, func(g []string) string { return g[0] + " " + l.quoteWord(g[1]) + g[2] })
	return rewrite(bareList, text, func(g []string) string {
		return g[0] + rewrite(bareItem, g[1], func(g []string) string { return g[0] + l.quoteWord(g[1]) })
	})
}

func (l *lister) quoteWord(word string) string {
	start := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("/+-", r) })[0]
	if _, err := l.resolve(start); err == nil {
		return word
	}
	if lower := strings.ToLower(word); lower == "true" || lower == "false" {
		return lower
	}
	return `"` + word + `"`
}

func (l *lister) checkStates(text string) error {
	if field, _ := l.resolve("state"); field.Source != names.BuiltIn {
		return nil
	}
	for _, match := range stateTest.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(States, match[1]) {
			return usage.Errorf("%q is no state; the states are %s", match[1], strings.Join(States, ", "))
		}
	}
	return nil
}

func (l *lister) operand(name string) (formula.Column, error) {
	if tag, found := strings.CutPrefix(name, hasTag); found {
		tags := l.sql(names.Field{Source: names.BuiltIn, Name: "tags"})
		return formula.Column{SQL: "(" + store.Literal(tag) + " IN (SELECT value FROM json_each(" + tags + ")))"}, nil
	}
	name, testsNull := strings.CutPrefix(name, lacks)
	field, err := l.resolve(name)
	switch {
	case err != nil:
		return formula.Column{}, err
	case testsNull: // a parameter may also be that word
		return formula.Column{SQL: "coalesce(" + l.sql(field) + " IN ('null', 'NULL', 'None'), true)"}, nil
	case field.Source == names.Metric:
		return formula.Column{SQL: l.sql(field), Digits: 4, RoundsWhole: true}, nil
	}
	return formula.Column{SQL: l.sql(field), Digits: 6}, nil
}
