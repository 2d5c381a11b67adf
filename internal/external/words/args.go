package words

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

// spell writes one value as a word. A number keeps the spelling that it was written in, where that may matter.
func (f *Filler) spell(name string, v any) string {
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
		case strings.HasPrefix(name, "_"):
		case f.Style == "hydra":
			words = append(words, name+"="+f.override(name, v))
		default:
			words = append(words, f.option(name, v)...)
		}
	}
	return words
}

// option writes a parameter for argparse, which takes a word such as -1e-05 for an option.
func (f *Filler) option(name string, v any) []string {
	flag := "--" + name
	list, isList := v.([]any)
	switch {
	case isList:
		words := []string{flag}
		for _, item := range list {
			word := f.spell(name, item)
			if x, _ := value.Float(item); x < 0 && strings.Contains(word, "e") {
				word = strconv.FormatFloat(x, 'f', -1, 64)
			}
			words = append(words, word)
		}
		return words
	case v == nil || v == false:
		return nil
	case v == true:
		return []string{flag}
	case strings.HasPrefix(f.spell(name, v), "-"):
		return []string{flag + "=" + f.spell(name, v)}
	}
	return []string{flag, f.spell(name, v)}
}

var (
	hydraWord    = regexp.MustCompile(`^[A-Za-z_/][\w./-]*$`)
	hydraKeyword = regexp.MustCompile(`(?i)^(true|false|null|inf)$`)
	// Hydra takes backslashes for escapes only before a quote, an interpolation, or the end.
	hydraQuote         = regexp.MustCompile(`(\\*)('|$)`)
	hydraInterpolation = regexp.MustCompile(`(\\*)\$\{`)
)

// override writes a value in the grammar of Hydra's command line.
func (f *Filler) override(name string, v any) string {
	var items []string
	switch v := v.(type) {
	case string:
		if hydraWord.MatchString(v) && !hydraKeyword.MatchString(v) {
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
			items = append(items, key+":"+f.override(name, v[key]))
		}
		return "{" + strings.Join(items, ",") + "}"
	}
	return f.spell(name, v)
}
