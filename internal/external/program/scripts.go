package program

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/system/opendb"
)

var (
	interpreter = regexp.MustCompile(`(?i)^(python[\d.]*|pypy3?|julia|rscript|(ba|z|da)?sh|node|ruby|perl|lua|octave)(\.exe)?$`)
)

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

// Glob returns the files that an input names. A name that exists stands for itself, whatever it holds.
func Glob(input, dir string) ([]string, error) {
	if path := digest.Path(dir, input); !strings.ContainsAny(input, "*?[") || isFile(path) {
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			err = fmt.Errorf("%s is not a regular file; for all files of a folder, write %s/**", path, input)
		}
		if err = cmp.Or(err, opendb.Check(path)); err != nil {
			return nil, fmt.Errorf("cannot read an input: %w", err)
		}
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

// Check says why a command cannot start, if that is plain before it is tried.
func Check(args []string, dir string) error {
	program := args[0]
	local := filepath.Base(program) != program
	if local {
		program = digest.Path(dir, program)
	} else {
		program = onPath(program)
	}
	if _, err := exec.LookPath(program); err != nil {
		hint := ""
		if isFile(digest.Path(dir, args[0])) {
			hint = "; make it executable and write it with its folder, as ./name, or put its interpreter first"
		}
		return fmt.Errorf("cannot run %s: %w%s", args[0], errors.Unwrap(err), hint)
	}
	if local && strings.HasSuffix(shebangLine(program), "\r") {
		return fmt.Errorf("cannot run %s: its #! line ends in a carriage return; save it with Unix line endings", args[0])
	}

	for i, arg := range args[1:] {
		isScript := interpreter.MatchString(filepath.Base(args[i])) && project.IsSource(arg) && !strings.ContainsAny(arg, " \t\n")
		if isScript && !isFile(digest.Path(dir, arg)) {
			return fmt.Errorf("the script %s does not exist in %s", arg, dir)
		}
	}
	return nil
}

// CheckFunction is Check for the name of a Python function.
func CheckFunction(function, dir string) error {
	at := strings.LastIndexByte(function, ':')
	if at <= 0 || at == len(function)-1 {
		return fmt.Errorf("function is %q, but must be like train.py:objective or package.module:objective", function)
	}
	if where := function[:at]; strings.HasSuffix(strings.ToLower(where), ".py") && !isFile(digest.Path(dir, where)) {
		return fmt.Errorf("the script %s does not exist in %s", where, dir)
	}
	return nil
}
