// Package table is the one model behind every tabular output, with its renderers. It computes nothing.
package table

import (
	"fmt"
	"strings"

	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/internal/value"
)

// A Table holds values (see package value), [Absent] words and, in a Remarks column, []string.
// A number that is not finite is null.
type Table struct {
	Title   string
	Columns []Column
	Rows    [][]any
	Notes   []string // about the whole table
	Keys    int      // how many of the first columns tell the rows apart
}

// A Column has a name, and says how people see its values. Programs always get every digit.
type Column struct {
	Name  string
	Style Style
	// After marks a column that was added later. Programs get it last, since they may count on
	// the places of the others. People see it after the named column, and only if it holds a value.
	After string
	// Unless names a column. People are not shown a value that equals the one there.
	Unless string
}

// A Style is a way to show values to people.
type Style int

// The styles.
const (
	Plain    Style = iota // up to six significant digits
	Setting               // Plain, but moved to the caption if it is the same in every row
	Measured              // four significant digits, in one notation down the column
	Estimate              // four significant digits, each in its own notation
	Slope                 // three decimals
	Size                  // a rough count, with an exponent from 1,000 up
	Count                 // Plain, but 0 counts as no value
	ID                    // a run's, of which people need only the start
	Seconds               // a duration
	Outcome               // a state or a verdict, coloured
	Remarks               // shown as footnotes
)

// Absent is null for programs, and for people a word that says why.
type Absent string

// Columns returns a column of the given style for each name.
func Columns(style Style, names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{Name: name, Style: style}
	}
	return columns
}

// Add appends a row.
func (t *Table) Add(cells ...any) { t.Rows = append(t.Rows, cells) }

// Formats are the names of the renderers.
var Formats = []string{"table", "markdown", "csv", "json", "latex"}

// ParseFormat returns the format that the user's word means.
func ParseFormat(word string) (string, error) {
	if format, ok := suggest.Match(word, Formats); ok {
		return format, nil
	}
	return "", usage.Errorf("there is no format %q%s", word, suggest.Hint(word, Formats))
}

// ForPrograms reports whether a format holds rows alone, with no title or notes.
func ForPrograms(format string) bool { return format == "csv" || format == "json" }

// Datum returns a cell as programs get it.
func Datum(cell any) any {
	switch v := cell.(type) {
	case Absent:
		return nil
	case int:
		return int64(v)
	case float64:
		if !value.Finite(v) {
			return nil
		}
	case []string:
		return strings.Join(v, "; ")
	case []byte:
		return fmt.Sprintf("x'%X'", v)
	}
	return cell
}
