package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
)

// edits are the renamings, omissions and derived columns that the user asked for.
type edits struct {
	newNames map[string]string // by the key of the old; empty for one to leave out
	written  map[string]string // the old, as the user wrote them, by key
	used     map[string]bool
	seen     map[string]string // the source's names, with what they become
	derived  []*derivation
	step     string // the column that counts a history's steps
}

// key is what two spellings of a column's name share.
func key(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(name), "_", " ")), " ")
}

func parseEdits(o Options) (*edits, error) {
	e := &edits{newNames: map[string]string{}, written: map[string]string{}, used: map[string]bool{}, seen: map[string]string{}}
	for _, name := range o.Ignore {
		e.newNames[name] = ""
		e.written[name] = "--ignore"
	}
	for _, pair := range o.Rename {
		at := strings.LastIndexByte(pair, '=')
		if at <= 0 || strings.TrimSpace(pair[at+1:]) == "" {
			return nil, usage.Errorf("--rename is %q, but must be OLD=NEW", pair)
		}
		old := strings.TrimSpace(pair[:at])
		e.newNames[old] = strings.TrimSpace(pair[at+1:])
		e.written[old] = "--rename"
	}
	for _, pair := range o.Derive {
		name, text, found := strings.Cut(pair, "=")
		if !found || strings.TrimSpace(name) == "" {
			return nil, usage.Errorf("--derive is %q, but must be NAME=EXPRESSION", pair)
		}
		e.derived = append(e.derived, &derivation{name: strings.TrimSpace(name), text: text, namesKnown: -1})
	}
	return e, nil
}

// meant finds the one of some names that the user's spelling means. Case matters in a name of one letter, as N and n.
func meant(written string, names []string) (string, bool) {
	if slices.Contains(names, written) {
		return written, true
	}
	at := slices.IndexFunc(names, func(name string) bool { return len(name) > 1 && key(name) == key(written) })
	if at < 0 {
		return "", false
	}
	return names[at], true
}

// name returns what a source's name becomes, or "" if it is left out.
func (e *edits) name(old string) string {
	if name, known := e.seen[old]; known {
		return name
	}
	e.seen[old] = old
	if written, found := meant(old, slices.Sorted(maps.Keys(e.newNames))); found {
		e.seen[old] = e.newNames[written]
		e.used[written] = true
	}
	return e.seen[old]
}

func (e *edits) renamed(values map[string]any) map[string]any {
	changed := make(map[string]any, len(values))
	for old, v := range values {
		if name := e.name(old); name != "" {
			changed[name] = v
		}
	}
	return changed
}

func (e *edits) checkAllUsed() error {
	for _, written := range slices.Sorted(maps.Keys(e.written)) {
		if !e.used[written] {
			return fmt.Errorf("%s names %q, which is no column%s", e.written[written], written,
				suggest.Hint(written, slices.Sorted(maps.Keys(e.seen))))
		}
	}
	for _, d := range e.derived {
		if err := e.checkUsed(d); err != nil {
			return err
		}
	}
	return nil
}
