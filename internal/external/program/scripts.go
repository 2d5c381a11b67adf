package program

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/system/opendb"
)

var (
	interpreter = regexp.MustCompile(`(?i)^(python[\d.]*|pypy3?|julia|rscript|(ba|z|da)?sh|node|ruby|perl|lua|octave)(\.exe)?$`)
	scriptName  = regexp.MustCompile(`(?i)\.(py|jl|r|sh|bash|zsh|m?js|ts|rb|pl|lua|m|go|jar|awk|ps1|bat)$`)
)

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
			if path := digest.Path(dir, name); isFile(path) &&
				(interpreted || scriptName.MatchString(name) || !filepath.IsAbs(name) && shebangLine(path) != "") {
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
	file, err := opendb.Open(path)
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

// FunctionFiles checks a function's name, and returns the files in dir that hold its code, with those that they load.
func FunctionFiles(function, dir string) ([]string, error) {
	at := strings.LastIndexByte(function, ':')
	if at <= 0 || at == len(function)-1 {
		return nil, fmt.Errorf("function is %q, but must be like train.py:objective or package.module:objective", function)
	}
	where := function[:at]
	if strings.HasSuffix(strings.ToLower(where), ".py") {
		if !isFile(digest.Path(dir, where)) {
			return nil, fmt.Errorf("the script %s does not exist in %s", where, dir)
		}
		return withImports([]string{where}, dir), nil
	}
	local := slices.DeleteFunc(pythonModules("import "+where), func(path string) bool { return !isFile(digest.Path(dir, path)) })
	return withImports(local, dir), nil
}

// Glob returns the files that an input names. A name that exists stands for itself, whatever it holds.
func Glob(input, dir string) ([]string, error) {
	if !strings.ContainsAny(input, "*?[") || isFile(digest.Path(dir, input)) {
		return []string{input}, nil
	}
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(input))
	matches, err := doublestar.Glob(os.DirFS(digest.Path(dir, base)), pattern, doublestar.WithFilesOnly())
	matches = slices.DeleteFunc(matches, func(match string) bool {
		return strings.Contains(match, "__pycache__/") || opendb.Is(filepath.Join(digest.Path(dir, base), match))
	})
	if err != nil || len(matches) == 0 {
		return nil, fmt.Errorf("the input %s matches no file in %s", input, dir)
	}
	for i, match := range matches {
		matches[i] = filepath.Join(base, match)
	}
	return matches, nil
}
