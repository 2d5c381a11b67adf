package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	sourceName = regexp.MustCompile(
		`(?i)\.(pyx?|jl|r|sh|bash|zsh|[cm]?js|ts|rb|pl|lua|m|go|` +
			`c|cc|cpp|cuh?|h|hpp|rs|f90|java|scala|awk|ps1|bat|stan|sql)$|(^|/)(makefile|snakefile|dockerfile)$`,
	)
	configName = regexp.MustCompile(
		`(?i)\.(ya?ml|json5?|jsonnet|toml|ini|cfg|conf|config|gin|xml|j2|jinja2?|lock|mod|properties)$|^requirements.*\.txt$`,
	)
	secretName = regexp.MustCompile(
		`(?i)^\.|^id_[a-z0-9]+$|\.(env|pem|key|p12|pfx)$|` +
			`(^|[._-])(secrets?|credentials?|creds|passwords?|api[_-]?keys?|service[_-]?account|kaggle\.json)([._-]|$)`,
	)
	tokenName = regexp.MustCompile(`(?i)(^|[._-])(token|auth|keys?)([._-]|$)`)
)

// IsSource reports whether a file's name is that of source code.
func IsSource(name string) bool { return sourceName.MatchString(name) }

func isCode(name string) bool { return IsSource(name) || configName.MatchString(filepath.Base(name)) }

// MayBeEdited reports whether a change in a file during the work is more likely an edit than output.
// A file with no extension may be a script.
func MayBeEdited(name string) bool { return isCode(name) || filepath.Ext(name) == "" }

func isSecret(name string) bool {
	return secretName.MatchString(name) || tokenName.MatchString(name) && !IsSource(name)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isForeign reports whether a folder holds an environment, or what tools and runs write.
func isForeign(path string) bool {
	name := filepath.Base(path)
	for _, suffix := range []string{"-runs", "-jobs"} {
		if database, found := strings.CutSuffix(path, suffix); found && exists(database+".db") {
			return true
		}
	}
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{"__pycache__", "node_modules", "site-packages", "wandb", "mlruns", "secrets"}, name) ||
		exists(filepath.Join(path, "pyvenv.cfg")) ||
		exists(filepath.Join(path, "conda-meta"))
}

// A folder is one to be read, with the rules of the .gitignore files above it.
type folder struct {
	path  string
	rules []rule
}

// lineage returns the folders from the root of dir's git repository down to dir, or else dir alone.
func lineage(dir string) []folder {
	paths := []string{dir}
	for !exists(filepath.Join(paths[0], ".git")) {
		parent := filepath.Dir(paths[0])
		if parent == paths[0] {
			return []folder{{path: dir}}
		}
		paths = slices.Insert(paths, 0, parent)
	}
	folders := []folder{{path: paths[0]}}
	for i, path := range paths[1:] {
		folders = append(folders, folder{path, folders[i].allRules()})
	}
	return folders
}

// A walker visits the files of code in some folders.
type walker struct {
	skip, walked map[string]bool
	links        []folder // to folders, as they were met
}

// walk visits the code of dir, and then that of the rest of its repository, the nearest first. It reports whether it saw all.
// Last it looks a short way into the folders that these link to, which are often a data set.
func walk(dir string, skip map[string]bool, visit func(path string, linked bool)) (whole bool) {
	w := &walker{skip: skip, walked: map[string]bool{}}
	starts := lineage(dir)
	slices.Reverse(starts)
	whole = w.spend(maxEntries, starts, func(path string) { visit(path, false) })
	for _, link := range w.links[:min(len(w.links), 10)] {
		w.spend(maxLinked, []folder{link}, func(path string) { visit(path, true) })
	}
	return whole
}

func (w *walker) spend(budget int, starts []folder, visit func(path string)) (whole bool) {
	for _, start := range starts {
		for queue := []folder{start}; len(queue) > 0; queue = queue[1:] {
			target, _ := filepath.EvalSymlinks(queue[0].path)
			if w.walked[target] {
				continue
			}
			w.walked[target] = true
			entries, _ := os.ReadDir(queue[0].path) // what cannot be read cannot be run either
			rules := queue[0].allRules()
			for _, entry := range entries {
				path := filepath.Join(queue[0].path, entry.Name())
				switch {
				case !leadsToFolder(path, entry):
					if (isCode(entry.Name()) || isExecutable(entry)) && !ignored(rules, path, false) {
						visit(path)
					}
				case w.skip[path] || ignored(rules, path, true) || isForeign(path):
				case entry.IsDir():
					queue = append(queue, folder{path, rules})
				default:
					w.links = append(w.links, folder{path, rules})
				}
			}
			// A folder of a million images counts for little, so that it hides no code.
			budget -= 1 + min(len(entries), maxEntries/20)
			if budget < 0 {
				return false
			}
		}
	}
	return true
}

func leadsToFolder(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isExecutable(entry fs.DirEntry) bool {
	if filepath.Ext(entry.Name()) != "" || !entry.Type().IsRegular() {
		return false
	}
	info, err := entry.Info()
	return err == nil && info.Mode()&0o100 != 0
}

// A rule is one line of a .gitignore file.
type rule struct {
	base, pattern       string
	negated, onlyFolder bool
}

func (f folder) allRules() []rule {
	text, _ := os.ReadFile(filepath.Join(f.path, ".gitignore"))
	rules := slices.Clip(f.rules)
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		r := rule{base: f.path}
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.onlyFolder = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		r.pattern = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		rules = append(rules, r)
	}
	return rules
}

func ignored(rules []rule, path string, isFolder bool) bool {
	for _, r := range slices.Backward(rules) {
		name, _ := filepath.Rel(r.base, path)
		if matches, _ := doublestar.Match(r.pattern, filepath.ToSlash(name)); matches && (isFolder || !r.onlyFolder) {
			return !r.negated
		}
	}
	return false
}
