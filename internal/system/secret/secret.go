// Package secret recognises keys, tokens and passwords, and hides them.
package secret

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// secretName matches a name whose last word marks it, such as WANDB_API_KEY, hfToken or db.password, or that has a sure word anywhere.
// So TOKENIZERS_PARALLELISM, MAX_TOKENS and SSH_KEY_FILE are no secrets.
var secretName = regexp.MustCompile(`(?i)(token|secret|password|passwd|passphrase|credentials?|` +
	`(api|access|secret|private|license|auth|account|master|signing|encryption)[_.-]?key)([_.-]?(id|base|\d+))?$|` +
	`(^|[_.-])(key|pass|pat|auth|pw|dsn|webhook|webhook_url|connection_string)$|._pwd$|(^|_)(secret|password)_`)

// IsName reports whether the name of a variable marks its value as a secret.
func IsName(name string) bool { return secretName.MatchString(name) }

var fileName = regexp.MustCompile(`(?i)^\.?env(\.|$)|^\.netrc$|^id_[a-z0-9]+$|\.(env|pem|key|p12|pfx)$|` +
	`(^|[._-])(secrets?|credentials?|creds|passwords?|api[_-]?keys?|service[_-]?account|kaggle\.json)([._-]|$)|` +
	`(^|[._-])(token|key)(\.txt)?$`)

// IsFileName reports whether a file's name says that it holds secrets.
func IsFileName(name string) bool { return fileName.MatchString(name) }

var (
	// knownForm matches the keys whose issuers give them a form of their own, and a password in an address.
	knownForm = regexp.MustCompile(`PRIVATE KEY-----|\b(AKIA|ASIA)[A-Z0-9]{16}\b|\b(hf|gh[pousr]|github_pat|wandb_v1)_\w{20,}|` +
		`\b(sk|glpat|xox[abpr])-[\w-]{20,}|\bAIza[\w-]{35}|\beyJ[\w-]{10,}\.eyJ|://[^/\s:@]+:[^/\s@{$]{3,}@|\bBearer [\w.-]{12,}|` +
		`hooks\.slack\.com/services/\w|` + login)

	// assignment matches a name that is given a literal, in most languages and formats.
	assignment = regexp.MustCompile(`(?m)([\w.-]+)["']?\]?[ \t]*(?::[ \t]*str[ \t]*=|[:=,]|<-|[ \t])[ \t]*` +
		`(?:["']([^"'\n]+)["']|([^\s"'(){}\[\]$<>,;]+)[ \t]*(?:$|[#;\r]))`)
	// optionDefault matches a random word as the default of an option with a secret's name, which may stand some lines above.
	optionDefault = regexp.MustCompile(`(?is)(api.?key|token|secret|password)["'].{0,120}?default\s*=\s*["'][\w-]*\d[\w-]{8,}`)

	plainWord = regexp.MustCompile(`^([a-z_./]*|[\d.e-]{1,7}|True|False|None)$`)
	surely    = regexp.MustCompile(`(?i)passw|secret|api.?key`)
)

// IsIn reports whether a text holds a secret: one of a known form, one of this process's, or a literal under a secret's name.
func IsIn(text []byte) bool {
	if knownForm.Match(text) || optionDefault.Match(text) || Of(os.Environ()).Mask(string(text)) != string(text) {
		return true
	}
	for line := range bytes.Lines(text) {
		if assignsSecret(line) {
			return true
		}
	}
	return false
}

func assignsSecret(line []byte) bool {
	for len(line) > 0 {
		at := assignment.FindSubmatchIndex(line)
		if at == nil {
			return false
		}
		name := string(line[at[2]:at[3]])
		literal := string(line[max(at[4], at[6]):max(at[5], at[7])])
		assigned := bytes.ContainsAny(line[at[3]:max(at[4], at[6])], ":=<") || name[0] == '-' || name == strings.ToUpper(name)
		isCode := at[4] < 0 && strings.ContainsAny(literal, "._") && literal == strings.ToLower(literal)
		isPlaceholder := strings.ContainsAny(literal[:1], "<[${%")
		if assigned && !isPlaceholder && IsName(name) &&
			(!plainWord.MatchString(literal) || surely.MatchString(name) && !isCode && len(literal) > 5) {
			return true
		}
		line = line[at[3]:]
	}
	return false
}

// shortest is the length below which a value is not hidden, since it would turn up in ordinary text.
const shortest = 6

// Hidden stands in place of a secret.
const Hidden = "***"

// A Masker hides the values of some variables. Even the zero value hides the secrets that a text itself marks.
type Masker struct{ values []string }

// Of returns a masker for the secrets among some variables, which are written NAME=value.
func Of(variables ...[]string) (m Masker) {
	for _, variable := range slices.Concat(variables...) {
		name, text, _ := strings.Cut(variable, "=")
		if len(text) < shortest {
			continue
		}
		if _, after, isAddress := strings.Cut(text, "://"); isAddress && strings.Contains(after, "@") {
			if address, err := url.Parse(text); err == nil {
				password, _ := address.User.Password()
				m.add(password)
			}
		}
		if isNameCached(name) {
			m.add(text)
		}
	}
	slices.SortFunc(m.values, longestFirst)
	m.values = slices.Compact(m.values)
	return m
}

// longestFirst orders secrets so that one is hidden whole, though it holds another.
func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }

var verdicts sync.Map // by name, since each run asks for all its variables

func isNameCached(name string) bool {
	verdict, known := verdicts.Load(name)
	if !known {
		verdict = IsName(name)
		verdicts.Store(name, verdict)
	}
	return verdict.(bool)
}

// add takes each line of a value, and the forms that it has in an address, in JSON, or in Python's repr.
func (m *Masker) add(text string) {
	quoted := strconv.Quote(text)
	repr := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text)
	for _, form := range append(strings.Split(text, "\n"), url.QueryEscape(text), quoted[1:len(quoted)-1], repr) {
		if form = strings.TrimSpace(form); len(form) >= shortest {
			m.values = append(m.values, form)
		}
	}
}

// Mask returns a text without the secrets.
func (m Masker) Mask(text string) string {
	for _, v := range m.all() {
		text = strings.ReplaceAll(text, v, Hidden)
	}
	return maskSpeltOut(text)
}

// Unfinished returns the length of the longest end of a text that may be the start of a secret.
func (m Masker) Unfinished(text string) (longest int) {
	for _, v := range m.all() {
		for size := min(len(v)-1, len(text)); size > longest; size-- {
			if strings.HasSuffix(text, v[:size]) {
				longest = size
			}
		}
	}
	return longest
}
