package program

import (
	"regexp"
	"regexp/syntax"
	"sync"
)

var (
	notFiniteWord = regexp.MustCompile(`(?i:-?\b(?:nan|inf)\b)`)
	widened       sync.Map // by the text of a pattern
)

// widen returns a pattern whose metrics also match nan and inf.
func widen(pattern *regexp.Regexp) *regexp.Regexp {
	if known, found := widened.Load(pattern.String()); found {
		return known.(*regexp.Regexp)
	}
	// Both have been compiled already, so they parse.
	tree, _ := syntax.Parse(pattern.String(), syntax.Perl)
	word, _ := syntax.Parse(notFiniteWord.String(), syntax.Perl)
	var visit func(node *syntax.Regexp)
	visit = func(node *syntax.Regexp) {
		for _, part := range node.Sub {
			visit(part)
		}
		if node.Op == syntax.OpCapture && node.Name != "" && node.Name != "step" {
			node.Sub = []*syntax.Regexp{{Op: syntax.OpAlternate, Sub: []*syntax.Regexp{node.Sub[0], word}}}
		}
	}
	visit(tree)
	wide, err := regexp.Compile(tree.String())
	if err != nil {
		return pattern // it was as large as a pattern can be
	}
	widened.Store(pattern.String(), wide)
	return wide
}

// find matches a pattern. Where that expects digits and a line has nan or inf, it is read all the same,
// since a run that diverged would else keep its last finite value.
func find(pattern *regexp.Regexp, line []byte) [][]byte {
	if groups := pattern.FindSubmatch(line); groups != nil || !notFiniteWord.Match(line) {
		return groups
	}
	return widen(pattern).FindSubmatch(line)
}
