package figure

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"
)

// asDrawn returns a text's letters from left to right, for the formats that leave that to us.
func asDrawn(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Hebrew, unicode.Arabic) }) {
		return text
	}
	var paragraph bidi.Paragraph
	_, _ = paragraph.SetString(joinArabic(text)) // the text is valid UTF-8
	order, err := paragraph.Order()
	if err != nil {
		return text
	}
	// Runs come in the order of reading. Numbers and spaces between two that go from the right belong with them.
	var runs []string
	turnedFrom := -1
	for i := range order.NumRuns() {
		run := order.Run(i)
		switch {
		case run.Direction() == bidi.RightToLeft:
			if turnedFrom < 0 {
				turnedFrom = len(runs)
			}
			runs = slices.Insert(runs, turnedFrom, bidi.ReverseString(run.String()))
		case turnedFrom >= 0 && (!strings.ContainsFunc(run.String(), unicode.IsLetter) || !paragraph.IsLeftToRight()):
			runs = slices.Insert(runs, turnedFrom, run.String())
		default:
			runs = append(runs, run.String())
			turnedFrom = -1
		}
	}
	return strings.Join(runs, "")
}

// arabicForms gives each letter's isolated and final form, and if it joins on both sides its initial and medial one.
var arabicForms = sync.OnceValue(func() map[rune][]rune {
	forms := map[rune][]rune{}
	for form := rune(0xFE80); form <= 0xFEF4; form++ {
		letter, _ := utf8.DecodeRuneInString(norm.NFKC.String(string(form)))
		forms[letter] = append(forms[letter], form)
	}
	return forms
})

func joinArabic(text string) string {
	letters := []rune(text)
	joined := slices.Clone(letters)
	for i, letter := range letters {
		forms, form := arabicForms()[letter], 0
		if i > 0 && len(arabicForms()[letters[i-1]]) == 4 && len(forms) > 1 {
			form++
		}
		if i+1 < len(letters) && len(arabicForms()[letters[i+1]]) > 1 && len(forms) == 4 {
			form += 2
		}
		if forms != nil {
			joined[i] = forms[form]
		}
	}
	return string(joined)
}
