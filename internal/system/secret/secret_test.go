package secret

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for name := range strings.FieldsSeq("HF_TOKEN WANDB_API_KEY AWS_SECRET_ACCESS_KEY PGPASSWORD DB_PASS GITHUB_PAT hfToken " +
		"SECRET_KEY_BASE") {
		if !IsName(name) {
			t.Errorf("%s is a secret", name)
		}
	}
	for name := range strings.FieldsSeq("TOKENIZERS_PARALLELISM MAX_TOKENS PWD OLDPWD PATH SSH_AUTH_SOCK KEYBOARD HF_TOKEN_PATH BYPASS") {
		if IsName(name) {
			t.Errorf("%s is no secret", name)
		}
	}
}

func TestTexts(t *testing.T) {
	for text, want := range map[string]bool{
		"export HF_TOKEN=FAKE_ENV":                              true,
		`wandb.login(key="0123456789abcdef")`:                   true,
		`os.environ["OPENAI_API_KEY"] = "Abc123456"`:            true,
		"password: hunter22":                                    true,
		`url = "postgres://me:pw123@host/db"`:                   true,
		"add_argument(\n'--api-key',\ndefault='Zq7abc0123456')": true,
		`token = os.environ["HF_TOKEN"]`:                        false,
		"api_key = args.api_key":                                false,
		`pad_token = "<pad>"`:                                   false,
		"max_tokens: 512":                                       false,
		"sorted(rows, key=len)":                                 false,
		"for key, value in pairs:":                              false,
	} {
		if IsIn([]byte(text)) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestASecretIsHiddenWhereverAStreamIsCut(t *testing.T) {
	const text = "a swordfish, a sword"
	for cut := range len(text) {
		var out strings.Builder
		w := Writer{Masker: Of([]string{"A_TOKEN=swordfish"}), To: &out}
		_, _ = w.Write([]byte(text[:cut]))
		_, _ = w.Write([]byte(text[cut:]))
		if w.Flush(); out.String() != "a ***, a sword" {
			t.Errorf("cut at %d: %q", cut, &out)
		}
	}
}

func TestALineThatMarksItsOwnSecretLosesIt(t *testing.T) {
	for text, want := range map[string]string{
		"+ export WANDB_API_KEY=Zq7abc01":                          "+ export WANDB_API_KEY=***",
		"401 for https://host/v1?api_key=Zq7abc01&a=1":             "401 for https://host/v1?api_key=***&a=1",
		"Namespace(t='hf_AbCdEfGhIjKlMnOpQrStUvWxYz01234567')":     "Namespace(t='***')",
		"postgresql://me:Zq7abc01@db/x":                            "postgresql://me:***@db/x",
		"FORWARD_PASS: 12.345ms/iter, api_key: Missing":            "FORWARD_PASS: 12.345ms/iter, api_key: Missing",
		`CACHE_KEY = "resnet50_cifar10"`:                           `CACHE_KEY = "resnet50_cifar10"`,
		"tokens/s: 1234567, eos_token=<|end|>, password: required": "tokens/s: 1234567, eos_token=<|end|>, password: required",
	} {
		if got := (Masker{}).Mask(text); got != want {
			t.Errorf("%s gives %s", text, got)
		}
	}
}
