package suggest

import "testing"

func TestHints(t *testing.T) {
	for wrong, want := range map[string]string{
		"gama": `; did you mean "gamma"?`, "nosie": `; did you mean "noise"?`, "zzzzzz": "; the choices are gamma, noise, n",
	} {
		if got := Hint(wrong, []string{"gamma", "noise", "n"}); got != want {
			t.Errorf("%s gives %q", wrong, got)
		}
	}
}
