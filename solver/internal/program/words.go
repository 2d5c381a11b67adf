package program

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/digest"
	"github.com/sweep/sweep/internal/guarded"
	"github.com/sweep/sweep/internal/names"
	"github.com/sweep/sweep/internal/suggest"
	"github.com/sweep/sweep/internal/value"
)

var (
	placeholder = regexp.MustCompile(`\{\{[\pL_][\pL\d_.-]*\}\}|\$?\{[\pL_][\pL\d_.-]*\}`)
	interpreter = regexp.MustCompile(`(?i)^(python[\d.]*|pypy3?|julia|rscript|(ba|z|da)?sh|node|ruby|perl|lua|octave)(\.exe)?$`)
	scriptName  = regexp.MustCompile(`(?i)\.(py|jl|r|sh|bash|zsh|m?js|ts|rb|pl|lua|m|go|jar|awk|ps1|bat)$`)
)

// Expand replaces each {name} with its value, which never splits or joins words. {{name}} gives
// {name}. Braces are left alone in ${name}, and around an unknown name in a word with spaces,
// which is likely to be code.
func Expand(words []string, params map[string]any) (args []string, err error) {
	for _, word := range words {
		args = append(args, placeholder.ReplaceAllStringFunc(word, func(match string) string {
			name := match[1 : len(match)-1]
			v, known := params[names.Latin(name)]
			switch {
			case match[0] == '$':
			case name[0] == '{':
				return name
			case known:
				return value.Text(v)
			case !strings.ContainsAny(word, " \t\n"):
				err = fmt.Errorf("the command has %s, which is no parameter (for plain braces, write {%[1]s})%s", match, suggest.Hint(name, slices.Sorted(maps.Keys(params))))
			}
			return match
		}))
	}
	return args, err
}

// Scripts checks that the program exists, and returns the files among the arguments that hold its code, with those that they load.
// Other files are not returned: an argument may well name one that the program writes.
func Scripts(args []string, dir string) ([]string, error) {
	program := args[0]
	local := filepath.Base(program) != program
	if local {
		program = digest.Path(dir, program)
	}
	if _, err := exec.LookPath(program); err != nil {
		hint := ""
		if isFile(digest.Path(dir, args[0])) {
			hint = "; make it executable and write it with its folder, as ./name, or put its interpreter first"
		}
		return nil, fmt.Errorf("cannot run %s: %w%s", args[0], errors.Unwrap(err), hint)
	}
	var scripts []string
	if local {
		line := shebangLine(program)
		if strings.HasSuffix(line, "\r") {
			return nil, fmt.Errorf("cannot run %s: its #! line ends in a carriage return; save it with Unix line endings", args[0])
		}
		if line != "" || !filepath.IsAbs(args[0]) {
			scripts = append(scripts, args[0])
		}
	}
	for i, arg := range args[1:] {
		interpreted := interpreter.MatchString(filepath.Base(args[i]))
		if interpreted && scriptName.MatchString(arg) && !isFile(digest.Path(dir, arg)) && !strings.ContainsAny(arg, " \t\n") {
			return nil, fmt.Errorf("the script %s does not exist in %s", arg, dir)
		}
		candidates := []string{arg}
		if args[i] == "-m" {
			candidates = append(candidates, strings.ReplaceAll(arg, ".", "/")+".py")
		}
		candidates = append(candidates, strings.FieldsFunc(arg, func(r rune) bool { return strings.ContainsRune(" \t\n;&|='\"", r) })...)
		for _, name := range candidates {
			if path := digest.Path(dir, name); isFile(path) && (interpreted || scriptName.MatchString(name) || !filepath.IsAbs(name) && shebangLine(path) != "") {
				scripts = append(scripts, name)
			}
		}
	}
	return withImports(scripts, dir), nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// shebangLine returns as much of a file's #! line as a kernel would read, or nothing if it has none or cannot be read.
func shebangLine(path string) string {
	file, err := guarded.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	var start [256]byte
	size, _ := file.Read(start[:])
	line, _, _ := strings.Cut(string(start[:size]), "\n")
	if !strings.HasPrefix(line, "#!") {
		return ""
	}
	return line
}
