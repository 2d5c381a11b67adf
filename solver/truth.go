package solver

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/external/words"
)

// A parser takes a false value in one of several forms, and refuses the others. So each is tried in turn,
// and the one that a command's parser took is remembered for its later runs.
var acceptedForms sync.Map // by formKey

type formKey struct{ command, name string }

func keyOf(task Task, name string) formKey { return formKey{strings.Join(task.Command, "\x00"), name} }

// falseForms returns the form in which each false parameter is passed.
func falseForms(task Task) map[string]string {
	forms := map[string]string{}
	for name, v := range task.Params {
		if v == false {
			known, _ := acceptedForms.Load(keyOf(task, name))
			form, _ := known.(string)
			forms[name] = cmp.Or(task.Launch.False, form, words.FalseForms[0])
		}
	}
	return forms
}

var parserRefusal = regexp.MustCompile(`(?i)unrecogni[sz]ed|unknown|no such|not defined|unexpected|illegal|invalid (option|flag|arg)|` +
	`ignored explicit|(does not|doesn't) (take|allow)|not consume|not used by`)

// learnFalseForms moves on to the next form for each false parameter that a failed run's parser refused, and reports whether there was one.
func learnFalseForms(task Task, used map[string]string, result Result) (learnt bool) {
	if task.Launch.False != "" || len(result.Metrics) > 0 {
		return false
	}
	for name, form := range used {
		next := slices.Index(words.FalseForms, form) + 1
		if next == len(words.FalseForms) {
			continue
		}
		flag, _, _ := strings.Cut(strings.TrimLeft(words.False(name, form)[0], "-"), "=")
		named := regexp.MustCompile(`(^|[\s'"/])-*` + regexp.QuoteMeta(flag) + `($|[^\w-])`)
		for line := range strings.Lines(result.Log) {
			if parserRefusal.MatchString(line) && named.MatchString(line) && strings.Contains(result.Command, words.False(name, form)[0]) {
				acceptedForms.Store(keyOf(task, name), words.FalseForms[next])
				learnt = true
			}
		}
	}
	return learnt
}
