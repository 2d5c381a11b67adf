package solver

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sweep/sweep/internal/external/words"
	"github.com/sweep/sweep/internal/run"
)

// A parser takes a truth value in one of several forms. In Python our hook asks it which. Any other is given each in turn,
// until it refuses no more. The form is remembered for the command's later runs.
var acceptedForms sync.Map // by formKey

type formKey struct {
	command, name string
	truth         bool
}

// keyOf fills in the command's texts, since one of those may choose the script or the subcommand, and so the parser.
func keyOf(task Task, name string) formKey {
	command := strings.Join(task.Command, "\x00")
	for param, v := range task.Params {
		if text, isText := v.(string); isText && !strings.HasPrefix(param, run.AfterPrefix) {
			command = strings.ReplaceAll(command, "{"+param+"}", text)
		}
	}
	return formKey{command, name, task.Params[name] == true}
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

// truthQuestions returns the variable that tells the hook which words to ask about: those that nothing has settled yet.
func truthQuestions(task Task, used map[string]string, args []string) (variables []string) {
	var lines []string
	for name, form := range used {
		truth := task.Params[name] == true
		accepted, _ := acceptedForms.Load(keyOf(task, name))
		if accepted == form || form != words.TruthForms(truth)[0] || !truth && task.Launch.False != "" {
			continue
		}
		if word := words.Truth(name, truth, form)[0]; slices.Contains(args, word) && !slices.Contains(task.Command, word) {
			lines = append(lines, fmt.Sprintf("%s\t%t\t%s", name, truth, word))
		}
	}
	if lines == nil {
		return nil
	}
	return []string{"SWEEP_TRUTH=" + strings.Join(lines, "\n")}
}

var (
	hookAnswer  = regexp.MustCompile(`(?m)sweep: the parser takes (.+) = (?:true|false) as (-\S+|omit)\s*$`)
	flagRefusal = regexp.MustCompile(`(?i)unrecogni[sz]ed|unknown|no such|not defined|unexpected|illegal|invalid (option|flag|arg)|` +
		`ignored explicit|(does not|doesn't) (take|allow)|not consume|not used by`)
	valueRefusal = regexp.MustCompile(`(?i)error: argument|invalid|(requires|needs) an arg|non-boolean`)
)

// settleForms remembers those that a run took, so that the hook need not ask again. A spec's own form holds for that spec alone.
func settleForms(task Task, used map[string]string) {
	if task.Launch.False != "" {
		return
	}
	for name, form := range used {
		acceptedForms.Store(keyOf(task, name), form)
	}
}

// learnTruthForms takes the hook's answers, also where a pipe has hidden the parser's status. After a failure without one,
// it moves on to the next form for each parameter that the parser refused. It reports whether a form has changed.
func learnTruthForms(task Task, used map[string]string, result Result, failed bool) (learnt bool) {
	if len(used) == 0 {
		return false
	}
	for _, answer := range hookAnswer.FindAllStringSubmatch(result.Log, -1) {
		if name, form := answer[1], answer[2]; used[name] == words.TruthForms(task.Params[name] == true)[0] {
			acceptedForms.Store(keyOf(task, name), form)
			learnt = true
		}
	}
	if learnt || failed && len(result.Metrics) > 0 {
		return learnt
	}
	if !failed {
		settleForms(task, used)
		return false
	}
	for name, form := range used {
		truth := task.Params[name] == true
		forms := words.TruthForms(truth)
		next := slices.Index(forms, form) + 1
		if next == 0 || next == len(forms) || !truth && task.Launch.False != "" {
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
