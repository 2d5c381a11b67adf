package program

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sweep/sweep/internal/digest"
)

var (
	pythonImport = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|[^\n#;]+)`)
	inclusion    = regexp.MustCompile(`\b(?:include|source)\(\s*["']([^"'\n]+)["']`)
	shellComment = regexp.MustCompile(`(?m)(^|\s)#.*`)
	shellWord    = regexp.MustCompile(`(-m\s+)?[\pL\d_./-]+`)
	shebang      = regexp.MustCompile(`^#!.*\b(python|(?:ba|z|da)?sh\b)`)
)

// A version is a file as it stood at some time.
type version struct {
	path    string
	size    int64
	changed time.Time
}

// mentions caches what each version of a script names, since every point of a grid asks.
var mentions sync.Map

// withImports adds the files that scripts load from their own folder: Python's modules,
// what Julia's include or R's source names, and the scripts that a shell script names. It reads their text, and runs nothing.
func withImports(scripts []string, dir string) (all []string) {
	for _, script := range scripts {
		found := []string{script}
		for i := 0; i < len(found); i++ {
			for _, name := range mentioned(digest.Path(dir, found[i])) {
				for _, base := range []string{filepath.Dir(script), filepath.Dir(found[i]), "."} {
					if path := digest.Path(base, name); !slices.Contains(found, path) && isFile(digest.Path(dir, path)) {
						found = append(found, path)
					}
				}
			}
		}
		all = append(all, found...)
	}
	return all
}

// mentioned returns the files that a script may mean by what it loads.
func mentioned(path string) (names []string) {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	key := version{path, info.Size(), info.ModTime()}
	if known, ok := mentions.Load(key); ok {
		return known.([]string)
	}
	language := strings.ToLower(filepath.Ext(path))
	if match := shebang.FindStringSubmatch(firstLine(path)); match != nil {
		language = match[1]
	}
	if scan := scanners[strings.TrimPrefix(language, ".")]; scan != nil {
		text, _ := os.ReadFile(path) // planning reports a script that cannot be read
		names = scan(string(text))
	}
	mentions.Store(key, names)
	return names
}

var scanners = map[string]func(text string) []string{
	"py": pythonModules, "python": pythonModules, "jl": included, "r": included,
	"sh": shellScripts, "bash": shellScripts, "zsh": shellScripts, "dash": shellScripts,
}

func included(text string) (files []string) {
	for _, match := range inclusion.FindAllStringSubmatch(text, -1) {
		if scriptName.MatchString(match[1]) {
			files = append(files, match[1])
		}
	}
	return files
}

func shellScripts(text string) (files []string) {
	for _, match := range shellWord.FindAllStringSubmatch(shellComment.ReplaceAllString(text, ""), -1) {
		if word := strings.TrimPrefix(match[0], match[1]); scriptName.MatchString(word) {
			_, belowVariable, _ := strings.Cut(word, "/") // as in "$HERE/train.py"
			files = append(files, word, belowVariable)
		} else if match[1] != "" {
			files = append(files, strings.ReplaceAll(word, ".", "/")+".py")
		}
	}
	// A script outside the project, such as that of an environment, is like the interpreter.
	return slices.DeleteFunc(files, filepath.IsAbs)
}

func pythonModules(text string) (files []string) {
	for _, match := range pythonImport.FindAllStringSubmatch(text, -1) {
		dots := len(match[1]) - len(strings.TrimLeft(match[1], "."))
		for imported := range strings.SplitSeq(strings.Trim(match[2], "()"), ",") {
			name, _, _ := strings.Cut(strings.TrimSpace(imported), " ")
			path := strings.Repeat("../", max(0, dots-1))
			for part := range strings.FieldsFuncSeq(match[1]+"."+name, func(r rune) bool { return r == '.' }) {
				files, path = append(files, path+part+".py", path+part+"/__init__.py"), path+part+"/"
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
