package sweep

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// A Source is a spec as a user gives it: a file or a text, name=value words, or both.
type Source struct {
	File       string
	Text       string   // used in place of the file's content
	Program    []string // a command to sweep, in place of a file or a text
	Args       string   // the style of {args} in it: argparse, hydra or pairs
	Words      []string // name=v1,v2: each replaces or adds an axis
	Name       string   // these three override the spec, if they are set
	Solver     string
	Replicates int
	Replace    bool // allows taking over a name that another spec holds

	Rerun         bool // computes every run again, whatever has or has not changed
	AcceptChanges bool // declares edits of the code harmless, so that finished runs are kept
}

func (s Source) internal() spec.Source {
	return spec.Source{
		File:       s.File,
		Text:       s.Text,
		Words:      s.Words,
		Name:       s.Name,
		Solver:     s.Solver,
		Replicates: s.Replicates,
		Kinds:      report.Kinds(),
	}
}

// A Spec is a checked source. It is not safe for concurrent use.
type Spec struct {
	parsed  *spec.Spec
	source  Source
	secrets map[string]string // by variable

	// Of a later stage.
	earlier     *Spec // nil if it names a sweep
	followed    []run.Earlier
	earlierRuns string
}

// Load reads and checks a spec. An error names the file, the line and the cause.
func Load(source Source) (*Spec, error) { return load(source, nil) }

func load(source Source, later []string) (*Spec, error) {
	if source.Rerun && source.AcceptChanges {
		return nil, usage.Errorf("--rerun computes runs again, and --accept-changes keeps them; give only one")
	}
	var inProgram, inWords map[string]string
	if source.Program != nil {
		source.Program, inProgram = secret.SealWords(source.Program)
		source.Text = programSpec(source.Program, source.Args)
	}
	source.Words, inWords = secret.SealWords(source.Words)
	parsed, err := spec.Load(source.internal())
	if err != nil {
		return nil, err
	}
	text, secrets := secret.SealText(parsed.Text, parsed.Env())
	if len(secrets) > 0 {
		source.Text = text
		if parsed, err = spec.Load(source.internal()); err != nil {
			return nil, err
		}
	}
	maps.Copy(secrets, inWords)
	maps.Copy(secrets, inProgram)
	maps.Copy(secrets, parsed.Env())
	s := &Spec{parsed: parsed, source: source, secrets: map[string]string{}}
	maps.Copy(s.secrets, secret.In(secrets))
	if parsed.Unbound() {
		return s, s.loadEarlier(later)
	}
	return s, nil
}

// programSpec writes the spec of a program on the command line. The sweep is named after its script.
func programSpec(words []string, style string) string {
	isScript := func(word string) bool { return project.IsSource(word) && !strings.ContainsAny(word, " =") }
	script := filepath.Base(words[max(0, slices.IndexFunc(words, isScript))])
	text := "name: " + value.JSON(strings.TrimSuffix(script, filepath.Ext(script))) + "\ncommand: " + value.JSON(words) + "\ngrid: {}\n"
	if style != "" {
		text += "args: " + value.JSON(style) + "\n"
	}
	return text
}

// IsScript reports whether a file's name is that of source code.
func IsScript(name string) bool { return project.IsSource(name) }
