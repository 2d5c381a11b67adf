package dataset

import (
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/usage"
)

// LayoutOptions settle what a table's file leaves open, in the user's words. The zero value tells all from the file.
type LayoutOptions struct {
	Header    *bool  // whether the first row names the columns
	Separator string // one character, or comma, semicolon, tab or space
	SkipRows  int
	Decimal   string // point or comma
}

// Layout checks the options.
func (o LayoutOptions) Layout() (l Layout, err error) {
	l = Layout{Header: o.Header, SkipRows: o.SkipRows, Decimal: strings.ToLower(o.Decimal)}
	l.Separator, err = ParseSeparator(o.Separator)
	switch {
	case err != nil:
		return l, usage.Errorf("--%w", err)
	case l.SkipRows < 0:
		return l, usage.Errorf("--skip-rows is %d, but must not be negative", l.SkipRows)
	case !slices.Contains([]string{"", "point", "comma"}, l.Decimal):
		return l, usage.Errorf("--decimal is %q, but must be point or comma", l.Decimal)
	}
	return l, nil
}
