package spec

import "testing"

func TestValidJSONAndYAMLAreRead(t *testing.T) {
	for text, want := range map[string]string{
		`"a\/b \ud83d\ude00 \\/"`: `a/b 😀 \/`,
		"%YAML 1.2\n---\nword\n":  "word",
	} {
		root, err := parseYAML(text, place{})
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got, err := root.text("it"); err != nil || got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
