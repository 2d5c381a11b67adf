// Package table is the one model behind every tabular output, with its renderers. It computes nothing.
package table

import (
	"fmt"
	"slices"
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
	Bold  bool // in LaTeX
	Name  string
	Style Style
	// Optional hides the column from people while it holds no value.
	Optional bool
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

// Optional returns columns that people see only if they hold a value.
func Optional(style Style, names ...string) []Column {
	columns := Columns(style, names...)
	for i := range columns {
		columns[i].Optional = true
	}
	return columns
}

// Insert adds a column after the named one, with the value of each row.
func (t *Table) Insert(after string, column Column, valueOf func(row int) any) {
	at := 1 + slices.IndexFunc(t.Columns[t.Keys:], func(c Column) bool { return c.Name == after }) + t.Keys
	t.Columns = slices.Insert(t.Columns, at, column)
	for i, row := range t.Rows {
		t.Rows[i] = slices.Insert(slices.Clip(row), at, valueOf(i))
	}
}
