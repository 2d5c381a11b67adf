package secret

import (
	"strings"
	"testing"
)

func TestOnlySureSecretsAreFound(t *testing.T) {
	for text, want := range map[string]string{
		"train.py --api-key Zq7abc01 --lr 0.1":                               "Zq7abc01",
		`[t.py, "--hf_token=abcdef0123456789"]`:                              "abcdef0123456789",
		"url: postgres://me:hunter22@db/x":                                   "hunter22",
		"password: swordfish":                                                "swordfish",
		"# The secret: momentum matters":                                     "",
		"{secret: ternary, sort_key: length, api_key: '{key}'}":              "",
		"pad_token: reserved_special_token_0":                                "",
		"[hf_AutoModelForCausalLM, sk-learn-random-forest-baseline-depth-9]": "",
	} {
		if got := strings.Join(Find(text), " "); got != want {
			t.Errorf("%s gives %q", text, got)
		}
	}
}
