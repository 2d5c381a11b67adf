package commandline

import (
	"io/fs"
	"path"
	"strings"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
)

// An embedded is a folder of files inside the program, each of which says in a comment on its first line what it is.
type embedded struct {
	files     fs.FS
	noun      string
	extension string // may be left off a name
}

func (s embedded) names() []string {
	names, _ := fs.Glob(s.files, "*")
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, s.extension)
	}
	return names
}

func (s embedded) read(written string) (string, error) {
	name, ok := suggest.Match(strings.TrimSuffix(written, s.extension), s.names())
	if !ok {
		return "", usage.Errorf("there is no %s %q%s", s.noun, written, suggest.Hint(written, s.names()))
	}
	if path.Ext(name) == "" {
		name += s.extension
	}
	text, err := fs.ReadFile(s.files, name)
	return string(text), err
}

func (s embedded) list(title string) *table.Table {
	t := &table.Table{Title: title, Columns: table.Columns(table.Plain, "name", "shows")}
	for _, name := range s.names() {
		text, _ := s.read(name)
		first, _, _ := strings.Cut(text, "\n")
		t.Add(name, strings.Trim(first, "-# \r"))
	}
	return t
}
