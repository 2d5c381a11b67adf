package program

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/system/opendb"
)

var (
	pythonImport = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|[^\n#;]+)`)
	inclusion    = regexp.MustCompile(`\b(?:include|source)\(\s*["']([^"'\n]+)["']`)
	shellComment = regexp.MustCompile(`(?m)(^|\s)#.*`)
	shellWord    = regexp.MustCompile(`(-m\s+)?[\pL\d_./-]+`)
	shellTarget  = regexp.MustCompile(`(?:[^=-]>|\btee\s|\b(?:cp|mv|ln)\s+(?:-\w+\s+)*\S+\s|\bsed\s+-i.*[ \t])\s*([^\s;&|]+)`)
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

// withImports adds the files that scripts load from their own folder: Python's modules, what Julia's include
// or R's source names, and the scripts that a shell script names but does not write. It reads their text, and runs nothing.
func withImports(scripts []string, dir string) (all []string) {
	for _, script := range scripts {
		found := []string{script}
		var written []string
		for i := 0; i < len(found); i++ {
			names := mentioned(digest.Path(dir, found[i]))
			written = append(written, names.written...)
			for _, name := range names.loaded {
				for _, base := range []string{filepath.Dir(script), filepath.Dir(found[i]), "."} {
					path := digest.Path(base, name)
					if !slices.Contains(found, path) && !slices.Contains(written, filepath.Base(path)) && isFile(digest.Path(dir, path)) {
						found = append(found, path)
					}
				}
			}
		}
		all = append(all, found...)
	}
	return all
}

// A mention holds the paths that a script may mean by what it loads, and the names of the files that it writes.
type mention struct{ loaded, written []string }

func mentioned(path string) (m mention) {
	info, err := os.Stat(path)
	if err != nil {
		return m
	}
	key := version{path, info.Size(), info.ModTime()}
	if known, ok := mentions.Load(key); ok {
		return known.(mention)
	}
	text := sync.OnceValue(func() string {
		if opendb.Is(path) {
			return ""
		}
		content, _ := os.ReadFile(path) // planning reports a script that cannot be read
		return string(content)
	})
	for _, language := range append(shebang.FindStringSubmatch(shebangLine(path)), strings.ToLower(filepath.Ext(path))) {
		switch strings.TrimPrefix(language, ".") {
		case "py", "python":
			m.loaded = append(m.loaded, pythonModules(text())...)
		case "jl", "r":
			m.loaded = append(m.loaded, included(text())...)
		case "sh", "bash", "zsh", "dash":
			code := shellComment.ReplaceAllString(text(), "")
			m.loaded = append(m.loaded, shellScripts(code)...)
			m.written = shellTargets(code)
		}
	}
	slices.Sort(m.loaded)
	m.loaded = slices.Compact(m.loaded)
	mentions.Store(key, m)
	return m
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
	for _, match := range shellWord.FindAllStringSubmatch(text, -1) {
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

func shellTargets(text string) (names []string) {
	for _, match := range shellTarget.FindAllStringSubmatch(text, -1) {
		names = append(names, filepath.Base(strings.Trim(match[1], `"'`)))
	}
	return names
}

func pythonModules(text string) (files []string) {
	for _, match := range pythonImport.FindAllStringSubmatch(text, -1) {
		dots := len(match[1]) - len(strings.TrimLeft(match[1], "."))
		for imported := range strings.SplitSeq(strings.Trim(match[2], "()"), ",") {
			name, _, _ := strings.Cut(strings.TrimSpace(imported), " ")
			path := strings.Repeat("../", max(0, dots-1))
			for part := range strings.FieldsFuncSeq(match[1]+"."+name, func(r rune) bool { return r == '.' }) {
				files = append(files, path+part+".py", path+part+"/__init__.py")
				path = path + part + "/"
			}
		}
	}
	return files
}
