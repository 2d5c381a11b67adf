package secret

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/system/atomicfile"
)

// sealPrefix starts what is stored in place of a secret.
const sealPrefix = "secret-"

var (
	sealed  = regexp.MustCompile(`^` + sealPrefix + `[0-9a-f]{16}$`)
	anySeal = regexp.MustCompile(sealPrefix + `[0-9a-f]{16}`)
	seals   sync.Map // by text
)

// Seal returns what stands for a secret in a database. It changes with the secret, and is slow to compute, against guessing.
func Seal(text string) string {
	if known, found := seals.Load(text); found {
		return known.(string)
	}
	key, _ := pbkdf2.Key(sha256.New, text, []byte("sweep"), 50_000, 8) // it fails only for a length that is out of range
	seals.Store(text, sealPrefix+hex.EncodeToString(key))
	return sealPrefix + hex.EncodeToString(key)
}

// In returns the secrets among some variables.
func In(env map[string]string) map[string]string {
	secrets := maps.Clone(env)
	maps.DeleteFunc(secrets, func(name, text string) bool {
		return sealed.MatchString(text) || Of([]string{name + "=" + text}).values == nil
	})
	return secrets
}

// SealAll returns some variables with a seal in place of each secret.
func SealAll(env map[string]string) map[string]string {
	secrets := In(env)
	if len(secrets) == 0 {
		return env
	}
	env = maps.Clone(env)
	for name, text := range secrets {
		env[name] = Seal(text)
	}
	return env
}

// SealSpec returns the text of a spec with a seal in place of each secret among its variables.
func SealSpec(text string, env map[string]string) string {
	for name, v := range In(env) {
		entry := regexp.MustCompile(`(\b` + regexp.QuoteMeta(name) + `["']?\s*:\s*(?:&\S+\s+)?["']?)` + regexp.QuoteMeta(v))
		if entry.MatchString(text) {
			text = entry.ReplaceAllString(text, "${1}"+Seal(v))
			continue
		}
		// It is written as an alias, with escapes, or on several lines.
		for _, form := range Of([]string{name + "=" + v}).values {
			text = strings.ReplaceAll(text, form, Seal(v))
		}
	}
	return text
}

// A Vault is a folder that only its owner can enter, with a file for each secret of a spec.
type Vault string

// VaultIn returns the one among a database's run folders.
func VaultIn(runsDir string) Vault { return Vault(filepath.Join(runsDir, ".secrets")) }

// Keep stores the secrets among some variables.
func (v Vault) Keep(env map[string]string) error {
	for _, text := range In(env) {
		if err := os.MkdirAll(string(v), 0o700); err != nil {
			return err
		}
		err := atomicfile.Write(filepath.Join(string(v), Seal(text)), 0o600, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Unseal returns some variables with their secrets. One that the vault lacks comes from this process's environment.
func (v Vault) Unseal(env map[string]string) (map[string]string, error) {
	env = maps.Clone(env)
	for name, seal := range env {
		if !sealed.MatchString(seal) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(string(v), seal))
		if env[name] = string(text); err != nil {
			env[name] = os.Getenv(name)
		}
		if env[name] == "" {
			return nil, fmt.Errorf(
				"the spec's %s is a secret, which no database holds; set that variable here, or plan the spec again",
				name,
			)
		}
	}
	return env, nil
}

// Prune deletes the secrets that are no longer used.
func (v Vault) Prune(used func(seal string) bool) (err error) {
	entries, _ := os.ReadDir(string(v)) // most databases have none
	for _, entry := range entries {
		if !used(entry.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(string(v), entry.Name())))
		}
	}
	return err
}

// SealWords puts a seal in place of each of this process's secrets in some words, where a shell has written it out,
// and of each that the words themselves mark. It returns the secrets too, by their variables.
// A short value of a variable may be there by chance, and stays.
func SealWords(words []string) (sealedWords []string, secrets map[string]string) {
	const surelyMeant = 12
	sealedWords = slices.Clone(words)
	secrets = map[string]string{}
	for _, variable := range os.Environ() {
		name, text, _ := strings.Cut(variable, "=")
		for i, word := range sealedWords {
			if len(text) >= surelyMeant && strings.Contains(word, text) && IsName(name) {
				sealedWords[i] = strings.ReplaceAll(word, text, Seal(text))
				secrets[name] = text
			}
		}
	}
	for _, text := range Find(strings.Join(sealedWords, " ")) {
		for i, word := range sealedWords {
			sealedWords[i] = strings.ReplaceAll(word, text, Seal(text))
		}
		secrets[nameless(text)] = text
	}
	return sealedWords, secrets
}

// SealText puts a seal in place of each secret that a spec spells out, but for those of its variables. It returns the secrets too.
func SealText(text string, env map[string]string) (sealedText string, secrets map[string]string) {
	secrets = map[string]string{}
	ofVariables := strings.Join(slices.Collect(maps.Values(In(env))), "\n")
	for _, found := range Find(text) {
		if !strings.Contains(ofVariables, found) {
			text = strings.ReplaceAll(text, found, Seal(found))
			secrets[nameless(found)] = found
		}
	}
	return text, secrets
}

// nameless returns a variable for a secret that has none.
func nameless(text string) string { return Seal(text) + "_SECRET" }

// UnsealText returns a text with the secrets that SealWords took out. It adds them to some variables, under secret names.
func (v Vault) UnsealText(text string, variables *[]string) string {
	if !strings.Contains(text, sealPrefix) {
		return text
	}
	return anySeal.ReplaceAllStringFunc(text, func(seal string) string {
		stored, err := os.ReadFile(filepath.Join(string(v), seal))
		found := string(stored)
		for _, variable := range os.Environ() {
			if name, own, _ := strings.Cut(variable, "="); err != nil && IsName(name) && Seal(own) == seal {
				found = own
			}
		}
		*variables = append(*variables, "SECRET="+found)
		return cmp.Or(found, seal)
	})
}
