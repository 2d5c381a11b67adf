package figure

import "testing"

func TestLettersAreDrawnInTheirOwnDirection(t *testing.T) {
	for text, want := range map[string]string{
		"loss":                   "loss",
		"k = \u05d0\u05d1\u05d2": "k = \u05d2\u05d1\u05d0",
		"\u05d0\u05d1 12 \u05d2": "\u05d2 12 \u05d1\u05d0",
		"\u0628\u0627\u0628":     "\ufe8f\ufe8e\ufe91",
	} {
		if got := asDrawn(text); got != want {
			t.Errorf("%+q is drawn as %+q", text, got)
		}
	}
}
