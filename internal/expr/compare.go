package expr

import "github.com/sweep/sweep/internal/expr/names"

// A number with a point and copiedDigits or more is taken to be copied from a table. It equals what a table shows so.
const (
	copiedDigits = 4
	metricDigits = 4
	paramDigits  = 6
)

// comparison reads a chain such as 1 < x <= 5, or a test of equality or of membership.
func (p *parser) comparison() *node {
	left := p.sum()
	switch {
	case p.accept("="):
		return p.equalTo(left)
	case p.accept("!="):
		return combine(notOp, p.equalTo(left))
	case p.accept("in"):
		return p.memberOf(left)
	case p.accept(notOp):
		p.expect("in")
		return combine(notOp, p.memberOf(left))
	}
	var links []*node
	for p.at("<", "<=", ">", ">=") {
		op := p.token.text
		p.advance()
		right := p.sum()
		links = append(links, combine(op, left, right))
		left = right
	}
	if links == nil {
		return left
	}
	return join(andOp, links)
}

// equalTo reads what a subject is to equal. After a name, a word needs no quotes.
// A word that is itself a name matches both ways, so optimizer = momentum holds beside a parameter momentum.
func (p *parser) equalTo(subject *node) *node {
	if subject.op == nameOp {
		if word, found := p.word(); found {
			return p.equalToWord(subject, word)
		}
	}
	other := p.sum()
	if subject.op == literalOp {
		subject, other = other, subject
	}
	if word, isText := other.value.(string); isText && subject.op == nameOp {
		p.result.Words = append(p.result.Words, Word{Field: subject.field, Text: word})
	}
	return equality(subject, other)
}

func (p *parser) equalToWord(subject *node, word string) *node {
	asText := equality(subject, literal(word))
	if _, known := p.scope.resolve(word); known {
		return combine(orOp, asText, equality(subject, p.name(word)))
	}
	p.result.Words = append(p.result.Words, Word{Field: subject.field, Text: word, Bare: true})
	return asText
}

func equality(subject, other *node) *node {
	switch {
	case other.op == literalOp && other.value == nil:
		return combine(missingOp, subject)
	case subject.op == nameOp && subject.field == names.Tags:
		return combine(hasOp, subject, other)
	case subject.op == nameOp && other.typedDigits >= copiedDigits && other.typedDigits < 12:
		shown := paramDigits
		if subject.field.Source == names.Metric {
			shown = metricDigits
		}
		return combine(roughOp, subject, other, literal(int64(max(shown, other.typedDigits))))
	}
	return combine("=", subject, other)
}

// memberOf reads a list in either kind of brackets, or something whose value is a list.
func (p *parser) memberOf(subject *node) *node {
	item := func() *node { return p.nested(func() *node { return p.equalTo(subject) }) }
	switch {
	case p.accept("("):
		return p.limited(join(orOp, p.items(")", item)))
	case p.accept("["):
		return p.limited(join(orOp, p.items("]", item)))
	}
	return combine(hasOp, p.sum(), subject)
}
