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
		"train.py --wandb-key 0123456789abcdef0123":                          "0123456789abcdef0123",
		"openai_key: Zq7abc01Zq7abc01":                                       "Zq7abc01Zq7abc01",
		`get(url, auth=HTTPBasicAuth("me", "hunter22"))`:                     "hunter22",
		`AUTH = ("me", "hunter22")`:                                          "hunter22",
		"{cache_key: 0123456789abcdef0123, label_key: resnet50_cifar10}":     "",
		"{wandb_key: [Zq7abc01, 'Zq7abc02'], lr: [0.1]}":                     "Zq7abc01 Zq7abc02",
		"api_key:\n  - Zq7abc01\n  - Zq7abc02\nmodel:\n  - resnet50":         "Zq7abc01 Zq7abc02",
		"lab_key: 0123456789abcdef01234567":                                  "0123456789abcdef01234567",
		"feature_key: [resnet50layer4pooled, vit16]":                         "",
		"password: swordfish":                                                "swordfish",
		"grid: {api_key: [Zq7abc01]}":                                        "Zq7abc01",
		"- --api-key\n  - Zq7abc01\n  - --lr":                                "Zq7abc01",
		"api_key:\n  - Zq7abc01":                                             "Zq7abc01",
		"export A=${WANDB_API_KEY:-Zq7abc01}":                                "Zq7abc01",
		"a: ${oc.env:API_KEY,Zq7abc01}":                                      "Zq7abc01",
		`DB_PASSWORD="Tr0ub&dor(3)x"`:                                        "Tr0ub&dor(3)x",
		"wandb login --relogin 0123456789abcdef0123":                         "0123456789abcdef0123",
		`password: "${DB_PASSWORD}"`:                                         "",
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
