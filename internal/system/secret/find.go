package secret

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

var (
	// named matches a name and its value, in a spec, a file of settings or a command. Only a flag needs no colon or equals sign.
	named = regexp.MustCompile(`(?:(-[\w.-]+)["']?,?[ \t]+|([\w.-]+)["']?[ \t]*[:=][ \t]*)["']?([^\s"',;{}\[\]$<>()&]{6,})`)

	// issued matches the whole of a key whose issuer gives it a form of its own, and a password in an address.
	issued = regexp.MustCompile(`\b((?:AKIA|ASIA)[A-Z0-9]{16}|(?:hf|gh[pousr]|github_pat|wandb_v1)_[A-Za-z0-9]{30,}\w*|` +
		`(?:sk|glpat|xox[abpr])-[\w-]*[A-Za-z0-9]{20}[\w-]*|AIza[\w-]{35})|hooks\.slack\.com/services/([\w/]{6,})|` +
		`://[^/\s:@]+:([^/\s@{$]{6,})@|\bBearer ([\w.-]{12,})`)

	password     = regexp.MustCompile(`(?i)passw(or)?d$`)
	sureEnding   = regexp.MustCompile(`(?i)([_.-]secret|api.?key)$`)
	likelyEnding = regexp.MustCompile(`(?i)(token|secret|(access|secret|private).?key)$`)
	ofVocabulary = regexp.MustCompile(`(?i)(pad|eos|bos|unk|sep|cls|mask|start|end|stop|special).?token$`)
	lowerWords   = regexp.MustCompile(`^[a-z_-]+$`)
)

// Find returns the secrets that a text spells out. Unlike [IsIn] it must be sure, since what it finds is hidden wherever it stands.
func Find(text string) (secrets []string) {
	for _, match := range issued.FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, strings.Join(match[1:], ""))
	}
	for rest := text; ; {
		at := named.FindStringSubmatchIndex(rest)
		if at == nil {
			break
		}
		name := rest[max(at[2], at[4]):max(at[3], at[5])]
		if v := rest[at[6]:at[7]]; isSure(name, v) {
			secrets = append(secrets, v)
		}
		rest = rest[at[6]:] // the value may itself be a name with a value
	}
	secrets = slices.DeleteFunc(secrets, anySeal.MatchString)
	slices.SortFunc(secrets, longestFirst)
	return slices.Compact(secrets)
}

// isSure tells a secret from a setting such as sort_key=length or eos_token=endoftext.
func isSure(name, v string) bool {
	if _, err := strconv.ParseFloat(v, 64); err == nil || strings.ContainsAny(v[:1], "/.~-*") || strings.HasSuffix(v, ":") {
		return false
	}
	const randomLength = 12
	looksRandom := len(v) >= randomLength && strings.ContainsAny(v, "0123456789")
	isVariable := name == strings.ToUpper(name) && IsName(name)
	return password.MatchString(name) || sureEnding.MatchString(name) && !lowerWords.MatchString(v) ||
		looksRandom && (isVariable || likelyEnding.MatchString(name)) && !ofVocabulary.MatchString(name)
}

// HideNamed hides the parameters whose names mark them as secrets.
func HideNamed(params map[string]any) {
	for name, v := range params {
		if text, isText := v.(string); isText && len(text) >= shortest && isNameCached(name) && isSure(name, text) {
			params[name] = Hidden
		}
	}
}

// learnt holds the secrets that runs have read from files, which every masker hides.
var learnt atomic.Pointer[[]string]

// Learn has every masker hide the secrets of a file's text from now on.
func Learn(text string) {
	// A plain word would be hidden where it is no secret too.
	for found := slices.DeleteFunc(Find(text), lowerWords.MatchString); len(found) > 0; {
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
