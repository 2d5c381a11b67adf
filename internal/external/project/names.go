package project

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sweep/sweep/internal/system/digest"
)

var (
	sourceName = regexp.MustCompile(`(?i)\.(pyx?|jl|r|sh|bash|zsh|[cm]?js|ts|rb|pl|lua|m|go|` +
		`c|cc|cpp|cuh?|h|hpp|rs|f90|java|scala|awk|ps1|bat|stan|sql)$|(^|/)(makefile|snakefile|dockerfile)$`)
	configName = regexp.MustCompile(`(?i)\.(ya?ml|json5?|jsonnet|toml|ini|cfg|conf|config|gin|xml|j2|jinja2?|properties)$`)
)

// IsSource reports whether a file's name is that of source code.
func IsSource(name string) bool { return sourceName.MatchString(name) }

// scriptsIn returns the files of source code that a command's words name.
func scriptsIn(command []string, dir string) (scripts []string) {
	for _, word := range command {
		for name := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(" \t\n;&|=<>'\":", r) }) {
			if IsSource(name) && exists(digest.Path(dir, name)) {
				scripts = append(scripts, name)
			}
		}
		if IsSource(word) && exists(digest.Path(dir, word)) {
			scripts = append(scripts, word)
		}
	}
	return scripts
}

// sourceOfBytecode returns the Python file that a cached one was compiled from, or "".
func sourceOfBytecode(path string) string {
	folder, name := filepath.Split(path)
	parent, cached := strings.CutSuffix(folder, "__pycache__/")
	if !cached || !strings.HasSuffix(name, ".pyc") {
		return ""
	}
	module, _, _ := strings.Cut(name, ".")
	return parent + module + ".py"
}

// startsElsewhere lists the programs that have another process do the work, which is not their descendant.
var startsElsewhere = []string{
	"docker", "podman", "nerdctl", "kubectl", "srun", "sbatch", "ssh", "systemd-run", "tmux", "screen", "ray", "bazel",
}
