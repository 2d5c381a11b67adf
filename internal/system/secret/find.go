package secret

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
)

// The parts of a name with its value, in a spec, a file of settings, a command or a log.
const (
	// of a list in YAML
	nextItem = `\s*\n\s*-[ \t]+`
	// only a flag needs no colon or equals sign
	flagName = `(?P<flag>-[\w.-]+)["']?(?:,?[ \t]+|` + nextItem + `)`
	// a variable with a default, in a shell or in Hydra
	defaultedName = `\$\{(?:oc\.env:)?(?P<variable>\w+)(?::?-|,[ \t]*)`
	// its value may be the first of a list
	plainName   = `(?P<plain>[\w.-]+)["']?[ \t]*[:=](?:` + nextItem + `|[ \t]*\[?)`
	quotedValue = `["'](?P<quoted>[^\s"'{}$<][^\s"'{}]{5,})["']`
	bareValue   = `["']?(?P<bare>[^\s"',;{}\[\]$<>()&]{6,})`
	// a user's name and a password, as in auth=("me", "…") or login("me", "…")
	login = `(?i:auth|credentials|creds|login)["']?[ \t]*[:=]?[ \t]*[(\[]\s*["'][^"'\n]+["']\s*,\s*["']([^\s"'{}$<]{6,})["']\s*[)\]]`
)

var (
	named = regexp.MustCompile(`(?:` + flagName + `|` + defaultedName + `|` + plainName + `)(?:` + quotedValue + `|` + bareValue + `)`)

	// issued matches the whole of a key whose issuer gives it a form of its own, and a password in an address.
	issued = regexp.MustCompile(`\b((?:AKIA|ASIA)[A-Z0-9]{16}|(?:hf|gh[pousr]|github_pat|wandb_v1)_[A-Za-z0-9]{30,}\w*|` +
		`(?:sk|glpat|xox[abpr])-[\w-]*[A-Za-z0-9]{20}[\w-]*|AIza[\w-]{35})|hooks\.slack\.com/services/([\w/]{6,})|` +
		`://[^/\s:@]+:([^/\s@{$]{6,})@|\bBearer ([\w.-]{12,})|\bwandb login (?:-\S+ )*([\w-]{20,})|` + login)

	opensList     = regexp.MustCompile(`[\[\n]`)
	laterItem     = regexp.MustCompile(`^["']?(?:,\s*|` + nextItem + `)` + bareValue)
	password      = regexp.MustCompile(`(?i)passw(or)?d$`)
	sureEnding    = regexp.MustCompile(`(?i)([_.-]secret|(api|wandb|openai|anthropic|hf|huggingface|comet|neptune).?key)$`)
	likelyEnding  = regexp.MustCompile(`(?i)(token|secret|(access|secret|private).?key)$`)
	ofVocabulary  = regexp.MustCompile(`(?i)(pad|eos|bos|unk|sep|cls|mask|start|end|stop|special).?token$`)
	ofLookup      = regexp.MustCompile(`(?i)(cache|hash|sort|group|primary|public|run|data|dataset|config|model|checkpoint|ckpt).?key$`)
	alphanumerics = regexp.MustCompile(`[A-Za-z0-9]+`)
	lowerWords    = regexp.MustCompile(`^[a-z_-]+$`)
)

// Find returns the secrets that a spec or a command spells out. Unlike [IsIn] it must be sure, since what it finds is hidden
// wherever it stands.
func Find(text string) []string { return find(text, isSure) }

func find(text string, isSecret func(name, v string) bool) (secrets []string) {
	for _, match := range issued.FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, strings.Join(match[1:], ""))
	}
	for rest := text; ; {
		at := named.FindStringSubmatchIndex(rest)
		if at == nil {
			break
		}
		name := string(named.ExpandString(nil, "$flag$variable$plain", rest, at))
		v := string(named.ExpandString(nil, "$quoted$bare", rest, at))
		start := strings.LastIndex(rest[:at[1]], v)
		values := []string{v}
		if name[0] != '-' && opensList.MatchString(rest[at[0]:start]) && IsName(name) {
			values = append(values, laterItems(rest[start+len(v):])...)
		}
		secrets = append(secrets, slices.DeleteFunc(values, func(v string) bool { return !isSecret(name, v) })...)
		rest = rest[start:] // the value may itself be a name with a value
	}
	secrets = slices.DeleteFunc(secrets, anySeal.MatchString)
	slices.SortFunc(secrets, longestFirst)
	return slices.Compact(secrets)
}

// laterItems returns the values of a list, given what follows its first.
func laterItems(rest string) (values []string) {
	for at := laterItem.FindStringSubmatchIndex(rest); at != nil; at = laterItem.FindStringSubmatchIndex(rest) {
		values = append(values, rest[at[2]:at[3]])
		rest = rest[at[1]:]
	}
	return values
}

// hints holds a piece of each name and form that Find knows, in lower case. They spare most lines the search.
var hints = []string{
	"key", "token", "secret", "pass", "auth", "credential", "creds", "login", "pat=", "_pw", "dsn", "hook", "connection_string",
	"@", "bearer", "akia", "asia", "aiza", "hf_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat", "wandb", "sk-", "glpat", "xox",
}

// maskSpeltOut hides the secrets that the lines of a text show by their name or their form.
func maskSpeltOut(text string) string {
	var secrets []string
	for line := range strings.Lines(text) {
		lower := strings.ToLower(line)
		if len(line) > shortest && slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			secrets = append(secrets, find(line, isCertain)...)
		}
	}
	slices.SortFunc(secrets, longestFirst)
	for _, found := range slices.Compact(secrets) {
		text = strings.ReplaceAll(text, found, Hidden)
	}
	return text
}

// isCertain is isSure for logs and source code, where names and values meet by chance. The value must also look drawn at random.
func isCertain(name, v string) bool {
	shortestRun := 16
	if isTelling(name) {
		shortestRun = 8
	}
	return isSure(name, v) && looksDrawn(v, shortestRun)
}

// looksDrawn reports whether a value has an unbroken run of so many letters and digits, with some of each.
func looksDrawn(v string, shortestRun int) bool {
	return slices.ContainsFunc(alphanumerics.FindAllString(v, -1), func(run string) bool {
		return len(run) >= shortestRun && strings.ContainsAny(run, "0123456789") && strings.ContainsFunc(run, unicode.IsLetter)
	})
}

// isTelling reports whether a name is used for nothing but a secret.
func isTelling(name string) bool { return password.MatchString(name) || sureEnding.MatchString(name) }

// isSure tells a secret from a setting such as sort_key=length or eos_token=endoftext.
func isSure(name, v string) bool {
	if _, err := strconv.ParseFloat(v, 64); err == nil || strings.ContainsAny(v[:1], "/.~-*") || strings.HasSuffix(v, ":") {
		return false
	}
	const randomLength = 12
	looksRandom := len(v) >= randomLength && strings.ContainsAny(v, "0123456789")
	isVariable := name == strings.ToUpper(name) && IsName(name)
	const keyLength = 24
	if looksDrawn(v, keyLength) && IsName(name) && !ofLookup.MatchString(name) {
		return true
	}
	return password.MatchString(name) || sureEnding.MatchString(name) && !lowerWords.MatchString(v) ||
		looksRandom && (isVariable || likelyEnding.MatchString(name)) && !ofVocabulary.MatchString(name)
}

// learnt holds the secrets that runs have read from files, which every masker hides.
var learnt atomic.Pointer[[]string]

// Learn has every masker hide the secrets of a file's text from now on.
func Learn(text string, isSource bool) {
	isSecret := isSure
	if isSource {
		isSecret = isCertain
	}
	learn(find(text, isSecret))
}

// LearnAlone is Learn for a file that is named for a secret, and may hold nothing else, as token.txt does.
func LearnAlone(text string) {
	word := strings.TrimSpace(text)
	_, notNumber := strconv.ParseFloat(word, 64)
	if len(word) >= shortest && notNumber != nil && !strings.ContainsAny(word, " \t\n<[") && len(Find(word)) == 0 {
		learn([]string{word})
	}
}

func learn(found []string) {
	found = slices.DeleteFunc(found, lowerWords.MatchString) // a plain word would be hidden where it is no secret too
	for len(found) > 0 {
		old := learnt.Load()
		all := Masker{found}.all()
		slices.SortFunc(all, longestFirst)
		if learnt.CompareAndSwap(old, new(slices.Compact(all))) {
			return
		}
	}
}

// all returns the masker's own values, and those that were learnt.
func (m Masker) all() []string {
	if more := learnt.Load(); more != nil {
		return slices.Concat(m.values, *more)
	}
	return m.values
}
