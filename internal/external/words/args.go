package words

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// spell writes one value as a word. A number keeps the spelling that it was written in, where that may matter.
func (f *Filler) spell(name string, v any) string {
	f.use(name)
	if x, _ := value.Float(v); math.IsInf(x, 0) {
		return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(x, 'g', -1, 64)), "+")
	}
	if text, isText := v.(string); isText {
		return text
	}
	canonical := value.JSON(v)
	return cmp.Or(f.Spellings[name+"="+canonical], canonical)
}

func (f *Filler) spread(name string, v any) (items []string) {
	list, isList := v.([]any)
	if !isList && v != nil && v != "" {
		list = []any{v}
	}
	for _, item := range list {
		items = append(items, f.spell(name, item))
	}
	return items
}

// args writes every parameter in the filler's style, but for those whose names start with an underscore.
func (f *Filler) args() (words []string) {
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		switch v := f.Params[name]; {
		case strings.HasPrefix(name, "_"), slices.Contains(f.Inherited, name), f.Params[run.AfterID] != nil &&
			strings.HasPrefix(name, run.AfterPrefix):
			continue
		case f.Style == "hydra" || f.Style == "pairs":
			words = append(words, name+"="+f.override(name, v))
		default:
			words = append(words, f.option(name, v)...)
		}
		f.use(name)
	}
	// Hydra names its folder by the second, so runs that start together would share it.
	if f.Style == "hydra" && f.Params[hydraFolder] == nil && !f.namesFolder {
		words = append(words, hydraFolder+"="+f.override("", f.Run["run_dir"]))
	}
	return words
}

// option writes a parameter for argparse, which takes a word such as -1e-05 for an option.
func (f *Filler) option(name string, v any) []string {
	flag := "--" + name
	list, isList := v.([]any)
	switch {
	case isList && len(list) == 1 && strings.HasPrefix(f.spell(name, list[0]), "-"):
		return []string{flag + "=" + f.spell(name, list[0])}
	case isList:
		words := []string{flag}
		for _, item := range list {
			words = append(words, f.item(name, item))
		}
		return words
	case v == nil:
		return nil
	case v == false, v == true:
		return Truth(name, v == true, f.Truth[name])
	case strings.HasPrefix(f.spell(name, v), "-"):
		return []string{flag + "=" + f.spell(name, v)}
	}
	return []string{flag, f.spell(name, v)}
}

var (
	hydraWord    = regexp.MustCompile(`^[A-Za-z_/][\w./-]*$`)
	hydraKeyword = regexp.MustCompile(`(?i)^(true|false|null|inf|nan)$`)
	// Hydra takes backslashes for escapes only before a quote, an interpolation, or the end.
	hydraQuote         = regexp.MustCompile(`(\\*)('|$)`)
	hydraInterpolation = regexp.MustCompile(`(\\*)\$\{`)
)

// override writes a value in the grammar of Hydra's command line.
func (f *Filler) override(name string, v any) string {
	var items []string
	switch v := v.(type) {
	case string:
		if hydraWord.MatchString(v) && !hydraKeyword.MatchString(v) || v == "nan" { // that is how a spec's .nan is held
			return v
		}
		v = hydraInterpolation.ReplaceAllString(v, `$1$1\$${`)
		return "'" + hydraQuote.ReplaceAllStringFunc(v, func(match string) string {
			slashes, isQuote := strings.CutSuffix(match, "'")
			if isQuote {
				return slashes + slashes + `\'`
			}
			return slashes + slashes
		}) + "'"
	case []any:
		for _, item := range v {
			items = append(items, f.override(name, item))
		}
		return "[" + strings.Join(items, ",") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			items = append(items, f.key(name, key)+":"+f.override(name, v[key]))
		}
		return "{" + strings.Join(items, ",") + "}"
	}
	return f.spell(name, v)
}

const hydraFolder = "hydra.run.dir"

// TruthForms returns the ways to pass a truth value, in the order in which they are tried.
// The empty text comes before "false", which Python's bool takes for true.
func TruthForms(truth bool) []string {
	if truth {
		return []string{"flag", "value"}
	}
	return []string{"negate", "empty", "value", "omit"}
}

// Truth writes a parameter in one of those forms. The form may also be the very word.
func Truth(name string, truth bool, form string) []string {
	switch {
	case form == "omit":
		return nil
	case strings.HasPrefix(form, "-"):
		return []string{form}
	case form == "empty":
		return []string{"--" + name + "="}
	case form == "value":
		return []string{"--" + name + "=" + strconv.FormatBool(truth)}
	case truth:
		return []string{"--" + name}
	}
	return []string{"--no-" + name}
}

// item writes one of several items of a list, so that argparse does not take it for an option.
func (f *Filler) item(name string, v any) string {
	word := f.spell(name, v)
	x, numeric := value.Float(v)
	switch {
	case !strings.HasPrefix(word, "-") || word == "-" || strings.Contains(word, " ") || plainNegative.MatchString(word):
		return word
	case numeric && math.IsInf(x, 0):
		return " " + word // Python's float skips the space
	case numeric:
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	f.Err = fmt.Errorf("the list %s has the item %s, which argparse would take for an option; "+
		"make the list one text, or have the program read its parameters from stdin", name, word)
	return word
}

var plainNegative = regexp.MustCompile(`^-\d*\.?\d+$`)

// key writes that of a dictionary for Hydra, which takes no quotes there.
func (f *Filler) key(name, key string) string {
	if !hydraKey.MatchString(key) {
		f.Err = fmt.Errorf("%s has the key %q, which Hydra's command line cannot hold", name, key)
	}
	return hydraSpecial.ReplaceAllString(key, `\$0`)
}

var (
	hydraKey     = regexp.MustCompile(`^[\w/+.$%*@?|\\()\[\]{}:=, \t-]+$`)
	hydraSpecial = regexp.MustCompile(`[\\()\[\]{}:=, \t]`)
)
