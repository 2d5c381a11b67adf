package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sweep/sweep/internal/usage/suggest"
)

// A layout says where the table lies in a file.
type layout struct {
	path       string
	separator  rune
	skip       int  // lines that are not read at all
	macintosh  bool // a carriage return alone ends a row, as in Excel's Macintosh CSV
	sparse     bool // a row with one filled cell is a row like any other
	width      int  // of most rows
	headerLine int
	names      []string
	headless   bool

	// LIBSVM and ARFF declare their columns, and every row that they hold is an example.
	declared      bool
	split         splitter
	nominal       map[int]bool // columns of categories, even if these are written as numbers
	defaultTarget string
}

// tidy trims the cells in place, and returns how many are not empty.
func tidy(record []string) (filled int) {
	for i, cell := range record {
		if record[i] = strings.TrimSpace(cell); record[i] != "" {
			filled++
		}
	}
	return filled
}

// nameKey is what two spellings of a column's name share.
func nameKey(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(name), "_", " ")), " ")
}

// position reads a column's number, from 1, or the word last.
func (l layout) position(name string) (int, bool) {
	if strings.EqualFold(name, "last") {
		last := len(l.names) - 1
		for last > 0 && l.names[last] == "" {
			last--
		}
		return last, true
	}
	number, err := strconv.Atoi(name)
	return number - 1, err == nil && number >= 1 && number <= len(l.names)
}

// targetColumn returns the place of the column to predict.
func (l layout) targetColumn(name string) (int, error) {
	name = cmp.Or(name, l.defaultTarget)
	switch {
	case name != "":
		return l.column(name)
	case l.headless:
		return 0, fmt.Errorf("%s has no header; give as target the number of the column to predict, from 1 to %d, or last",
			l.path, len(l.names))
	}
	return 0, fmt.Errorf("%s: name the column to predict as target%s", l.path, suggest.Hint("", l.names))
}

// column returns the place of the column that name means. A header's names go before positions.
func (l layout) column(name string) (int, error) {
	var matches []int
	for i, have := range l.names {
		if nameKey(have) == nameKey(name) || have == "" && name == l.label(i) {
			matches = append(matches, i)
		}
	}
	if exact := slices.DeleteFunc(slices.Clone(matches), func(i int) bool { return l.names[i] != name }); len(exact) > 0 {
		matches = exact
	}
	switch len(matches) {
	case 0:
		if place, ok := l.position(name); ok {
			return place, nil
		}
		switch {
		case l.headless:
			return 0, fmt.Errorf("%s has no header that names a column %q; give a number from 1 to %d, or last, or set header to true",
				l.path, name, len(l.names))
		case !utf8.ValidString(strings.Join(l.names, "")):
			return 0, fmt.Errorf("%s:%d: there is no column %q, and the header is not UTF-8; save the file as CSV in UTF-8",
				l.path, l.headerLine, name)
		case strings.Contains(name, ","):
			return 0, fmt.Errorf("%s:%d: there is no column %q; write several as a list, in brackets", l.path, l.headerLine, name)
		}
		return 0, fmt.Errorf("%s:%d: there is no column %q%s", l.path, l.headerLine, name, suggest.Hint(name, l.names))
	case 1:
		return matches[0], nil
	}
	return 0, fmt.Errorf("%s:%d: columns %d and %d are both named %q; rename one", l.path, l.headerLine, matches[0]+1, matches[1]+1, name)
}

// label is a column's name, or its place if it has none.
func (l layout) label(i int) string {
	if l.names[i] == "" {
		return fmt.Sprintf("column%d", i+1)
	}
	return l.names[i]
}

// holdsRows reports whether a quoted cell runs over lines that are all rows of the table,
// which shows that its quote was a stray one.
func (l layout) holdsRows(cell string) bool {
	if strings.IndexByte(cell, '\n') < 0 {
		return false
	}
	lines := strings.Split(cell, "\n")
	inner := slices.DeleteFunc(lines[1:len(lines)-1], func(line string) bool { return strings.TrimSpace(line) == "" })
	return len(inner) > 0 && !slices.ContainsFunc(inner[:min(len(inner), 3)], func(line string) bool {
		cells := strings.Split(line, string(l.separator))
		return len(cells) < len(l.names) || !slices.ContainsFunc(cells, isNumber)
	})
}

// eachRow visits the data rows, each as wide as the header. It passes over empty rows, comments,
// repeats of the header, and one-cell notes below the table. Within the table, such a row counts as all missing.
func (l layout) eachRow(visit func(line int, cells []string) error) error {
	return WithText(l.path, func(text io.Reader) error {
		next := l.records(text)
		width := len(l.names)
		named := len(l.names)
		noteLine := 0
		lone := 0
		for named > 0 && l.names[named-1] == "" {
			named--
		}
		for {
			record, line, err := next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return fmt.Errorf("cannot read %s: %w", l.path, err)
			}
			if slices.ContainsFunc(record, l.holdsRows) {
				return fmt.Errorf("%s:%d: a quote opens a cell and does not close it, so it swallows the rows below; close or delete it",
					l.path, line)
			}
			filled := tidy(record)
			isNote := !l.declared && filled == 1 && record[0] != "" &&
				(len(record) == 1 || !isNumber(record[0]) && named > 2 && !l.sparse) && width > 1
			switch {
			case line <= l.headerLine, filled == 0, slices.Equal(record, l.names):
				continue
			case strings.HasPrefix(record[0], "#") && (len(record) != width || isNote || l.separator == ' '):
				continue
			case isNote:
				if noteLine == 0 && len(record) == 1 {
					noteLine = line
				}
				lone++
				continue
			case noteLine != 0:
				return fmt.Errorf("%s:%d: the row has one cell, but the header has %d", l.path, noteLine, named)
			case len(record) < named || len(record) > width && tidy(record[width:]) > 0:
				return fmt.Errorf("%s:%d: the row has %d cells, but the header has %d; quote any cell that holds a %q",
					l.path, line, len(record), named, l.separator)
			}
			for ; lone > 0 && !l.sparse; lone-- {
				if err := visit(line, make([]string, width)); err != nil {
					return err
				}
			}
			for len(record) < width {
				record = append(record, "")
			}
			if err := visit(line, record[:width]); err != nil {
				return err
			}
		}
	})
}
