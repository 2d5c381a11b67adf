// Package spec reads spec files and name=value words, and streams the points of their grid.
package spec

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sweep/sweep/internal/plan/search"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/solver"
)

// Limits on a spec.
const (
	maxBytes  = 1 << 20
	MaxPoints = 20_000_000
	maxNames  = 1000 // axes and derived values together
)

// A Source is a spec as the user gave it.
type Source struct {
	File       string
	Text       string
	Words      []string
	Name       string
	Solver     string
	Replicates int
	Dir        string          // where relative paths start, if not in the file's folder
	Earlier    *settings.After // of a later stage; see [Spec.Unbound]
	Kinds      []settings.Kind // of report; without them, the key report is passed over

}

// A Spec is a checked spec. Only faults that depend on a point remain to be found, by Expand.
type Spec struct {
	Name     string
	Path     string // absolute; empty if there is no file
	Dir      string
	Text     string
	Words    []string
	Settings settings.Sweep
	Warnings []string
	After    string // the spec or the sweep that it follows, as written
	Freeze   bool   // its runs start in a copy of the project

	file  place
	kinds []settings.Kind

	solvers                  []solver.Solver
	axes                     []*axis
	derived, where           []*expression // derived is in the order of evaluation
	command, inputs          []string
	space                    search.Space
	launch                   solver.Launch
	parts                    []*Spec           // one for each of a list of grids
	written                  []string          // the values of all grids, of the command line and of the search
	absent                   []string          // the names that only the other grids of such a list have
	spellings, firstSpelling map[string]string // of numbers, by name=JSON: those that differ from JSON's, and all
	memo                     map[string]any
	places                   map[string]place // of each axis, derived name and top-level key
}

// A place is where something was written: a line of the file, or a word of the command line.
type place struct {
	source string
	line   int
}

func (p place) String() string {
	if p.line > 0 {
		return fmt.Sprintf("%s:%d", p.source, p.line)
	}
	return p.source
}

func (p place) errorf(format string, args ...any) error {
	return usage.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// Load reads and checks a spec. Every error is a usage error that names its place.
func Load(source Source) (*Spec, error) {
	s := &Spec{Text: source.Text, Words: source.Words, file: place{source: cmp.Or(source.File, "spec")}, places: map[string]place{}}
	s.spellings = map[string]string{}
	s.firstSpelling = map[string]string{}
	s.memo = map[string]any{}
	var err error
	if s.Dir, err = filepath.Abs(filepath.Dir(source.File)); err != nil {
		return nil, err
	}
	s.Dir = cmp.Or(source.Dir, s.Dir)
	s.kinds = source.Kinds
	if source.File != "" {
		s.Path = filepath.Join(s.Dir, filepath.Base(source.File))
	} else if source.Text == "" {
		s.file.source = "command line"
	}
	if source.File != "" && source.Text == "" {
		if s.Text, err = readText(source.File); err != nil {
			return nil, usage.Errorf("cannot read the spec: %w", err)
		}
	}
	if len(s.Text) > maxBytes {
		return nil, s.file.errorf("the spec is larger than the limit of 1 MiB")
	}
	keys, err := parseDocument(s.Text, s.file.source)
	if err != nil {
		return nil, err
	}
	for name, n := range keys {
		s.places[name] = n.place
	}
	if keys["after"] != nil {
		if s.After, err = keys["after"].text("after"); err != nil {
			return nil, err
		}
		s.Settings.After = source.Earlier
	}
	if s.Unbound() {
		return s, s.chooseName(keys["name"], source)
	}
	s.written = wordsOf(keys["grid"], keys["search"])
	if err := s.readGrids(keys, source); err != nil {
		return nil, err
	}
	if err := s.readSettings(keys); err != nil {
		return nil, err
	}
	return s, s.chooseName(keys["name"], source)
}

var topKeys = []string{
	"name", "solver", "replicates", "grid", "derive", "where", "zip", "sample", "report", "command", "inputs",
	"priority", "timeout", "retries", "precision", "max_replicates", "args", "env", "metrics",
	"function", "python", "grace", "resources", "search", "false_as", "freeze", "store_code", "after", "notify",
}

func parseDocument(text, source string) (map[string]*node, error) {
	root, err := parseYAML(text, place{source, 1})
	if err != nil || root == nil {
		return map[string]*node{}, err
	}
	if isWandB(root) {
		return nil, fromWandB(root)
	}
	for _, item := range root.items {
		if _, isParam := findParam(solver.All(), cmp.Or(item.key, item).raw); isParam && item.key != nil {
			return nil, item.key.errorf("%q is a parameter; put it under grid, indented", item.key.raw)
		}
	}
	return root.fields("the spec", topKeys)
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, textunicode.BOMOverride(transform.Nop)), maxBytes+1))
	return string(text), err
}

// chooseName gives a grid that words have changed a name of its own, so that it never replaces the file's sweep.
func (s *Spec) chooseName(written *node, source Source) (err error) {
	const longest = 60
	where, base := place{source: "--name"}, ""
	if source.File != "" {
		base = strings.TrimSuffix(filepath.Base(source.File), filepath.Ext(source.File))
	}
	if written != nil {
		if base, err = written.text("name"); err != nil {
			return err
		}
	}
	if s.Name = source.Name; s.Name == "" {
		words := slices.Sorted(slices.Values(source.Words))
		if source.Solver != "" {
			words = append([]string{strings.ToLower(source.Solver)}, words...)
		}
		suffix := strings.Join(words, "+")
		if letters := []rune(suffix); len(letters) > longest {
			suffix = fmt.Sprintf("%s~%.4x", string(letters[:longest-9]), sha256.Sum256([]byte(suffix)))
		}
		if base != "" && suffix != "" {
			base += "+"
		}
		where = s.placeOf("name")
		s.Name = cmp.Or(base+suffix, "sweep")
	}
	if strings.TrimFunc(s.Name, unicode.IsSpace) == "" || len(s.Name) > 500 || strings.ContainsRune(s.Name, 0) {
		return where.errorf("a sweep's name must have 1 to 500 bytes, and no NUL")
	}
	return nil
}

func (s *Spec) placeOf(name string) place { return cmp.Or(s.places[name], s.file) }

func (s *Spec) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.Warnings, text) {
		s.Warnings = append(s.Warnings, text)
	}
}
