package solver

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/external/words"
)

// A parser takes a truth value in one of several forms, and refuses the others. So each is tried in turn,
// and the one that a command's parser took is remembered for its later runs.
var acceptedForms sync.Map // by formKey

type formKey struct {
	command, name string
	truth         bool
}

func keyOf(task Task, name string) formKey {
	return formKey{strings.Join(task.Command, "\x00"), name, task.Params[name] == true}
}

// truthForms returns the form in which each true or false parameter is passed.
func truthForms(task Task) map[string]string {
	forms := map[string]string{}
	for name, v := range task.Params {
		if truth, is := v.(bool); is {
			known, _ := acceptedForms.Load(keyOf(task, name))
			form, _ := known.(string)
			if !truth {
				form = cmp.Or(task.Launch.False, form)
			}
			forms[name] = cmp.Or(form, words.TruthForms(truth)[0])
		}
	}
	return forms
}

var (
	flagRefusal = regexp.MustCompile(`(?i)unrecogni[sz]ed|unknown|no such|not defined|unexpected|illegal|invalid (option|flag|arg)|` +
		`ignored explicit|(does not|doesn't) (take|allow)|not consume|not used by`)
	valueRefusal = regexp.MustCompile(`(?i)error: argument|invalid|(requires|needs) an arg|non-boolean`)
)

// learnTruthForms moves on to the next form for each parameter that a failed run's parser refused, and reports whether there was one.
func learnTruthForms(task Task, used map[string]string, result Result) (learnt bool) {
	if len(result.Metrics) > 0 {
		return false
	}
	for name, form := range used {
		truth := task.Params[name] == true
		forms := words.TruthForms(truth)
		next := slices.Index(forms, form) + 1
		if next == len(forms) || !truth && task.Launch.False != "" {
			continue
		}
		word := words.Truth(name, truth, form)[0]
		flag, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		named := regexp.MustCompile(`(^|[\s'"/])-*` + regexp.QuoteMeta(flag) + `($|[^\w-])`)
		for line := range strings.Lines(result.Log) {
			// A parser that wants another value has a default, which may be true.
			refused := flagRefusal.MatchString(line) || forms[next] != "omit" && valueRefusal.MatchString(line)
			if refused && named.MatchString(line) && strings.Contains(result.Command, word) {
				acceptedForms.Store(keyOf(task, name), forms[next])
				learnt = true
			}
		}
	}
	return learnt
}
