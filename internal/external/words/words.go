// Package words fills a point's values into a program's command line.
package words

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/usage/suggest"
)

// A Filler holds what placeholders may name. Filling also records what it met.
type Filler struct {
	Params      map[string]any
	Spellings   map[string]string // how numbers were written, by name=JSON
	Inherited   []string          // the axes of an earlier stage
	Absent      []string          // the axes that only other grids of the spec have
	AllowAbsent bool              // every name that Params lacks is such an axis
	Style       string            // of {args}
	Truth       map[string]string // the form of each true or false parameter; one of TruthForms
	Run         map[string]string // slot, run_id and run_dir

	Extended bool // a placeholder was filled that the first release passed on as it was
	UsedArgs bool
	Used     map[string]bool // the parameters that were filled in
	Warnings []string
	Err      error

	namesFolder bool // the command chooses Hydra's folder itself
}

var (
	placeholder = regexp.MustCompile(`\{\{[^{}]+\}\}|\$?\{[^{}]+\}`)
	plainName   = regexp.MustCompile(`^[\pL_][\pL\d_.-]*$`)
	shellName   = regexp.MustCompile(`^(ba|z|da|k)?sh(\.exe)?$`)
	codeFlag    = regexp.MustCompile(`^(-[a-z]?[ceE]|--eval)$`)
	ownVariable = regexp.MustCompile(`\$\{?SWEEP_(SLOT|RUN_ID|RUN_DIR)\b`)
)

// A setting says who will read a word.
type setting int

const (
	argument  setting = iota
	shellCode         // as after sh -c
	otherCode         // as after python -c, where braces may be the code's own
)

func settingOf(command []string, i int) setting {
	switch {
	case i < 2 || !codeFlag.MatchString(command[i-1]):
		return argument
	case slices.ContainsFunc(command[:i-1], func(word string) bool { return shellName.MatchString(filepath.Base(word)) }):
		return shellCode
	case strings.ContainsAny(command[i], " \t\n"):
		return otherCode
	}
	return argument
}

// Command fills in a command. A value never splits a word, but {args} and {name...} give a word for each item.
func (f *Filler) Command(command []string) (args []string) {
	f.namesFolder = slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, hydraFolder+"=") })
	for i, word := range command {
		args = append(args, f.fill(word, settingOf(command, i))...)
	}
	return args
}

// Text fills in one text, such as the value of a variable. Spaces join the items of a list.
func (f *Filler) Text(text string) string { return strings.Join(f.fill(text, argument), " ") }

func (f *Filler) fill(word string, in setting) []string {
	if !strings.ContainsAny(word, "{$") {
		return []string{word}
	}
	if match := ownVariable.FindStringSubmatch(word); match != nil && in == argument && !strings.ContainsAny(word, " \t\n") {
		f.warn("no shell will see $SWEEP_%s, so it is passed on as it is; write {%s}", match[1], strings.ToLower(match[1]))
	}
	filled, end := []string{""}, 0
	for _, at := range placeholder.FindAllStringIndex(word, -1) {
		items := f.replace(word[at[0]:at[1]], word, in)
		var longer []string
		for _, start := range filled {
			for _, item := range items {
				longer = append(longer, start+word[end:at[0]]+item)
			}
		}
		filled, end = longer, at[1]
	}
	for i := range filled {
		filled[i] += word[end:]
	}
	return filled
}

// replace returns what stands for one match. Braces stay in ${name}, and around an unknown name in a word with spaces.
func (f *Filler) replace(match, word string, in setting) []string {
	inner := strings.Trim(match[1:], "{}")
	spaced := strings.ContainsAny(word, " \t\n")
	v, known := f.Params[names.Latin(inner)]
	switch {
	case match[0] == '$':
		if known && in == argument {
			f.warn("no shell will see %s, so it is passed on as it is; write {%s}", match, inner)
		} else if known && in == shellCode && !strings.Contains(word, inner+"=") {
			f.warn("the shell has no variable %s, unless you set one; for the parameter, write {%[1]s}", inner)
		}
		return []string{match}
	case match[1] == '{' && plainName.MatchString(inner):
		return []string{match[1 : len(match)-1]}
	case known && plainName.MatchString(inner):
		return []string{f.spell(names.Latin(inner), v)}
	}
	items, isList, found := f.extended(inner)
	switch {
	case found && in == otherCode:
		f.warn("%s stands in code, so it is left as it is; give the value as a word of its own", match)
	case found && match[1] == '{':
		f.Extended = true
		return []string{match[1 : len(match)-1]}
	case found:
		f.Extended = true
		f.UsedArgs = f.UsedArgs || inner == "args"
		if in == shellCode && (isList || f.Run[inner] != "" && !quoted(word, match)) {
			return []string{shellescape.QuoteCommand(items)}
		}
		return items
	case slices.Contains(f.Absent, inner):
		f.Err = fmt.Errorf("the command has %s, which not every grid sets; {%s...} leaves its word out where there is none", match, inner)
	case plainName.MatchString(inner) && !spaced:
		f.Err = fmt.Errorf("the command has %s, which is no parameter (for plain braces, write {%[1]s})%s",
			match, suggest.Hint(inner, slices.Sorted(maps.Keys(f.Params))))
	case match[1] != '{' && f.nearly(inner, spaced):
		f.warn("%s is no placeholder that can be filled, so it is passed on as it is", match)
	}
	return []string{match}
}

// quoted reports whether a match stands inside quotes of a shell's code.
func quoted(code, match string) bool {
	before, _, _ := strings.Cut(code, match)
	return strings.Count(before, `"`)%2 == 1 || strings.Count(before, `'`)%2 == 1
}

// extended fills in every form but a plain name.
func (f *Filler) extended(inner string) (items []string, isList, found bool) {
	if v, known := f.Params[inner]; known {
		return []string{f.spell(inner, v)}, false, true
	}
	if own, known := f.Run[inner]; known {
		return []string{own}, false, true
	}
	if inner == "args" {
		return f.args(), true, true
	}
	if name, spread := strings.CutSuffix(inner, "..."); spread {
		v, known := f.Params[names.Latin(name)]
		f.use(names.Latin(name))
		return f.spread(names.Latin(name), v), true, known || slices.Contains(f.Absent, name) ||
			f.AllowAbsent && plainName.MatchString(name)
	}
	at := strings.LastIndexByte(inner, ':')
	name := names.Latin(inner[:max(at, 0)])
	v, known := f.Params[name]
	if !known || !formatSpec.MatchString(inner[at+1:]) {
		return nil, false, false
	}
	text, err := format(v, f.spell(name, v), inner[at+1:])
	if err != nil {
		f.Err = fmt.Errorf("{%s}: %w", inner, err)
	}
	return []string{text}, false, true
}

var numberFormat = regexp.MustCompile(`^[\w./-]+:[.0]\d+[a-z%]$`)

// nearly reports whether a text in braces was probably meant as a placeholder.
func (f *Filler) nearly(inner string, spaced bool) bool {
	name, _, _ := strings.Cut(strings.NewReplacer("!", ":", "[", ":").Replace(strings.TrimSpace(inner)), ":")
	_, known := f.Params[name]
	return known || !spaced && (numberFormat.MatchString(inner) || strings.Contains(inner, "/"))
}

func (f *Filler) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.Warnings, text) {
		f.Warnings = append(f.Warnings, text)
	}
}

func (f *Filler) use(name string) {
	if f.Used == nil {
		f.Used = map[string]bool{}
	}
	f.Used[name] = true
}
